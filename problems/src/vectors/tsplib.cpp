#include "tsplib.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <optional>
#include <utility>

#include <brood/error.hpp>
#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {
namespace tsplib {

using enum Tours::Metric;

struct WeightType {
  const char* name;
  Tours::Metric metric;
  std::size_t axes;
};
constexpr std::array<WeightType, 10> kTypes{{{"EUC_2D", euclidean, 2},
                                             {"EUC_3D", euclidean, 3},
                                             {"CEIL_2D", ceiling, 2},
                                             {"MAN_2D", manhattan, 2},
                                             {"MAN_3D", manhattan, 3},
                                             {"MAX_2D", maximum, 2},
                                             {"MAX_3D", maximum, 3},
                                             {"ATT", att, 2},
                                             {"GEO", matrix, 2},
                                             {"EXPLICIT", matrix, 0}}};

/// Which parts of each row are listed. By symmetry, an upper column is a lower row.
struct WeightFormat {
  const char* name;
  bool lower;
  bool diagonal;
  bool upper;

  [[nodiscard]] bool lists(std::size_t row, std::size_t column) const {
    return column == row ? diagonal : (column < row ? lower : upper);
  }
};
constexpr std::array<WeightFormat, 10> kFormats{{{"FULL_MATRIX", true, true, true},
                                                 {"UPPER_ROW", false, false, true},
                                                 {"LOWER_ROW", true, false, false},
                                                 {"UPPER_DIAG_ROW", false, true, true},
                                                 {"LOWER_DIAG_ROW", true, true, false},
                                                 {"UPPER_COL", true, false, false},
                                                 {"LOWER_COL", false, false, true},
                                                 {"UPPER_DIAG_COL", true, true, false},
                                                 {"LOWER_DIAG_COL", false, true, true},
                                                 {"FUNCTION", false, false, false}}};

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return upper;
}

/// Kilometres between places in degrees and minutes, with the constants that TSPLIB's optima need.
double over_the_globe(const City& a, const City& b) {
  const auto radians = [](double place) {
    constexpr double kPi = 3.141592;  // NOLINT(modernize-use-std-numbers): TSPLIB's
    return kPi * (std::trunc(place) + 5 * (place - std::trunc(place)) / 3) / 180;
  };
  const double across = std::cos(radians(a.y) - radians(b.y));
  const double cosine = ((1 + across) * std::cos(radians(a.x) - radians(b.x)) -
                         (1 - across) * std::cos(radians(a.x) + radians(b.x))) /
                        2;
  return std::floor(6378.388 * std::acos(std::clamp(cosine, -1.0, 1.0)) + 1);
}

class Reader {
 public:
  Reader(std::string_view text, std::string file) : lines_(text), file_(std::move(file)) {}

  TspInstance read() {
    while (const auto line = lines_.next()) {
      const std::string_view content = trim(*line);
      if (content.empty() || content.starts_with('#')) continue;
      if (upper_case(content) == "EOF") break;
      if (section_ == Section::none || std::isalpha(static_cast<unsigned char>(content[0])) != 0) {
        read_keyword(content);
      } else if (section_ == Section::weights) {
        for (const std::string_view word : split(content, kBlanks))
          weights_.push_back(number(word, "a distance"));
      } else if (section_ == Section::nodes) {
        read_city(content, nodes_, type_->axes);
      } else {
        read_city(content, shown_, 0);
      }
    }
    const bool listed = type_ != nullptr && type_->axes == 0;
    if (type_ == nullptr || (listed ? weights_.empty() : nodes_.empty())) {
      throw InputError(fmt::format("{}: there is no {}", file_,
                                   listed ? "EDGE_WEIGHT_SECTION" : "NODE_COORD_SECTION"));
    }
    TspInstance instance{
        static_cast<int>(size_), type_->metric, {}, all_of(listed ? shown_ : nodes_)};
    if (listed) instance.distances = listed_matrix();
    if (type_->metric == matrix && !listed) {
      for (const City& a : instance.cities) {
        for (const City& b : instance.cities) instance.distances.push_back(over_the_globe(a, b));
      }
      // A map has the latitude upwards.
      for (City& city : instance.cities) std::swap(city.x, city.y);
    }
    return instance;
  }

 private:
  enum class Section : std::uint8_t { none, nodes, weights, display };
  using Cities = std::vector<std::optional<City>>;

  [[noreturn]] void fail(std::string_view fault) const {
    throw InputError(fmt::format("{}:{}: {}", file_, lines_.number(), fault));
  }

  template <class Entry, std::size_t kCount>
  [[nodiscard]] const Entry* one_of(const std::array<Entry, kCount>& known, const std::string& key,
                                    std::string_view value) const {
    std::vector<std::string> names;
    for (const Entry& entry : known) {
      if (names.emplace_back(entry.name) == upper_case(value)) return &entry;
    }
    fail(fmt::format("{} must be {}, not {}", key, alternatives(names), quote(value)));
  }

