#include "sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

struct Hyperparameter {
  const char* name;
  const char* help;
  /// What a sweep may reach: a logarithmic scale has no 0.
  float least;
  float most;
  const char* usual_range;
};

constexpr std::array<Hyperparameter, Sweep::kGenes> kTunables{{
    {"learning-rate", "the step size: Adam's, or in fixed point SGD's", 1e-9F, 1, "0.0001:0.003"},
    {"gamma", "the discount", 0, 0.999999F, "0.95:0.999"},
    {"epsilon-end", "the chance of a random action in the end", 1e-9F, 1, "0.01:0.2"},
    {"target-every", "updates between copies to the target network", 1, 1e7F, "50:1000"},
    {"n-step", "steps that a return looks ahead", 1, 1000, "1:8"},
    {"value-integer", "in fixed point, a value's bits before the point, with its sign", 2, 17,
     "6:8"},
    {"value-fraction", "a value's bits after the point", 1, 16, "3:8"},
    {"weight-integer", "a weight's bits before the point, with its sign", 1, 17, "3:5"},
    {"weight-fraction", "a weight's bits after the point", 1, 17, "3:12"},
}};
constexpr const char* kSgdRates = "0.001:0.0625";

std::array<float, Sweep::kGenes> listed(const Hyperparameters& values) {
  return {values.learning_rate,
          values.gamma,
          values.epsilon_end,
          static_cast<float>(values.target_every),
          static_cast<float>(values.n_step),
          static_cast<float>(values.value.integer),
          static_cast<float>(values.value.fraction),
          static_cast<float>(values.weight.integer),
          static_cast<float>(values.weight.fraction)};
}

/// Reads "NAME" or "NAME=LOW:HIGH", and spells the range out.
void add_range(std::string& item, const std::vector<std::string>& names, Sweep& sweep) {
  const std::string name(trim(std::string_view(item).substr(0, item.find('='))));
  const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) {
    throw InputError(fmt::format("--sweep takes {}, not {}", alternatives(names), quote(name)));
  }
  const Hyperparameter& tunable = kTunables.at(index);
  const bool is_sgd_rate = index == 0 && names.size() > Sweep::kFloatGenes;
  if (item.find('=') == std::string::npos)
    item = fmt::format("{}={}", name, is_sgd_rate ? kSgdRates : tunable.usual_range);
  const auto ends = split(std::string_view(item).substr(item.find('=') + 1), ":");
  const auto end = [&ends](std::size_t i) {
    return ends.size() == 2 ? parse_number<float>(ends[i]).value_or(-1) : -1;
  };
  const bool in_order = tunable.least <= end(0) && end(0) <= end(1) && end(1) <= tunable.most;
  if (!in_order) {
    throw InputError(
        fmt::format("--sweep takes {}=LOW:HIGH, in that order and from {} to {}, not {}", name,
                    tunable.least, tunable.most, quote(item)));
  }
  sweep.low.at(index) = end(0);
  sweep.high.at(index) = end(1);
}

}  // namespace

void SweepOptions::options(Options& options) {
  const auto add = [&options](std::size_t i, auto& value, double least, double most) {
    options.add(kTunables.at(i).name, value, kTunables.at(i).help).range(least, most);
  };
  add(0, fixed_.learning_rate, 0, 1);
  add(1, fixed_.gamma, 0, 1);
  add(2, fixed_.epsilon_end, 0, 1);
  add(3, fixed_.target_every, 1, kTunables[3].most);
  add(4, fixed_.n_step, 1, kTunables[4].most);
  std::size_t next = Sweep::kFloatGenes;
  for (int* bits : {&fixed_.value.integer, &fixed_.value.fraction, &fixed_.weight.integer,
                    &fixed_.weight.fraction}) {
    add(next, *bits, kTunables.at(next).least, kTunables.at(next).most);
    ++next;
  }
  options.add("sweep", items_,
              "which of those nine differ between learners, as NAME or NAME=LOW:HIGH");
}

Sweep SweepOptions::resolve(const Settings& settings, bool by_default, bool fixed_point) {
  genes_ = fixed_point ? Sweep::kGenes : Sweep::kFloatGenes;
  if (by_default && !settings.contains("sweep")) {
    const std::vector<std::string> all = names();
    std::ranges::copy_if(std::span(all).first(Sweep::kFloatGenes), std::back_inserter(items_),
                         [&](const std::string& name) { return !settings.contains(name); });
  }
  Sweep sweep{listed(fixed_), listed(fixed_)};
  for (std::size_t i = genes_; i < Sweep::kGenes; ++i) {
    if (sweep.low.at(i) != listed(SweepOptions().fixed_).at(i))
      throw InputError(fmt::format("--{} needs --arithmetic fixed or rtl", kTunables.at(i).name));
  }
  for (std::string& item : items_) add_range(item, names(), sweep);
  return sweep;
}

std::vector<std::string> SweepOptions::names() const {
  std::vector<std::string> all(genes_);
  std::ranges::transform(std::span(kTunables).first(genes_), all.begin(), &Hyperparameter::name);
  return all;
}

std::vector<std::string> SweepOptions::texts(const Hyperparameters& values) const {
  std::vector<std::string> all;
  for (const float value : listed(values)) all.push_back(fmt::format("{}", value));
  all.resize(genes_);
  return all;
}

}  // namespace brood::detail
