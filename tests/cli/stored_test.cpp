// What a release has stored opens, whole, in every later one.
#include <filesystem>

#include <brood/internal/files.hpp>
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/stored_runs.hpp"

namespace brood::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE_METHOD(CommandLine, "A stored run gives its champion, and goes on", "[cli][device]") {
  const fs::path stored = GENERATE(from_range(stored_runs()), from_range(stored_runs("version-2")));
  const bool of_version_1 = stored.string().find("version-2") == std::string::npos;
  CAPTURE(stored);
  fs::copy(stored, *this / "a", fs::copy_options::recursive);
  const Json then = Json::parse(read("a/result.json"));
  const std::string place = then.at("problem") == "external" ? " --device cpu " : on_device();

  // Resuming writes the champion again, from the checkpoint.
  const std::string champion = run("brood export a");
  // An export may have gained a head of comments.
  const std::string earlier =
      detail::read_file(stored / "../../exports" / (stored.filename().string() + ".txt"));
  CHECK(champion.ends_with(earlier));
  if (!of_version_1) CHECK(run("cp a/champion.brood . && brood export champion.brood") == champion);
  run("brood eval a" + place + consent_to(stored));
  run("brood report a");
  const Json now = json("brood resume a" + place);
  CHECK(now.at("generations") == then.at("generations"));
  CHECK(now.at("best_fitness") == then.at("best_fitness"));
  // Reals were floats in version 1: their values stay, but not their bytes.
  if (!of_version_1 || !champion.starts_with("x0,x1"))
    CHECK(now.at("population_digest") == then.at("population_digest"));
  CHECK(run("brood export a") == champion);

  const int later = then.at("generations").get<int>() + 2;
  const std::string budget = "--generations " + std::to_string(later);
  CHECK(json("brood resume a" + place + budget).at("generations") == later);
}

TEST_CASE_METHOD(CommandLine, "A stored study keeps its runs, and takes more", "[cli]") {
  fs::copy(source_folder() / "tests/data/stored/study", *this / "a", fs::copy_options::recursive);
  const Json then = Json::parse(read("a/study.json")).at("runs");
  run("brood report a");
  const Json now = json("brood resume a --seeds 2").at("runs");
  REQUIRE(now.size() == 2 * then.size());
  for (std::size_t k = 0; k < then.size(); ++k)
    CHECK(now[k].at("best_fitness") == then[k].at("best_fitness"));
}

}  // namespace
}  // namespace brood::test
