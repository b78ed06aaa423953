#include "front.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "description_length.hpp"
#include "digits.hpp"

namespace brood::detail {
namespace {

/// Its nodes, and a third for each digit or long run of zeros: 2*t + 5 is shorter
/// than 2.0000000029411764*t.
int written_length(const Formula& formula) {
  auto thirds = static_cast<int>(3 * formula.size());
  for (const double constant : formula.constants())
    thirds += digits_of(constant) + std::abs(decade_of(constant)) / 8;
  return thirds;
}

}  // namespace

std::vector<Form> Front::forms() const {
  std::vector<Form> all;
  for (const auto& [size, form] : best_) {
    if (exact_ && size >= exact_->formula.size()) break;
    if (all.empty() || counted(form) < counted(all.back())) all.push_back(form);
  }
  if (exact_) all.push_back(*exact_);
  return all;
}

std::vector<Form> Front::measured() {
  std::vector<Form*> due;
  for (const Form& form : forms()) {
    if (!form.nats && !form.is_exact()) due.push_back(&best_.at(form.formula.size()));
  }
  Engine::parallel_for(*context_, due.size(), 1, [&](std::size_t i, std::size_t end) {
    for (; i < end; ++i) due[i]->nats = description_length(*due[i], samples_, *rules_);
  });
  return forms();
}

std::vector<Form> Front::take(const Samples& next) {
  std::vector<Form> all = forms();
  samples_ = next;
  best_.clear();
  exact_.reset();
  return all;
}

std::size_t Front::choice(const std::vector<Form>& forms, std::optional<std::size_t> linear) const {
  const auto first = [&forms](auto is_wanted) -> std::size_t {
    return std::ranges::find_if(forms, is_wanted) - forms.begin();
  };
  const std::size_t tolerable =
      first([&](const Form& form) { return form.loss < rules_->tolerated_loss(); });
  if (const std::size_t k = std::min(tolerable, first(&Form::is_exact)); k < forms.size()) return k;
  const std::size_t law = first([&](const Form& form) {
    return rules_->scoring.loss != RealLoss::logistic &&
           rules_->squared(form.loss) <= rules_->rounding->most_error() &&
           !may_memorize(form.formula, samples_) &&
           rules_->rounding->explains(form.formula, samples_);
  });
  if (law < forms.size()) return law;
  if (linear) return plainest_good(forms, *linear);
  return std::ranges::min_element(forms, {}, &Form::nats) - forms.begin();
}

std::size_t Front::plainest_good(const std::vector<Form>& forms, std::size_t linear) const {
  constexpr double kStandardErrors = 2;
  // No search chose the linear model's shape, so its nats leave that out. Yet a rival that has
  // terms in its place must not pay for them in full, or a short table could never afford a law.
  constexpr double kRefund = 0.5;
  const auto price = [&](std::size_t k) { return formula_nats(forms[k], samples_, *rules_); };
  const auto nats = [&](std::size_t k) {
    const double refund = k == linear ? 0 : kRefund * std::min(price(k), price(linear));
    return forms[k].nats.value_or(0) - refund;
  };
  const auto beats = [&](std::size_t a, std::size_t b) {
    const double doubt =
        doubt_between(forms[a].formula, forms[b].formula, samples_, rules_->scoring.loss);
    return nats(a) + kStandardErrors * doubt < nats(b);
  };
  std::vector<std::size_t> good(forms.size());
  std::iota(good.begin(), good.end(), 0);
  std::erase_if(good, [&](std::size_t k) { return !beats(k, linear); });
  if (good.empty()) return linear;
  const std::size_t best = std::ranges::min(good, {}, nats);
  return *std::ranges::find_if(good, [&](std::size_t k) { return !beats(best, k); });
}

double Front::counted(const Form& form) const {
  const double factor = form.bounded ? 1 : 1 + rules_->pole_penalty;
  return std::max(factor * form.loss, rules_->tolerated_loss());
}

/// Decides between formulas of one size. Round constants are worth what they may have cost.
double Front::rough_nats(const Form& form) const {
  constexpr double kRoundNats = 5;
  return target_nats(counted(form), samples_, rules_->scoring.loss) +
         formula_nats(form, samples_, *rules_) - (form.is_round ? kRoundNats : 0);
}

void Front::enter(Form form) {
  const auto plainness = [](const Form& own) {
    return std::tuple(written_length(own.formula), own.formula.constants().size());
  };
  if (form.is_exact()) {
    if (!exact_ || std::tuple(exact_->exactness, plainness(form)) <
                       std::tuple(form.exactness, plainness(*exact_)))
      exact_ = std::move(form);
    return;
  }
  const auto [held, fresh] = best_.try_emplace(form.formula.size(), form);
  if (!fresh && std::tuple(rough_nats(form), plainness(form)) <
                    std::tuple(rough_nats(held->second), plainness(held->second)))
    held->second = std::move(form);
}

}  // namespace brood::detail
