#include "pretraining.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>
#include <thread>
#include <utility>

#include <brood/math.hpp>

namespace brood::detail {
namespace {

constexpr std::uint32_t kFolds = 4;
/// So many rows tell decays apart, so a long table needs fewer folds.
constexpr std::size_t kEnoughRows = 2000;

struct Calibration {
  float factor = 1;
  double log_loss = std::numeric_limits<double>::infinity();
};

/// As in Platt's scaling, each label leaves a little to the other classes, so that a few rows which
/// are all right do not make the model certain.
Calibration calibration_of(Rows<const float> logits, std::span<const std::uint32_t> classes) {
  const double doubt = 1 / static_cast<double>(logits.count + 2);
  Calibration best;
  for (int step = -24; step <= 12; ++step) {
    const double factor = math::exp(step / 12.0);
    double loss = 0;
    for (std::size_t row = 0; row < logits.count; ++row) {
      const double highest = std::ranges::max(logits[row]);
      double odds = 0;
      double mean = 0;
      for (const double logit : logits[row]) {
        odds += math::exp(factor * (logit - highest));
        mean += logit / static_cast<double>(logits.width);
      }
      loss += math::log(odds) -
              factor * ((1 - doubt) * logits[row][classes[row]] + doubt * mean - highest);
    }
    if (loss < best.log_loss) best = {static_cast<float>(factor), loss};
  }
  return best;
}

/// Each fold has a like share of each class.
struct Folds {
  Folds(std::span<const std::uint32_t> classes, Rng rng) : order(classes.size()) {
    std::iota(order.begin(), order.end(), 0);
    for (auto left = static_cast<std::uint32_t>(order.size()); left > 1; --left)
      std::swap(order[left - 1], order[rng.below(left)]);
    std::ranges::stable_sort(order, {}, [classes](std::uint32_t row) { return classes[row]; });
  }

  [[nodiscard]] std::vector<std::uint32_t> rows(std::size_t fold, bool inside) const {
    std::vector<std::uint32_t> some;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if ((i % kFolds == fold) == inside) some.push_back(order[i]);
    }
    return some;
  }

  std::vector<std::uint32_t> order;
};

/// The usual one is first.
std::vector<float> decays_to_try(const Networks& space, std::size_t rows,
                                 std::optional<float> given) {
  const auto decays = [](const Networks::Link& link) { return link.matrix.bits() > 1; };
  if (given || std::ranges::none_of(space.links(), decays)) return {given.value_or(0)};
  // As a Gaussian prior's, they fall with the rows.
  const float prior = 1 / static_cast<float>(rows);
  return {prior, 0.2F * prior, 4 * prior, 15 * prior};
}

}  // namespace

std::uint32_t usual_descent_steps(std::size_t rows) {
  constexpr std::size_t kEpochs = 60;
  return static_cast<std::uint32_t>(
      std::clamp<std::size_t>(kEpochs * rows / Descent::kBatch, 300, 3000));
}

Pretrained pretrained(Context& context, const Networks& space, ScaledExamples examples,
                      const PretrainingPlan& plan, const ShouldStop& stop) {
  constexpr std::size_t kMinRows = std::size_t{3} * kFolds;
  const Folds folds(examples.classes, plan.streams[0]);
  const std::vector<float> decays = decays_to_try(space, folds.order.size(), plan.decay);
  const auto fit = [&](float decay, Pretrained& found) {
    Descent descent(space, examples, decay, plan.streams[1]);
    if (descent.train(folds.order, plan.steps, stop) || found.genome.empty())
      found = {descent.genome(), descent.loss(), found.calibration};
  };
  // First, so that a short time limit still gets a network.
  Pretrained found;
  fit(decays.front(), found);
  if (folds.order.size() < kMinRows) return found;

  // Only this thread may ask whether to stop.
  std::atomic stopped = says_stop(stop);
  const ShouldStop shared = [&, asker = std::this_thread::get_id()] {
    if (std::this_thread::get_id() == asker && says_stop(stop)) stopped = true;
    return stopped.load();
  };
  const std::size_t used =
      std::min<std::size_t>(kFolds, ceil_div(kFolds * kEnoughRows, folds.order.size()));
  std::vector<std::vector<float>> logits(decays.size() * used);
  Engine::parallel_for(context, logits.size(), 1, [&](std::size_t i, std::size_t end) {
    for (; i < end; ++i) {
      Descent descent(space, examples, decays[i / used], plan.streams[2 + i % used]);
      if (descent.train(folds.rows(i % used, false), plan.steps, shared))
        logits[i] = descent.logits(folds.rows(i % used, true));
    }
  });
  if (stopped) return found;

  std::vector<std::uint32_t> classes;
  for (std::size_t fold = 0; fold < used; ++fold) {
    for (const std::uint32_t row : folds.rows(fold, true)) classes.push_back(examples.classes[row]);
  }
  std::vector<Calibration> calibrations;
  for (std::size_t k = 0; k < decays.size(); ++k) {
    std::vector<float> all;
    for (const std::vector<float>& part : std::span(logits).subspan(k * used, used))
      all.insert(all.end(), part.begin(), part.end());
    calibrations.push_back(calibration_of(rows(std::span(all), space.outputs()), classes));
  }
  const auto best =
      std::ranges::min_element(calibrations, {}, &Calibration::log_loss) - calibrations.begin();
  if (best > 0) fit(decays[best], found);
  found.calibration = calibrations[found.loss.decay == decays[best] ? best : 0].factor;
  return found;
}

}  // namespace brood::detail
