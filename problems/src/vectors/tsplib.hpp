#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <brood/tours.hpp>

namespace brood::detail {

/// A symmetric travelling salesman problem.
struct TspInstance {
  int size = 0;
  Tours::Metric metric = Tours::Metric::matrix;
  std::vector<double> distances;
  /// By their number. With a matrix they are only for pictures, and there may be none.
  std::vector<City> cities;
};

/// Throws InputError for a text that is no such TSPLIB file, naming `file` and the line.
TspInstance parse_tsplib(std::string_view text, const std::string& file);
TspInstance read_tsplib(const std::filesystem::path& file);

}  // namespace brood::detail