  void read_keyword(std::string_view line) {
    constexpr std::size_t kMaxCities = 1'000'000;
    const std::size_t colon = line.find(':');
    const std::string key = upper_case(trim(line.substr(0, colon)));
    const std::string_view value =
        colon == std::string_view::npos ? "" : trim(line.substr(colon + 1));
    if (key.ends_with("_SECTION")) return open_section(key);
    if (colon == std::string_view::npos)
      fail(fmt::format("expected KEYWORD : VALUE or a section, not {}", quote(line)));
    if (section_ != Section::none)
      fail(fmt::format("{} must come before the sections", quote(key)));
    if (key == "DIMENSION") {
      size_ = parse_number<std::size_t>(value).value_or(0);
      if (size_ < 2 || size_ > kMaxCities)
        fail(fmt::format("DIMENSION must be from 2 to {}, not {}", kMaxCities, quote(value)));
    } else if (key == "EDGE_WEIGHT_TYPE") {
      type_ = one_of(kTypes, key, value);
    } else if (key == "EDGE_WEIGHT_FORMAT") {
      format_ = one_of(kFormats, key, value);
    } else if (key == "TYPE" && upper_case(value.substr(0, value.find(' '))) != "TSP") {
      fail(fmt::format("TYPE must be TSP, not {}", quote(value)));
    }
  }

  void open_section(const std::string& name) {
    constexpr std::size_t kMaxInMatrix = 5000;
    if (size_ == 0 || type_ == nullptr)
      fail("DIMENSION and EDGE_WEIGHT_TYPE must come before this");
    if (type_->metric == matrix && size_ > kMaxInMatrix)
      fail(fmt::format("{} takes up to {} cities, not {}", type_->name, kMaxInMatrix, size_));
    if (name == "NODE_COORD_SECTION" && type_->axes > 0) {
      section_ = Section::nodes;
      nodes_.resize(size_);
    } else if (name == "NODE_COORD_SECTION" || name == "DISPLAY_DATA_SECTION") {
      section_ = Section::display;
      shown_.assign(size_, std::nullopt);
    } else if (name == "EDGE_WEIGHT_SECTION" && type_->axes == 0) {
      if (format_ == nullptr || format_ == &kFormats.back())
        fail("an EDGE_WEIGHT_FORMAT such as UPPER_ROW must come before this");
      section_ = Section::weights;
    } else {
      fail(fmt::format("a tour of type {} takes no {}", type_->name, quote(name)));
    }
  }

  /// With no `axes`, it takes two or three.
  void read_city(std::string_view line, Cities& cities, std::size_t axes) const {
    const auto words = split(line, kBlanks);
    if (axes == 0) axes = words.size() == 4 ? 3 : 2;
    if (words.size() != 1 + axes) {
      fail(fmt::format("expected a node's number, {}, not {}", axes == 2 ? "x and y" : "x, y and z",
                       quote(line)));
    }
    const std::size_t node = parse_number<std::size_t>(words[0]).value_or(0);
    if (node < 1 || node > size_)
      fail(fmt::format("a node's number must be from 1 to {}, not {}", size_, quote(words[0])));
    if (cities[node - 1]) fail(fmt::format("node {} is given twice", node));
    const auto along = [&](std::size_t k) {
      return k < axes ? number(words[1 + k], "a coordinate") : 0;
    };
    cities[node - 1] = City{along(0), along(1), along(2)};
  }

  /// The bound keeps a tour's length a whole number that a double holds exactly.
  [[nodiscard]] double number(std::string_view word, const char* what) const {
    const auto value = parse_number<double>(word);
    if (!value || !(std::abs(*value) <= 1e9))
      fail(fmt::format("{} must be a number within 1e9, not {}", what, quote(word)));
    return *value;
  }

  [[nodiscard]] std::vector<City> all_of(const Cities& given) const {
    std::vector<City> cities;
    for (const std::optional<City>& city : given) {
      if (!city)
        fail(fmt::format("DIMENSION is {}, but node {} is missing", size_, cities.size() + 1));
      cities.push_back(*city);
    }
    return cities;
  }

  [[nodiscard]] std::vector<double> listed_matrix() const {
    const bool full = format_->lower && format_->upper;
    const std::size_t due = size_ * (size_ - 1) / (full ? 1 : 2) + (format_->diagonal ? size_ : 0);
    if (weights_.size() != due) {
      fail(fmt::format("{} of {} cities has {} distances, not {}", format_->name, size_, due,
                       weights_.size()));
    }
    std::vector<double> all(size_ * size_);
    auto next = weights_.begin();
    for (std::size_t a = 0; a < size_; ++a) {
      for (std::size_t b = 0; b < size_; ++b) {
        if (!format_->lists(a, b)) continue;
        if (full && b < a && all[a * size_ + b] != *next) {
          throw InputError(
              fmt::format("{}: from node {} to {} is {}, and back {}; they must be equal", file_,
                          b + 1, a + 1, all[a * size_ + b], *next));
        }
        all[a * size_ + b] = all[b * size_ + a] = *next++;
      }
    }
    return all;
  }

  Lines lines_;
  std::string file_;
  std::size_t size_ = 0;
  const WeightType* type_ = nullptr;
  const WeightFormat* format_ = nullptr;
  Section section_ = Section::none;
  Cities nodes_;
  Cities shown_;
  std::vector<double> weights_;
};

}  // namespace tsplib

TspInstance parse_tsplib(std::string_view text, const std::string& file) {
  return tsplib::Reader(text, file).read();
}

TspInstance read_tsplib(const std::filesystem::path& file) {
  constexpr std::size_t kMaxBytes = 64'000'000;
  return parse_tsplib(read_text(file, kMaxBytes), file.string());
}

}  // namespace brood::detail
