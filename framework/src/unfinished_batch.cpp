#include "unfinished_batch.hpp"

#include <algorithm>

namespace brood::detail {

void UnfinishedBatch::finish(Population& candidates,
                             const std::function<void(std::span<std::uint8_t> scored)>& score) {
  const std::span fitness = candidates.fitness().flat();
  // Another budget may have moved the generation's end.
  if (extent() > candidates.size() ||
      fitness_.size() != scored_.size() * candidates.fitness().width)
    clear();
  if (!scored_.empty()) {
    fitness_.resize(fitness.size());
    copy(candidates.context(), fitness, fitness_);
  }
  scored_.resize(candidates.size());
  try {
    score(scored_);
  } catch (const Interrupted&) {
    fitness_ = download(candidates.context(), fitness);
    throw;
  } catch (...) {
    clear();
    throw;
  }
  clear();
}

std::size_t UnfinishedBatch::count() const {
  return scored_.size() - static_cast<std::size_t>(std::ranges::count(scored_, 0));
}

std::size_t UnfinishedBatch::extent() const {
  std::size_t end = scored_.size();
  while (end > 0 && scored_[end - 1] == 0) --end;
  return end;
}

std::optional<std::uint32_t> UnfinishedBatch::best(const Population& candidates) const {
  const std::vector<Quality> qualities = candidates.qualities();
  std::optional<std::uint32_t> found;
  for (std::uint32_t i = 0; i < scored_.size(); ++i) {
    if (scored_[i] != 0 && qualities[i].beats(found ? qualities[*found] : Quality{})) found = i;
  }
  return found;
}

void UnfinishedBatch::save(Archive& archive) const {
  if (scored_.empty()) return;
  archive.put("unfinished.scored", std::span(scored_));
  archive.put("unfinished.fitness", std::span(fitness_));
}

void UnfinishedBatch::load(const Archive& archive) {
  clear();
  if (!archive.has("unfinished.scored")) return;
  const auto scored = archive.array<std::uint8_t>("unfinished.scored");
  const auto fitness = archive.array<double>("unfinished.fitness");
  require(fitness.size() >= scored.size(), "the saved run lacks scores of its last generation");
  scored_.assign(scored.begin(), scored.end());
  fitness_.assign(fitness.begin(), fitness.end());
}

}  // namespace brood::detail
