#include "trials.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include <brood/vectors.hpp>

namespace brood::detail {
namespace {

KeySet::Key key_of(std::span<const std::byte> genome) {
  KeySet::Key key{1, 2};
  for (std::size_t i = 0; i < genome.size(); i += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &genome[i], std::min(sizeof word, genome.size() - i));
    key[0] = mix(key[0] ^ word) + key[1];
    key[1] = mix(key[1] + key[0]) + 1;
  }
  return key;
}

/// Infinite where nobody would count them.
double count_genomes(const Space& space) {
  const auto count = [](const auto& numbers) {
    double genomes = 1;
    for (std::size_t i = 0; i < numbers.genes(); ++i) {
      const double range = static_cast<double>(numbers.highest(i)) - numbers.lowest(i);
      genomes *= range == 0 || numbers.is_whole(i) ? range + 1 : HUGE_VAL;
    }
    return genomes;
  };
  if (space.is(Reals::kName)) return count(space.as<Reals>());
  if (space.is(Integers::kName)) return count(space.as<Integers>());
  return space.is(Bits::kName) ? std::exp2(space.as<Bits>().size) : HUGE_VAL;
}

}  // namespace

struct Trials::Batch {
  std::vector<std::byte> genomes;
  /// Of each genome, its place among the candidates and then the upcoming ones.
  std::vector<std::size_t> origins;
  /// How many of them are candidates.
  std::size_t due = 0;
  std::uint64_t first_number = 0;
  std::vector<double> fitness;
  std::vector<std::uint8_t> scored;
  std::vector<std::uint8_t> collected;
  /// Of each candidate.
  std::vector<Key> keys;

  [[nodiscard]] std::size_t size() const { return origins.size(); }
  [[nodiscard]] std::span<const std::byte> genome(std::size_t k) const {
    return rows(std::span(genomes), genomes.size() / size())[k];
  }
  std::span<double> values(std::size_t k) {
    return rows(std::span(fitness), fitness.size() / size())[k];
  }
};

Trials::Trials(Objective& objective, const Task& task)
    : objective_(&objective),
      task_(&task),
      width_(task.layout().ordering.width()),
      genomes_in_space_(count_genomes(task.space)) {}

Trials::Batch Trials::new_genomes(const Population& candidates, const Population* upcoming) const {
  Batch batch;
  batch.genomes.reserve(candidates.size() * task_->space.genome_bytes());
  batch.origins.reserve(candidates.size());
  batch.keys.reserve(candidates.size());
  KeySet seen;
  for (const Population* part : {&candidates, upcoming}) {
    if (part == nullptr) continue;
    const std::vector<std::byte> bytes =
        download(part->context(), part->genomes<std::byte>().flat());
    for (std::size_t i = 0; i < part->size(); ++i) {
      const auto genome = rows(std::span(bytes), task_->space.genome_bytes())[i];
      const Key& key = batch.keys.emplace_back(key_of(genome));
      if (!task_->noisy && (known_.place_of(key) || !seen.insert(key))) continue;
      batch.genomes.insert(batch.genomes.end(), genome.begin(), genome.end());
      batch.origins.push_back(batch.keys.size() - 1);
    }
    if (part == &candidates) batch.due = batch.size();
  }
  batch.fitness.resize(batch.size() * width_);
  batch.scored.resize(batch.size());
  return batch;
}

