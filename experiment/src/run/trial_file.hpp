#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <brood/internal/files.hpp>
#include <brood/internal/trial_log.hpp>
#include <brood/population.hpp>

namespace brood::experiment {

/// trials.csv: a row for each evaluation, with its number, its genes and its fitness.
class TrialFile final : public detail::TrialLog {
 public:
  /// Goes on with any file that is there. The run has `counted` evaluations, and recalls later
  /// ones.
  TrialFile(std::filesystem::path path, Layout layout, std::uint64_t counted);

  /// Number 0 is for a validation, whose row has none.
  void add(std::uint64_t number, std::span<const std::byte> genome,
           std::span<const double> fitness) override;
  void flush() override;
  bool recall(std::uint64_t number, std::span<const std::byte> genome,
              std::span<double> fitness) override;

  /// Returns once every row is on the disk.
  void sync();
  /// Rows come as evaluations finish. This puts them in the order of their numbers.
  void sort();
  void drop_after(std::uint64_t number);

 private:
  void rewrite(std::uint64_t last);

  std::filesystem::path path_;
  Layout layout_;
  std::optional<detail::File> file_;
  std::string pending_;
  std::multimap<std::uint64_t, std::string> later_rows_;
  std::uint64_t latest_ = 0;
  bool sorted_ = true;
};

/// The `count` best genomes of such a file as CSV, each with the mean of its scores.
std::string best_trials(const std::filesystem::path& path, const Layout& layout, std::size_t count);

}  // namespace brood::experiment
