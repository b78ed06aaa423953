#include <optional>

#include <brood/internal/text.hpp>
#include <brood/options.hpp>

#include "support/catch.hpp"

namespace brood::test {
namespace {

struct Example {
  explicit Example(const Settings& settings) {
    Options options;
    options.add("count", count, "").range(1, 5'000'000);
    options.add("small", small, "");
    options.add("rate", rate, "").range(0, 1);
    options.add("target", target, "");
    options.add("loud", loud, "");
    options.add("colour", colour, "").choices({"red", "green"});
    options.add("gates", gates, "").choices({"and", "or"});
    options.add("file", file, "");
    options.apply(settings);
  }

  int count = 3;
  std::uint8_t small = 0;
  double rate = 0.5;
  std::optional<double> target;
  bool loud = false;
  std::string colour = "red";
  std::vector<std::string> gates;
  std::filesystem::path file;
};

TEST_CASE("Options take the values given, and keep their defaults otherwise", "[framework]") {
  const Example example(
      {{"count", "1e6"}, {"loud", "true"}, {"gates", "or, and"}, {"small", "+7"}});
  CHECK(example.count == 1'000'000);
  CHECK(example.loud);
  CHECK(example.gates == std::vector<std::string>{"or", "and"});
  CHECK(example.small == 7);
  CHECK(example.rate == 0.5);
  CHECK(!example.target);
}

TEST_CASE("A value that does not fit is refused with what would", "[framework]") {
  struct Mistake {
    std::string name;
    std::vector<std::string> values;
    std::string advice;
  };
  const std::vector<Mistake> mistakes{
      {"count",
       {"0", "-1", "5000001", "2.5", "3x", "", "1,000", "1e400"},
       "a whole number from 1 to"},
      {"small", {"256", "-1"}, "a whole number from 0 to 255"},
      {"rate", {"80", "-0.1", "nan", "0,5", "50%"}, "a number from 0 to 1"},
      {"target", {"nan", "best"}, "a number"},
      {"loud", {"yes", "1"}, "true or false"},
      {"colour", {"blue", "RED"}, "red or green"},
      {"gates", {"and,xor", ","}, "a list of and or or"},
      {"file", {""}, "a path"}};
  for (const Mistake& mistake : mistakes) {
    for (const std::string& value : mistake.values) {
      CAPTURE(value);
      CHECK_REFUSED("--" + mistake.name + " must be " + mistake.advice,
                    Example(Settings{{mistake.name, value}}));
    }
  }
}

TEST_CASE("A setting from a file keeps its line and its folder", "[framework]") {
  Setting setting = "table.pla";
  setting.origin = "run.toml:4";
  setting.folder = "configs";
  CHECK(Example(Settings{{"file", setting}}).file.string() == "configs/table.pla");
  CHECK_REFUSED("run.toml:4: count must be", Example(Settings{{"count", setting}}));
}

TEST_CASE("A whole number beyond 63 bits is refused with the largest that is taken",
          "[framework]") {
  std::uint64_t seed = 0;
  Options options;
  options.add("seed", seed, "");
  options.apply({{"seed", "9223372036854775807"}});
  CHECK(seed == 9223372036854775807U);
  for (const char* text : {"9223372036854775808", "18446744073709551615", "1e30"}) {
    CHECK_REFUSED("at most 9223372036854775807", options.apply({{"seed", text}}));
  }
}

TEST_CASE("An option can be required, and cannot be declared twice", "[framework]") {
  int size = 0;
  Options options;
  options.add("size", size, "how many").required();
  CHECK_REFUSED("--size is needed: how many", options.apply({}));
  CHECK_REFUSED("twice", options.add("size", size, ""));
}

TEST_CASE("A long text in a message is not cut within a letter", "[framework]") {
  const std::string start(59, 'a');
  CHECK(detail::quote(start + "\u00e9") == "'" + start + "...'");
}

}  // namespace
}  // namespace brood::test
