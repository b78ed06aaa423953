#include "tsplib.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include <brood/error.hpp>
#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

class TsplibReader {
 public:
  TsplibReader(std::string_view text, std::string file) : lines_(text), file_(std::move(file)) {}

  std::vector<City> read() {
    bool in_section = false;
    while (const auto line = lines_.next()) {
      const std::string_view content = trim(*line);
      if (content.empty() || content.starts_with('#')) continue;
      if (content == "EOF") break;
      if (in_section) {
        read_city(content);
      } else {
        in_section = read_keyword(content);
      }
    }
    if (!in_section) throw InputError(fmt::format("{}: there is no NODE_COORD_SECTION", file_));

    std::vector<City> cities;
    for (const std::optional<City>& city : cities_) {
      if (!city)
        fail(fmt::format("DIMENSION is {}, but node {} is missing", cities_.size(),
                         cities.size() + 1));
      cities.push_back(*city);
    }
    return cities;
  }

 private:
  [[noreturn]] void fail(std::string_view fault) const {
    throw InputError(fmt::format("{}:{}: {}", file_, lines_.number(), fault));
  }

  /// Returns whether the coordinates start after this line.
  bool read_keyword(std::string_view line) {
    constexpr std::size_t kMaxCities = 1'000'000;
    const std::size_t colon = line.find(':');
    const std::string_view key = trim(line.substr(0, colon));
    const std::string_view value =
        colon == std::string_view::npos ? "" : trim(line.substr(colon + 1));
    if (key == "NODE_COORD_SECTION") {
      if (cities_.empty() || !euclidean_)
        fail("DIMENSION and EDGE_WEIGHT_TYPE must come before this");
      return true;
    }
    if (key == "DIMENSION") {
      const std::size_t count = parse_number<std::size_t>(value).value_or(0);
      if (count < 2 || count > kMaxCities) {
        fail(fmt::format("DIMENSION must be from 2 to {}, not {}", kMaxCities, quote(value)));
      }
      cities_.resize(count);
    } else if (key == "EDGE_WEIGHT_TYPE") {
      if (value != "EUC_2D")
        fail(fmt::format("EDGE_WEIGHT_TYPE must be EUC_2D, not {}", quote(value)));
      euclidean_ = true;
    } else if (key == "TYPE") {
      if (value.substr(0, value.find(' ')) != "TSP")
        fail(fmt::format("TYPE must be TSP, not {}", quote(value)));
    } else if (colon == std::string_view::npos || key.ends_with("_SECTION")) {
      fail(fmt::format("expected KEYWORD : VALUE or NODE_COORD_SECTION, not {}", quote(line)));
    }
    return false;
  }

  void read_city(std::string_view line) {
    const auto words = split(line, kBlanks);
    if (words.size() != 3)
      fail(fmt::format("expected a node's number, x and y, not {}", quote(line)));
    const std::size_t number = parse_number<std::size_t>(words[0]).value_or(0);
    if (number < 1 || number > cities_.size()) {
      fail(fmt::format("a node's number must be from 1 to {}, not {}", cities_.size(),
                       quote(words[0])));
    }
    if (cities_[number - 1]) fail(fmt::format("node {} is given twice", number));
    cities_[number - 1] = City{coordinate(words[1]), coordinate(words[2])};
  }

  /// The bound keeps a tour's length a whole number that a double holds exactly.
  [[nodiscard]] double coordinate(std::string_view word) const {
    const auto value = parse_number<double>(word);
    if (!value || !(std::abs(*value) <= 1e9)) {
      fail(fmt::format("a coordinate must be a number within 1e9, not {}", quote(word)));
    }
    return *value;
  }

  Lines lines_;
  std::string file_;
  bool euclidean_ = false;
  std::vector<std::optional<City>> cities_;
};

}  // namespace

std::vector<City> parse_tsplib(std::string_view text, const std::string& file) {
  return TsplibReader(text, file).read();
}

std::vector<City> read_tsplib(const std::filesystem::path& file) {
  constexpr std::size_t kMaxBytes = 64'000'000;
  return parse_tsplib(read_text(file, kMaxBytes), file.string());
}

}  // namespace brood::detail
