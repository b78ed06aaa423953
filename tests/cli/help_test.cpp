#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

TEST_CASE_METHOD(CommandLine, "Every component is listed, and its help has all its options",
                 "[cli]") {
  const std::string listed = run("brood list");
  CHECK_THAT(listed, mentions("cpu"));
  for (const Registry::Entry& entry : registry().entries()) {
    if (entry.name == "toy") continue;
    CHECK_THAT(listed, mentions("  " + entry.name + " "));
    const std::string help = run("brood help " + entry.name);
    const auto component = entry.make();
    Options options;
    component->options(options);
    for (const auto& option : options.declarations())
      CHECK_THAT(help, mentions("--" + option.name + " "));
  }
}

TEST_CASE_METHOD(CommandLine, "Help is there however it is asked for", "[cli]") {
  CHECK_THAT(run("brood help"), mentions("brood resume"));
  CHECK(run("brood --help") == run("brood help"));
  CHECK(run("brood export -h") == run("brood help export"));
  CHECK(run("brood run parity --bits 3 --help") == run("brood help parity"));
  check_refused("brood help parrity", "did you mean parity?");
}

TEST_CASE_METHOD(CommandLine, "The options page is up to date", "[cli]") {
  INFO("To renew it: brood help --all >docs/options.md");
  const Outcome diff = attempt(R"(brood help --all | diff "$BROOD_SOURCE_DIR/docs/options.md" -)");
  INFO(diff.out);
  CHECK(diff.status == 0);
}

}  // namespace
}  // namespace brood::test
