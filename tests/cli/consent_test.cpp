// A folder is data: nothing that it names runs without the user's say.
#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

/// Starts a command of a colleague's, who has a store of their own.
const std::string kColleague = "XDG_STATE_HOME=\"$PWD/colleague\" ";
const std::string kMarking = " --command 'touch ran; while read x; do echo 1; done' ";
const std::string kSmall = " --population 4 --generations 1 --device cpu ";

struct Folders : CommandLine {
  /// Whether `command` has the dynamic linker load the plugin.
  [[nodiscard]] bool loads(const std::string& command) const {
    return attempt("LD_DEBUG=files " + command)
               .err.find("calling init: " + (*this / "p.so").string()) != std::string::npos;
  }
};

TEST_CASE_METHOD(Folders, "A colleague's plugin is loaded only once it is named", "[cli]") {
  run("cp \"$BROOD_LIB/libknapsack.so\" p.so && touch t.csv");
  run(kColleague + "brood run knapsack --plugin p.so --out a" + kSmall);
  run(kColleague + "brood study knapsack --plugin p.so --seeds 1 --out s" + kSmall);
  for (const char* command :
       {"report a", "export a", "export a/champion.brood", "eval a", "predict a --data t.csv",
        "resume a", "run --config a/config.toml --dry-run", "run --config a/config.toml",
        "report s", "resume s", "study --config s/study.toml --dry-run",
        "export s/setting-1/seed-1"}) {
    CAPTURE(command);
    CHECK_FALSE(loads(fmt::format("brood {}", command)));
    if (command != std::string("report a"))
      check_refused(fmt::format("brood {}", command), "--plugin");
  }
  CHECK_THAT(read("a/report.html"), mentions("name it again"));

  CHECK(loads("brood export a --plugin p.so"));
  CHECK(loads("brood resume s"));
  // Another file in its place is unknown again, except to the folders that have run it.
  run("cp p.so other.so && mv other.so p.so");
  CHECK_FALSE(loads("brood export a"));
  CHECK(loads("brood report s"));
}

TEST_CASE_METHOD(Folders, "A colleague's command runs only once it is named", "[cli]") {
  const std::string problem = "external --size 1 --lower 0 --upper 1" + kSmall;
  run(kColleague + "brood run --out a " + problem + kMarking);
  run(kColleague + "brood study --seeds 1 --out s " + problem + kMarking);
  run(kColleague + "brood study --seeds 1 --out v --vary 'command=touch ran && cat' " + problem);
  run(kColleague + "brood study --seeds 1 --out q --vary 'external.command=touch ran && cat' " +
      problem);
  run("rm ran; cp -r a named; sed -i 's/^command/external.command/' named/config.toml");
  for (const char* command : {"eval named", "resume named", "resume q --seeds 2"})
    check_refused(fmt::format("brood {}", command), "name it again with --command");
  for (const char* command :
       {"report a", "export a", "report s", "run --config a/config.toml --dry-run"})
    run(fmt::format("brood {}", command));
  for (const char* command :
       {"eval a", "resume a --generations 2", "resume a --command true",
        "run --config a/config.toml", "resume s --seeds 2", "resume v --seeds 2",
        "study --config s/study.toml", "study --config v/study.toml"})
    check_refused(fmt::format("brood {}", command), "name it again with --command");
  CHECK_FALSE(has("ran"));

  CHECK(json("brood resume a --generations 2" + kMarking)["generations"] == 2);
  CHECK(has("ran"));
  run("brood resume v --seeds 2 --command 'touch ran && cat'");
}

TEST_CASE_METHOD(Folders, "One's own run goes on anywhere, but vouches for no other", "[cli]") {
  run("brood run external --size 1 --lower 0 --upper 1 --out a" + kSmall + kMarking);
  run("mkdir theirs && cp -r a theirs/copy && cp -r a copy && cp -r a edited && mv a moved");
  run("brood resume copy --generations 2");
  // There, the same words could start another script.
  check_refused("cd theirs && brood eval copy", "--command");
  run("mkdir elsewhere && cd elsewhere && brood resume ../moved --generations 3");

  run("sed -i 's/touch ran/touch other/' edited/config.toml && rm edited/*.brood");
  check_refused("brood resume edited", "touch other");
  CHECK_FALSE(has("other"));
}

TEST_CASE_METHOD(Folders, "A folder cannot have the user's files overwritten", "[cli]") {
  write("mine", "precious");
  run("brood run onemax --out a" + kSmall + "&& brood study onemax --seeds 1 --out s" + kSmall);
  run("cd a && for name in report.html report.html.partial result.json.partial; do ln -s ../mine "
      "$name; done");
  run("brood report a && brood resume a");
  run("ln -sf ../mine a/history.csv");
  CHECK(attempt("brood resume a").status == 1);
  CHECK(read("mine") == "precious");

  run("brood run onemax --out other/seed-2" + kSmall +
      "&& rm -r s/setting-1 && ln -s ../other s/setting-1");
  check_refused("brood resume s --seeds 2", "is a link");
  run(R"(printf 'out = "other/seed-2"\noverwrite = true\n' >>a/config.toml)");
  check_refused("brood run --config a/config.toml", "there is no option");
}

}  // namespace
}  // namespace brood::test
