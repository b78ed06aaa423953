#include "trial_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include <brood/internal/text.hpp>
#include <brood/internal/vector_model.hpp>

namespace brood::experiment {
namespace trial_rows {

constexpr std::uint64_t kNoNumber = std::numeric_limits<std::uint64_t>::max();
constexpr int kAppending = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW;

/// Without the column of numbers.
std::string header(const Layout& layout) {
  std::vector<std::string> names = detail::fitness_names(layout.ordering);
  if (layout.ordering.objectives() == 1) names.front() = "fitness";
  if (layout.ordering.constrained()) names.emplace_back("feasible");
  return fmt::format("{},{}\n", detail::gene_header(layout.space), fmt::join(names, ","));
}

void append(std::string& text, const Ordering& ordering, std::string_view genes,
            std::span<const double> fitness) {
  fmt::format_to(std::back_inserter(text), "{},{}", genes, fmt::join(fitness, ","));
  if (ordering.constrained())
    text += ordering.is_feasible(ordering.merit(fitness)) ? ",true" : ",false";
  text += '\n';
}

std::uint64_t number_of(std::string_view row) {
  return detail::parse_number<std::uint64_t>(row.substr(0, row.find(','))).value_or(kNoNumber);
}

/// Fills `fitness` and returns the genes' cells, unless the row is damaged. It reads from the end,
/// since a choice may hold commas.
std::optional<std::string_view> parse(std::string_view row, const Ordering& ordering,
                                      std::span<double> fitness) {
  if (ordering.constrained()) row = row.substr(0, row.rfind(','));
  for (std::size_t k = fitness.size(); k-- > 0;) {
    const std::size_t comma = row.rfind(',');
    const auto value = detail::parse_number<double>(detail::trim(row.substr(comma + 1)));
    if (comma == std::string_view::npos || !value) return std::nullopt;
    fitness[k] = *value;
    row = row.substr(0, comma);
  }
  return row.substr(row.find(',') + 1);
}

/// Returns the bytes of the header and those rows. A line without its end was cut short by a kill.
std::uintmax_t for_each(const std::filesystem::path& path,
                        const std::function<void(std::string&)>& visit) {
  std::ifstream stream(path, std::ios::binary);
  std::uintmax_t bytes = 0;
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    if (std::exchange(bytes, bytes + line.size() + 1) > 0) visit(line);
  }
  return bytes;
}

}  // namespace trial_rows

TrialFile::TrialFile(std::filesystem::path path, Layout layout, std::uint64_t counted)
    : path_(std::move(path)),
      layout_(std::move(layout)),
      file_(std::in_place, path_, trial_rows::kAppending) {
  const std::uintmax_t bytes = trial_rows::for_each(path_, [&](std::string& row) {
    const std::uint64_t number = trial_rows::number_of(row);
    sorted_ = sorted_ && std::exchange(latest_, number) <= number;
    if (number > counted) later_rows_.emplace(number, std::move(row));
  });
  std::filesystem::resize_file(path_, bytes);
  if (bytes == 0) pending_ = "trial," + trial_rows::header(layout_);
}

void TrialFile::add(std::uint64_t number, std::span<const std::byte> genome,
                    std::span<const double> fitness) {
  const std::uint64_t place = number > 0 ? number : trial_rows::kNoNumber;
  sorted_ = sorted_ && std::exchange(latest_, place) <= place;
  if (number > 0) pending_ += std::to_string(number);
  pending_ += ',';
  trial_rows::append(pending_, layout_.ordering, detail::gene_cells(layout_.space, genome),
                     fitness);
}

void TrialFile::flush() {
  if (!pending_.empty() && file_) file_->write(pending_);
  pending_.clear();
}

bool TrialFile::recall(std::uint64_t number, std::span<const std::byte> genome,
                       std::span<double> fitness) {
  const auto [first, end] = later_rows_.equal_range(number);
  return std::any_of(first, end, [&](const auto& row) {
    return trial_rows::parse(row.second, layout_.ordering, fitness) ==
           detail::gene_cells(layout_.space, genome);
  });
}

void TrialFile::sync() {
  flush();
  if (file_) file_->sync();
}

void TrialFile::sort() {
  flush();
  if (!sorted_) rewrite(trial_rows::kNoNumber);
}

void TrialFile::drop_after(std::uint64_t number) {
  flush();
  rewrite(number);
}

void TrialFile::rewrite(std::uint64_t last) {
  std::multimap<std::uint64_t, std::string> kept;
  trial_rows::for_each(path_, [&](std::string& row) {
    if (const std::uint64_t number = trial_rows::number_of(row); number <= last)
      kept.emplace(number, std::move(row));
  });
  std::string text = "trial," + trial_rows::header(layout_);
  for (const auto& [number, row] : kept) text.append(row).push_back('\n');
  detail::replace_file(path_, text);
  file_.emplace(path_, trial_rows::kAppending);
  sorted_ = true;
}

std::string best_trials(const std::filesystem::path& path, const Layout& layout,
                        std::size_t count) {
  struct Scores {
    std::vector<double> means;
    double count = 0;
  };
  const Ordering& ordering = layout.ordering;
  std::map<std::string, Scores> genomes;
  std::vector<double> fitness(ordering.width());
  std::size_t line = 1;
  trial_rows::for_each(path, [&](const std::string& row) {
    ++line;
    const auto genes = trial_rows::parse(detail::trim(row), ordering, fitness);
    if (!genes)
      throw InputError(fmt::format("{}:{}: this is no row that Brood wrote", path.string(), line));
    Scores& scores = genomes.try_emplace(std::string(*genes), Scores{fitness}).first->second;
    ++scores.count;
    for (std::size_t k = 0; k < fitness.size(); ++k) {
      if (fitness[k] != scores.means[k])
        scores.means[k] += (fitness[k] - scores.means[k]) / scores.count;
    }
  });
  std::multimap<double, const std::string*, std::greater<>> ranked;
  for (const auto& [genes, scores] : genomes) {
    if (const double merit = ordering.merit(scores.means); merit != kNoMerit)
      ranked.emplace(merit, &genes);
    if (ranked.size() > count) ranked.erase(std::prev(ranked.end()));
  }
  std::string text = trial_rows::header(layout);
  for (const auto& [merit, genes] : ranked)
    trial_rows::append(text, ordering, *genes, genomes.at(*genes).means);
  return text;
}

}  // namespace brood::experiment
