#include "history.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <iterator>

#include <brood/internal/text.hpp>

namespace brood::experiment {
namespace {

constexpr std::string_view kHeader =
    "generation,evaluations,seconds,best_fitness,mean_fitness,fitness_sd,best_size,mean_size,"
    "invalid,";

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

/// A column with an empty name is left out.
void add_row(HistoryColumns& columns, std::span<const std::string_view> names,
             std::string_view line) {
  const std::vector<std::string_view> cells = detail::split(line, ",");
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (names[k].empty()) continue;
    const std::string_view cell = k < cells.size() ? cells[k] : "";
    columns[std::string(names[k])].push_back(detail::parse_number<double>(cell).value_or(NAN));
    if (names[k] == "feasible" && cell != "1" && !columns["best_fitness"].empty())
      columns["best_fitness"].back() = NAN;
  }
}

}  // namespace

History::History(const std::filesystem::path& file, const Ordering& ordering,
                 std::uint64_t generation)
    : file_(file, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW), ordering_(ordering) {
  const std::uintmax_t kept = bytes_to_keep(file, generation);
  std::filesystem::resize_file(file, kept);
  if (kept == 0)
    file_.write(fmt::format("{}{}diversity\n", kHeader, ordering.constrained() ? "feasible," : ""));
}

void History::add(const Progress& progress) {
  const Statistics& latest = progress.latest;
  fmt::format_to(std::back_inserter(pending_), "{},{},{:.6f},{},{},{},{},{},{},",
                 progress.generation, progress.evaluations, progress.seconds, latest.best,
                 latest.mean, latest.deviation, latest.quality.size, latest.mean_size,
                 latest.invalid);
  if (ordering_.constrained())
    pending_ += ordering_.is_feasible(latest.quality.merit) ? "1," : "0,";
  if (!std::isnan(latest.diversity)) pending_ += fmt::format("{:.4g}", latest.diversity);
  pending_ += '\n';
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

HistoryColumns read_history(const std::filesystem::path& file, std::size_t most) {
  constexpr std::size_t kFirstRows = 64;
  std::ifstream stream(file, std::ios::binary);
  std::string header;
  std::getline(stream, header);
  // Rows count from 1, so that a long stride meets those that have a diversity.
  std::map<std::size_t, std::string> kept;
  std::size_t stride = 1;
  const auto unwanted = [&stride](std::size_t row) {
    return row > kFirstRows && row % stride != 0;
  };
  std::size_t rows = 0;
  std::string last;
  // A line without its end is still being written.
  for (std::string line; std::getline(stream, line) && !stream.eof(); std::swap(last, line)) {
    if (!unwanted(++rows)) kept[rows] = line;
    if (kept.size() <= kFirstRows + most) continue;
    stride *= 2;
    std::erase_if(kept, [&](const auto& row) { return unwanted(row.first); });
  }
  if (rows > 0) kept[rows] = last;

  HistoryColumns columns;
  for (const auto& [row, line] : kept) add_row(columns, detail::split(header, ","), line);
  return columns;
}

HistoryColumns read_records(const std::filesystem::path& file, Direction direction) {
  std::ifstream stream(file, std::ios::binary);
  std::string header;
  std::getline(stream, header);
  std::vector<std::string_view> names = detail::split(header, ",");
  for (std::string_view& name : names) {
    if (name != "evaluations" && name != "best_fitness" && name != "feasible") name = {};
  }
  HistoryColumns records;
  const std::vector<double>& bests = records["best_fitness"];
  double record = kNoMerit;
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    add_row(records, names, line);
    if (!bests.empty() && merit_of(bests.back(), direction) > record) {
      record = merit_of(bests.back(), direction);
      continue;
    }
    for (auto& [name, values] : records) values.resize(std::max<std::size_t>(values.size(), 1) - 1);
  }
  return records;
}

}  // namespace brood::experiment
