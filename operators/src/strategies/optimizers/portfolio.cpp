#include "portfolio.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <brood/math.hpp>

#include "line_search.hpp"
#include "shade.hpp"
#include "surrogate_cma.hpp"

namespace brood::detail {

Portfolio::Portfolio(const Domain& domain, const Settings& settings)
    : domain_(&domain), settings_(settings), large_(settings.population) {}

void Portfolio::start_from(std::span<const Trial> trials) {
  starts_.assign(trials.begin(), trials.end());
  best_ = starts_.front();
}

std::optional<std::uint64_t> Portfolio::left() const {
  return spent() < settings_.budget ? std::optional(settings_.budget - spent()) : std::nullopt;
}

std::size_t Portfolio::largest_population() const {
  constexpr std::size_t kMaxGrowth = 512;
  return std::max(settings_.population, kMaxGrowth * default_cma_population(domain_->size()));
}

Portfolio::Stage Portfolio::restart(Rng& rng) {
  const std::size_t size = domain_->size();
  std::uint8_t regime = kRegimes;
  for (const std::uint8_t other : {kLarge, kSmall, kShade}) {
    const auto used = [this](std::size_t k) {
      return static_cast<double>(spent_.at(k) + 1) / settings_.shares.at(k);
    };
    if (settings_.shares.at(other) > 0 && (regime == kRegimes || used(other) < used(regime)))
      regime = other;
  }
  if (regime == kShade && left().value_or(~0ULL) < 200 * size) regime = kLarge;
  if (regime == kShade) {
    shade_run_ = std::clamp<std::uint64_t>(3 * shade_run_, 800 * size, 100'000 * size);
    // The rest of the budget is for polishing.
    const std::uint64_t budget =
        std::max<std::uint64_t>(std::min(shade_run_, left().value_or(~0ULL) / 5 * 4), 1);
    return {
        Stage::kDifferential, kShade,
        std::max(std::clamp<std::uint64_t>(budget / 60, 8, 18 * size + 8), settings_.least_batch),
        0, budget};
  }
  if (regime == kLarge) {
    const std::uint64_t growth =
        large_ == settings_.population && settings_.returns_to_best ? 4 : 2;
    if (settings_.doubles) large_ = std::min<std::uint64_t>(growth * large_, largest_population());
    // A run that the budget cuts short finds nothing.
    const std::uint64_t fitting = left().value_or(~0ULL) / (80 + 8 * size);
    return {Stage::kCma, kLarge, std::clamp<std::uint64_t>(fitting, settings_.population, large_),
            settings_.sigma};
  }
  const double lot = rng.uniform();
  const auto least = static_cast<double>(settings_.population);
  const double growth = math::log(std::max(static_cast<double>(large_) / least / 2, 1.0));
  const Stage small{Stage::kCma, kSmall,
                    static_cast<std::uint64_t>(least * math::exp(growth * lot * lot)),
                    settings_.sigma * math::exp(-math::log(100.0) * rng.uniform()), large_run_ / 2};
  return neighbour(rng).value_or(small);
}

std::optional<Portfolio::Stage> Portfolio::neighbour(Rng& rng) const {
  constexpr double kNeighbourSigma = 0.02;
  std::vector<std::size_t> whole;
  for (std::size_t i = 0; i < domain_->size(); ++i) {
    if (domain_->levels[i] > 0) whole.push_back(i);
  }
  if (!settings_.returns_to_best || whole.empty() || !best_) return std::nullopt;
  const std::size_t i = whole[moves_ % whole.size()];
  const double step = (moves_ / whole.size() % 2 == 0 ? -1 : 1) / domain_->levels[i];
  const double level =
      domain_->snapped(i, domain_->categorical[i] ? rng.uniform() : best_->x[i] + step);
  return Stage{Stage::kCma, kSmall, settings_.population, kNeighbourSigma, 0, 0, i, level};
}

void Portfolio::begin_stage(Rng& rng) {
  constexpr double kPolishingSigma = 0.01;
  const std::uint8_t last = stage_.method;
  std::vector<Trial> from = starts_;
  if (last == Stage::kNone && settings_.opens_with_line_search) {
    stage_ = {.method = Stage::kLineSearch,
              .budget = left().value_or(2000 * domain_->size()) / 10 * 9};
  } else if (last == Stage::kNone || last == Stage::kLineSearch) {
    // Where small runs try neighbours, one is due next.
    const bool neighbours = settings_.returns_to_best && !domain_->is_continuous();
    stage_ = {Stage::kCma, neighbours ? kLarge : kSmall, settings_.population, settings_.sigma};
  } else if (last == Stage::kDifferential && leads_ && best_) {
    stage_ = {Stage::kCma, kShade, settings_.population, kPolishingSigma};
    from = {*best_};
  } else {
    // A move that has paid is tried again.
    if (stage_.held != Stage::kNoneHeld && !leads_) ++moves_;
    stage_ = restart(rng);
    from.clear();
    const bool returns = stage_.regime == kLarge || stage_.held != Stage::kNoneHeld;
    if (settings_.returns_to_best && returns && best_) from = {*best_};
  }
  if (stage_.method == Stage::kCma) {
    if (spent() < settings_.surrogate) stage_.method = Stage::kSurrogateCma;
    // The first run starts nearer to the middle, from where no optimum is far.
    const double share = spent() == opening_ ? 0.5 : 0.8;
    if (from.empty()) from.push_back({domain_->random_point(rng, share)});
  }
  leads_ = false;
  make_optimizer();
  if (!from.empty()) optimizer_->start_from(from);
}

void Portfolio::make_optimizer() {
  const CmaRun::Settings cma{stage_.population, stage_.sigma, settings_.diagonal,
                             best_ && best_->violation == 0 ? best_->cost : HUGE_VAL};
  if (stage_.method == Stage::kLineSearch) {
    optimizer_ = std::make_unique<LineSearch>(*domain_, stage_.budget);
  } else if (stage_.method == Stage::kDifferential) {
    optimizer_ = std::make_unique<Shade>(
        *domain_, Shade::Settings{stage_.population, settings_.least_batch, stage_.budget});
  } else if (stage_.method == Stage::kSurrogateCma) {
    optimizer_ = std::make_unique<SurrogateCma>(*domain_, cma, settings_.surrogate - spent());
  } else {
    optimizer_ = std::make_unique<CmaRun>(*domain_, cma);
  }
}

std::vector<Vector> Portfolio::ask(Rng& rng) {
  const bool overdue = stage_.budget > 0 && stage_.spent >= stage_.budget && !leads_;
  if (!optimizer_ || ((optimizer_->converged() || overdue) && !converged())) begin_stage(rng);
  std::vector<Vector> points = optimizer_->ask(rng);
  for (Vector& x : points) {
    if (stage_.held < x.size()) x[stage_.held] = stage_.level;
  }
  return points;
}

void Portfolio::tell(std::span<const Trial> trials, Rng& rng) {
  Serializer::require(optimizer_ != nullptr);
  optimizer_->tell(trials, rng);
  stage_.spent += trials.size();
  (stage_.method == Stage::kLineSearch ? opening_ : spent_.at(stage_.regime)) += trials.size();
  if (stage_.regime == kLarge) large_run_ = stage_.spent;
  for (const Trial& trial : trials) {
    if (best_ && !trial.beats(*best_)) continue;
    best_ = trial;
    leads_ = true;
  }
}

bool Portfolio::converged() const {
  return std::ranges::max(settings_.shares) == 0 && stage_.method > Stage::kLineSearch &&
         optimizer_->converged();
}

void Portfolio::serialize(const Serializer& state) {
  state("method", stage_.method);
  state("regime", stage_.regime);
  state("population", stage_.population);
  state("sigma", stage_.sigma);
  state("budget", stage_.budget);
  state("spent", stage_.spent);
  state("held", stage_.held);
  state("level", stage_.level);
  state("moves", moves_);
  detail::serialize(state, "starts", *domain_, starts_);
  detail::serialize(state, "best", *domain_, best_);
  state("leads", leads_);
  state("opening", opening_);
  for (std::size_t k = 0; k < kRegimes; ++k) state("spent." + std::to_string(k), spent_.at(k));
  state("large", large_);
  state("large_run", large_run_);
  state("shade_run", shade_run_);
  if (state.loading()) optimizer_.reset();
  if (stage_.method == Stage::kNone) return;
  if (state.loading()) {
    const std::size_t most = largest_population() + 18 * domain_->size() + settings_.least_batch;
    Serializer::require(stage_.regime < kRegimes && large_ >= settings_.population &&
                        large_ <= most && stage_.population <= most &&
                        (stage_.population >= (stage_.method == Stage::kDifferential ? 4U : 2U) ||
                         stage_.method == Stage::kLineSearch));
    make_optimizer();
  }
  optimizer_->serialize(state.within("stage"));
}

}  // namespace brood::detail