std::size_t Trials::score(Population& candidates, const Population* upcoming, Step step,
                          std::uint64_t before, const BatchProgress& progress) {
  Context& context = candidates.context();
  std::vector<double> all = download(context, candidates.fitness().flat());
  const Rows<double> fitness = rows(std::span(all), width_);
  Batch batch = new_genomes(candidates, upcoming);
  batch.first_number = before + 1;
  for (std::size_t k = 0; k < batch.size(); ++k) {
    const std::uint64_t number = batch.first_number + k;
    if (k < batch.due && progress.scored[batch.origins[k]] != 0) {
      std::ranges::copy(fitness[batch.origins[k]], batch.values(k).begin());
    } else if (early_.contains(number)) {
      std::ranges::copy(early_.at(number), batch.values(k).begin());
    } else if (log_ == nullptr || !log_->recall(number, batch.genome(k), batch.values(k))) {
      continue;
    }
    batch.scored[k] = 1;
  }
  batch.collected = batch.scored;

  const auto hand_back = [&] {
    for (std::size_t k = 0; k < batch.size(); ++k) {
      if (batch.scored[k] == 0) continue;
      if (k < batch.due) {
        std::ranges::copy(batch.values(k), fitness[batch.origins[k]].begin());
        progress.scored[batch.origins[k]] = 1;
      } else {
        early_[batch.first_number + k].assign(batch.values(k).begin(), batch.values(k).end());
      }
    }
  };
  try {
    evaluate(batch, context, step, progress.stop);
  } catch (const Interrupted&) {
    hand_back();
    copy(context, candidates.fitness().flat(), all);
    throw;
  }
  hand_back();
  early_.erase(early_.begin(), early_.lower_bound(batch.first_number + batch.due));
  if (!task_->noisy) {
    for (std::size_t k = 0; k < batch.due; ++k)
      remember(batch.keys[batch.origins[k]], batch.values(k));
    for (std::size_t i = 0; i < candidates.size(); ++i)
      std::copy_n(&fitness_[known_.place_of(batch.keys[i]).value_or(0) * width_], width_,
                  fitness[i].begin());
  }
  copy(context, candidates.fitness().flat(), all);
  idle_generations_ = batch.due > 0 ? 0 : idle_generations_ + 1;
  return batch.due;
}

void Trials::evaluate(Batch& batch, Context& context, Step step, const ShouldStop& stop) {
  if (std::ranges::count(batch.scored, 0) == 0) return;
  if (batch.size() > capacity_) {
    evaluated_ = Population(context, task_->layout(), capacity_ = batch.size());
    objective_->reserve(evaluated_);
  }
  evaluated_.resize(batch.size());
  copy(context, evaluated_.genomes<std::byte>().flat(), batch.genomes);
  if (task_->interruptible) {
    objective_->evaluate_rest(
        evaluated_, step,
        {.scored = batch.scored,
         .stop = stop,
         .finished = [&](std::size_t begin, std::size_t end) { collect(batch, begin, end); },
         .upcoming = batch.size() - batch.due});
  } else {
    objective_->evaluate(evaluated_, step);
    std::ranges::fill(batch.scored, 1);
  }
  collect(batch, 0, batch.size());
}

void Trials::collect(Batch& batch, std::size_t begin, std::size_t end) {
  const std::scoped_lock lock(collecting_);
  std::vector<double> values;
  for (std::size_t k = begin; k < end; ++k) {
    if (batch.scored[k] == 0 || std::exchange(batch.collected[k], 1) != 0) continue;
    if (values.empty())
      values =
          download(evaluated_.context(), evaluated_.fitness().slice(begin, end - begin).flat());
    std::copy_n(&values[(k - begin) * width_], width_, batch.values(k).begin());
    if (log_ != nullptr) log_->add(batch.first_number + k, batch.genome(k), batch.values(k));
  }
  if (log_ != nullptr) log_->flush();
}

void Trials::remember(const Key& key, std::span<const double> fitness) {
  if (known_.insert(key)) fitness_.insert(fitness_.end(), fitness.begin(), fitness.end());
}

bool Trials::exhausted() const {
  constexpr std::uint64_t kMaxIdleGenerations = 1000;
  return static_cast<double>(known_.keys().size()) >= genomes_in_space_ ||
         idle_generations_ >= kMaxIdleGenerations;
}

void Trials::save(Archive& archive) const {
  archive.put("trials.keys", known_.keys());
  archive.put("trials.fitness", std::span(fitness_));
  archive.put("trials.idle", idle_generations_);
}

void Trials::load(const Archive& archive) {
  known_ = {};
  fitness_.clear();
  early_.clear();
  // Release 0.1 kept none.
  if (!archive.has("trials.keys")) return;
  const auto keys = archive.array<Key>("trials.keys");
  const auto fitness = archive.array<double>("trials.fitness");
  require(fitness.size() == keys.size() * width_, "the saved trials do not fit these settings");
  for (std::size_t i = 0; i < keys.size(); ++i) remember(keys[i], rows(fitness, width_)[i]);
  idle_generations_ = archive.get<std::uint64_t>("trials.idle");
}

}  // namespace brood::detail
