#include "archipelago.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <utility>

#include <brood/internal/dominance.hpp>

#include "topology.hpp"

namespace brood::experiment {
namespace {

std::string name_of(std::size_t island) { return fmt::format("island.{}", island); }

Archive unpack(const Archive& parcel, std::size_t island) {
  return Archive::from_bytes(parcel.text(name_of(island)), fmt::format("island {}", island));
}

/// The populations that `parts` hold under `name`, one after another.
Population joined(const std::vector<Archive>& parts, std::string_view name,
                  const Population& like) {
  std::size_t total = 0;
  for (const Archive& part : parts) total += Population::saved_size(part, name);
  Population all(like.context(), like.layout(), total);
  std::size_t first = 0;
  for (const Archive& part : parts) {
    Population some(like.context(), like.layout(), Population::saved_size(part, name));
    some.load(part, name);
    all.copy(std::exchange(first, first + some.size()), some);
    like.context().synchronize();
  }
  return all;
}

}  // namespace

Archipelago::Archipelago(SearchMaker make, const IslandOptions& options, const Ranks& ranks,
                         const Limits& limits)
    : make_(std::move(make)),
      ranks_(&ranks),
      migrants_(options.migrants),
      sources_(island_sources(options.topology, options.islands)) {
  if (ranks.size() > options.islands) {
    throw InputError(
        fmt::format("{} ranks need as many --islands, not {}", ranks.size(), options.islands));
  }
  // The first island shows what is wrong with all, before the others take their time and memory.
  const auto start = std::chrono::steady_clock::now();
  own_.emplace_back(make_())->become_island(number_of(0));
  const std::size_t most = std::ranges::max(sources_, {}, &std::vector<std::size_t>::size).size();
  if (most * migrants_ >= any().population().size()) {
    throw InputError(fmt::format(
        "{} --migrants from {} islands would replace an island's whole --population of {}",
        migrants_, most, any().population().size()));
  }
  const Context& context = any().population().context();
  const std::size_t others = (options.islands - ranks.rank() - 1) / ranks.size();
  context.require_memory(static_cast<double>(context.peak_bytes()) * static_cast<double>(others),
                         fmt::format("--islands {}", options.islands));

  constexpr double kMinSeconds = 1;
  const std::chrono::duration<double> allowed(
      std::max(limits.time_limit.value_or(HUGE_VAL), kMinSeconds));
  while (own_.size() <= others) {
    if (std::chrono::steady_clock::now() - start > allowed) {
      throw InputError(fmt::format("--time-limit passed with only {} of {} --islands set up",
                                   own_.size(), others + 1));
    }
    const std::size_t number = number_of(own_.size());
    own_.emplace_back(make_())->become_island(number);
  }
}

std::vector<Archipelago::Report> Archipelago::visit(
    const std::function<StopReason(Search&)>& work) {
  std::string message(detail::ceil_div(sources_.size(), ranks_->size()) * sizeof(Report), '\0');
  for (std::size_t k = 0; k < own_.size(); ++k) {
    const StopReason reason = work(*own_[k]);
    const Report report{own_[k]->progress(), own_[k]->population().size(), reason};
    std::memcpy(&message[k * sizeof report], &report, sizeof report);
  }
  const std::vector<std::string> all = ranks_->share(message);
  std::vector<Report> reports(sources_.size());
  for (std::size_t i = 0; i < reports.size(); ++i)
    std::memcpy(&reports[i], &all[i % all.size()][i / all.size() * sizeof(Report)], sizeof(Report));
  const auto [least, most] = std::ranges::minmax(reports, {}, &Report::population);
  if (least.population != most.population) {
    throw InputError(
        fmt::format("the ranks' hardware suits populations of {} and of {}; give --population",
                    least.population, most.population));
  }
  return reports;
}

std::vector<Archive> Archipelago::deliver(
    const std::vector<std::optional<Archive>>& parcels) const {
  std::vector<std::string> messages;
  messages.reserve(parcels.size());
  for (const auto& parcel : parcels) messages.push_back(parcel ? parcel->to_bytes() : "");
  std::vector<Archive> delivered;
  for (const std::string& message : ranks_->exchange(std::move(messages)))
    delivered.push_back(message.empty() ? Archive() : Archive::from_bytes(message, "a message"));
  return delivered;
}

std::uint64_t Archipelago::migrate() {
  if (migrants_ == 0) return 0;
  std::vector<std::string> leaving;
  for (const auto& island : own_) {
    Archive archive;
    island->emigrants(migrants_).save(archive, "migrants");
    leaving.push_back(archive.to_bytes());
  }
  std::vector<std::optional<Archive>> parcels(ranks_->size());
  for (std::size_t to = 0; to < sources_.size(); ++to) {
    for (const std::size_t from : sources_[to]) {
      if (from % ranks_->size() != ranks_->rank()) continue;
      std::optional<Archive>& parcel = parcels[to % ranks_->size()];
      (parcel ? *parcel : parcel.emplace()).put(name_of(from), leaving[from / ranks_->size()]);
    }
  }

  const std::vector<Archive> delivered = deliver(parcels);
  std::uint64_t bytes = 0;
  for (std::size_t k = 0; k < own_.size(); ++k) {
    std::vector<Archive> arriving;
    for (const std::size_t from : sources_[number_of(k)]) {
      const Archive& parcel = delivered[from % ranks_->size()];
      bytes += parcel.array<char>(name_of(from)).size();
      arriving.push_back(unpack(parcel, from));
    }
    if (!arriving.empty()) own_[k]->admit(joined(arriving, "migrants", any().population()));
  }
  return bytes;
}

void Archipelago::confirm(bool last, const ShouldStop& interrupted) {
  for (const auto& island : own_) island->problem().confirm(last, interrupted);
}

std::optional<Standing> Archipelago::gather(std::size_t best, Archive* checkpoint) {
  const bool has_fronts = any().task().objectives.size() > 1;
  std::vector<std::optional<Archive>> states(ranks_->size());
  std::vector<std::optional<Archive>> summaries(ranks_->size());
  Archive& own_states = states.front().emplace();
  Archive& own_summaries = summaries.front().emplace();
  for (std::size_t k = 0; k < own_.size(); ++k) {
    const Search& island = *own_[k];
    Archive state;
    if (checkpoint != nullptr || number_of(k) == best) island.save(state);
    own_states.put(name_of(number_of(k)), state.to_bytes());
    Archive summary;
    summary.put("digest", island.population().digest());
    const Counters counters = island.counters();
    for (const auto& [name, done] : counters.work) summary.put("work." + name, done);
    for (const auto& [name, count] : counters.totals) summary.put("count." + name, count);
    if (has_fronts && island.champion() != nullptr) island.front().save(summary, "front");
    summary.put<std::uint8_t>("has_front", has_fronts && island.champion() != nullptr ? 1 : 0);
    own_summaries.put(name_of(number_of(k)), summary.to_bytes());
  }
  const std::vector<Archive> all_states = deliver(states);
  const std::vector<Archive> all_summaries = deliver(summaries);
  if (!ranks_->leads()) return std::nullopt;

  Standing standing{&island_or_copy(best, all_states[best % ranks_->size()])};
  standing.counters = any().counters();
  for (auto& [name, done] : standing.counters.work) done = 0;
  for (auto& [name, count] : standing.counters.totals) count = 0;
  std::vector<Archive> fronts;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (checkpoint != nullptr)
      checkpoint->put(name_of(i), all_states[i % ranks_->size()].array<char>(name_of(i)));
    Archive summary = unpack(all_summaries[i % ranks_->size()], i);
    standing.digest = detail::mix(standing.digest + summary.get<std::uint64_t>("digest"));
    for (auto& [name, done] : standing.counters.work) done += summary.get<double>("work." + name);
    for (auto& [name, count] : standing.counters.totals)
      count += summary.get<std::uint64_t>("count." + name);
    if (summary.get<std::uint8_t>("has_front") != 0) fronts.push_back(std::move(summary));
  }
  if (!fronts.empty()) {
    standing.front = detail::pareto_front(joined(fronts, "front", any().population()));
  }
  return standing;
}

Search& Archipelago::island_or_copy(std::size_t number, const Archive& saved) {
  if (number % ranks_->size() == ranks_->rank()) return *own_[number / ranks_->size()];
  if (!copy_) copy_ = make_();
  copy_->load(unpack(saved, number));
  return *copy_;
}

void Archipelago::load(const Archive& checkpoint) {
  for (std::size_t k = 0; k < own_.size(); ++k) own_[k]->load(unpack(checkpoint, number_of(k)));
}

}  // namespace brood::experiment
