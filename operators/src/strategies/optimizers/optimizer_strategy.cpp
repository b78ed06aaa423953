#include "optimizer_strategy.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace brood::detail {

void OptimizerStrategy::Mirrored::resize(std::size_t size) {
  if (size > capacity)
    individuals = Population(individuals.context(), individuals.layout(), capacity = size);
  individuals.resize(size);
  genomes.resize(individuals.genomes<double>().flat().size());
  fitness.resize(individuals.fitness().flat().size());
}

void OptimizerStrategy::setup(Context& context, const Task& task, Assembly& /*assembly*/) {
  encoding_ = std::make_unique<Encoding>(task);
  optimizer_ = make_optimizer(task, encoding_->domain(), allowed_);
  starts_ = task.starts;
  for (Mirrored* part : {&candidates_, &upcoming_, &population_}) {
    part->individuals = Population(context, task.layout(), 0);
    part->resize(demand(1));
  }
}

std::size_t OptimizerStrategy::demand(std::uint64_t /*generation*/) const {
  return std::max<std::size_t>(starts_.size(), 1);
}

Rng OptimizerStrategy::next_rng(Step step) {
  return Step{step.seed, ++calls_}.streams("optimizer")[0];
}

std::size_t OptimizerStrategy::within_budget(std::size_t count) const {
  return std::clamp<std::uint64_t>(allowed_.value_or(count), 1, count);
}

void OptimizerStrategy::show(std::size_t first, std::size_t count, Mirrored& to) const {
  to.resize(count);
  const Rows<double> genomes = rows(std::span(to.genomes), encoding_->edges().size());
  for (std::size_t i = 0; i < count; ++i) {
    if (starts_.empty()) {
      encoding_->decode(queue_[first + i].x, genomes[i]);
    } else {
      std::memcpy(genomes[i].data(), starts_[i].data(), starts_[i].size());
    }
  }
  copy(to.individuals.context(), to.individuals.genomes<double>().flat(), to.genomes);
}

void OptimizerStrategy::ask(Step step) {
  if (!starts_.empty()) return show(0, starts_.size(), candidates_);
  while (queue_.size() < optimizer_->window()) {
    Rng rng = next_rng(step);
    for (Vector& x : optimizer_->ask(rng))
      queue_.push_back({std::move(x), 0, Vector(encoding_->domain().constraints)});
  }
  show(scored_, optimizer_->window() > 1 ? 1 : within_budget(queue_.size() - scored_), candidates_);
}

const Population* OptimizerStrategy::upcoming() {
  if (optimizer_->window() == 1 || !starts_.empty() || within_budget(queue_.size()) == 1)
    return nullptr;
  show(1, within_budget(queue_.size()) - 1, upcoming_);
  return &upcoming_.individuals;
}

void OptimizerStrategy::tell(Step step) {
  const Population& scored = candidates_.individuals;
  copy(scored.context(), std::span(candidates_.fitness), scored.fitness().flat());
  const Rows<double> genomes = rows(std::span(candidates_.genomes), encoding_->edges().size());
  const Rows<double> fitness = rows(std::span(candidates_.fitness), scored.fitness().width);
  for (std::size_t i = 0; i < scored.size(); ++i) {
    if (!starts_.empty()) queue_.push_back({encoding_->encode(genomes[i])});
    encoding_->assign(queue_[scored_++], fitness[i]);
  }
  keep_population();
  if (optimizer_->window() == 1 && scored_ < queue_.size()) return;
  if (starts_.empty()) {
    Rng rng = next_rng(step);
    optimizer_->tell(std::span(queue_).first(scored_), rng);
  } else {
    optimizer_->start_from(best_first(queue_));
    starts_.clear();
  }
  queue_.erase(queue_.begin(),
               queue_.begin() + static_cast<std::ptrdiff_t>(std::exchange(scored_, 0)));
}

void OptimizerStrategy::keep_population() {
  const Ordering ordering = population().ordering();
  const std::size_t kept =
      std::exchange(has_population_, true) && !encoding_->domain().noisy ? 1 : 0;
  const Rows<double> earlier = rows(std::span(population_.fitness), ordering.width());
  std::size_t best = 0;
  for (std::size_t i = 1; i < earlier.count * kept; ++i) {
    if (ordering.merit(earlier[i]) > ordering.merit(earlier[best])) best = i;
  }
  const auto renew = [&](std::vector<double>& values, std::size_t width, const auto& latest) {
    if (best > 0) std::copy_n(&values[best * width], width, values.begin());
    values.resize(kept * width);
    values.insert(values.end(), latest.begin(), latest.end());
  };
  renew(population_.genomes, encoding_->edges().size(), candidates_.genomes);
  renew(population_.fitness, ordering.width(), candidates_.fitness);
  population_.resize(kept + candidates_.individuals.size());
  copy(population().context(), population().genomes<double>().flat(), population_.genomes);
  copy(population().context(), population().fitness().flat(), population_.fitness);
}

void OptimizerStrategy::admitted() {
  throw InputError("this strategy restarts by itself, and takes no --islands");
}

void OptimizerStrategy::save(Archive& archive) const {
  population().save(archive, "population");
  archive.put("scored", scored_);
  archive.put("calls", calls_);
  const Serializer state = Serializer::saving(archive);
  std::vector<Trial> queue = queue_;
  serialize(state, "queue", encoding_->domain(), queue);
  optimizer_->serialize(state.within("optimizer"));
}

void OptimizerStrategy::load(const Archive& archive) {
  const std::size_t size = Population::saved_size(archive, "population");
  Serializer::require(size > 0);
  population_.resize(size);
  population_.individuals.load(archive, "population");
  population_.genomes = download(population().context(), population().genomes<double>().flat());
  population_.fitness = download(population().context(), population().fitness().flat());
  has_population_ = true;
  starts_.clear();
  const Serializer state = Serializer::loading(archive);
  state("scored", scored_);
  state("calls", calls_);
  serialize(state, "queue", encoding_->domain(), queue_);
  Serializer::require(scored_ == 0 || (scored_ < queue_.size() && optimizer_->window() == 1));
  optimizer_->serialize(state.within("optimizer"));
}

}  // namespace brood::detail
