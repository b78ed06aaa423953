#include "history.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>
#include <iterator>

#include <brood/detail/text.hpp>

namespace brood::cli {
namespace {

constexpr std::string_view kHeader =
    "generation,evaluations,seconds,best_fitness,mean_fitness,fitness_sd,best_size,mean_size,"
    "invalid\n";

/// The bytes of the header and of the whole rows up to `generation`.
std::uintmax_t bytes_to_keep(const std::filesystem::path& file, std::uint64_t generation) {
  std::ifstream stream(file, std::ios::binary);
  std::uintmax_t bytes = 0;
  for (std::string line; std::getline(stream, line) && !stream.eof(); bytes += line.size() + 1) {
    const auto number = detail::parse_number<std::uint64_t>(line.substr(0, line.find(',')));
    if (number && *number > generation) break;
  }
  return bytes;
}

}  // namespace

History::History(const std::filesystem::path& file, std::uint64_t generation)
    : file_(file, O_WRONLY | O_CREAT | O_APPEND) {
  const std::uintmax_t kept = bytes_to_keep(file, generation);
  std::filesystem::resize_file(file, kept);
  if (kept == 0) file_.write(kHeader);
}

void History::add(const Progress& progress) {
  const Statistics& latest = progress.latest;
  fmt::format_to(std::back_inserter(pending_), "{},{},{:.6f},{},{},{},{},{},{}\n",
                 progress.generation, progress.evaluations, progress.seconds, latest.best,
                 latest.mean, latest.deviation, latest.best_size, latest.mean_size, latest.invalid);
  // A generation can take less time than a write.
  constexpr double kSecondsBetweenWrites = 0.25;
  if (progress.seconds - flushed_at_ < kSecondsBetweenWrites) return;
  flushed_at_ = progress.seconds;
  flush();
}

void History::flush() {
  file_.write(pending_);
  pending_.clear();
}

void History::sync() {
  flush();
  file_.sync();
}

}  // namespace brood::cli
