#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include <brood/detail/files.hpp>
#include <brood/search.hpp>

namespace brood::cli {

/// history.csv: a row for each generation.
class History {
 public:
  /// Continues after `generation`. Later rows, which a killed run may have left, are dropped.
  History(const std::filesystem::path& file, std::uint64_t generation);

  void add(const Progress& progress);
  /// Returns once every row is on the disk.
  void sync();

 private:
  void flush();

  detail::File file_;
  std::string pending_;
  double flushed_at_ = 0;
};

}  // namespace brood::cli
