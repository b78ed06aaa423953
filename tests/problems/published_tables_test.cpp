// Other people's tables, from the folder circuits/ in the one that BROOD_TEST_DATA names.
#include <cstdlib>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/tables.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> circuits() {
  if (const char* data = std::getenv("BROOD_TEST_DATA"); data != nullptr && *data != '\0') {
    return fs::path(data) / "circuits";
  }
  skip("BROOD_TEST_DATA is not set");
  return std::nullopt;
}

TEST_CASE("Every published table loads and evolves", "[data]") {
  const auto folder = circuits();
  if (!folder) return;
  int tables = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(*folder)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".pla" && file.extension() != ".truth") continue;
    INFO(file);
    ++tables;
    for (const char* genome : {"tree", "graph"}) {
      Search search(device(), registry(), "circuit",
                    {{"table", file.string()}, {"genome", genome}, {"population", "4"}});
      search.run(generations(2));
      CHECK(search.progress().latest.invalid == 0);
    }
  }
  CHECK(tables > 0);
}

TEST_CASE("Espresso's dekoder is read as a seven-segment display", "[data]") {
  const auto folder = circuits();
  if (!folder) return;
  const fs::path file = *folder / "espresso_dekoder.pla";
  const detail::Cover table = detail::read_truth_table(file);
  const auto segments = [&](const Bools& digit) {
    std::string lit;
    for (std::uint32_t output = 0; output < 7; ++output) lit += value_of(table, output, digit);
    return lit;
  };
  CHECK(segments({false, false, false, true}) == "0110000");
  CHECK(segments({true, false, false, false}) == "1111111");
  CHECK(segments({true, false, true, false}) == "-------");
}

}  // namespace
}  // namespace brood::test
