#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace brood::detail {

struct City {
  double x;
  double y;
};

/// The cities of a TSPLIB file of type EUC_2D, by their number. Throws InputError for any other
/// text, naming `file` and the line.
std::vector<City> parse_tsplib(std::string_view text, const std::string& file);
std::vector<City> read_tsplib(const std::filesystem::path& file);

}  // namespace brood::detail
