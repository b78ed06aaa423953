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
    {"learning-rate", "Adam's step size", 1e-9F, 1, "0.0001:0.003"},
    {"gamma", "the discount", 0, 0.999999F, "0.95:0.999"},
    {"epsilon-end", "the chance of a random action in the end", 1e-9F, 1, "0.01:0.2"},
    {"target-every", "updates between copies to the target network", 1, 1e7F, "50:1000"},
    {"n-step", "steps that a return looks ahead", 1, 1000, "1:8"},
}};

std::array<float, Sweep::kGenes> listed(const Hyperparameters& values) {
  return {values.learning_rate, values.gamma, values.epsilon_end,
          static_cast<float>(values.target_every), static_cast<float>(values.n_step)};
}

/// Reads "NAME" or "NAME=LOW:HIGH", and spells the range out.
void add_range(std::string& item, Sweep& sweep) {
  const std::string name(trim(std::string_view(item).substr(0, item.find('='))));
  const std::vector<std::string> names = SweepOptions::names();
  const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) {
    throw InputError(fmt::format("--sweep takes {}, not {}", alternatives(names), quote(name)));
  }
  const Hyperparameter& tunable = kTunables.at(index);
  if (item.find('=') == std::string::npos) item = fmt::format("{}={}", name, tunable.usual_range);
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
  options.add("sweep", items_,
              "which of those five differ between learners, as NAME or NAME=LOW:HIGH");
}

Sweep SweepOptions::resolve(const Settings& settings, bool by_default) {
  if (by_default && !settings.contains("sweep")) {
    std::ranges::copy_if(names(), std::back_inserter(items_),
                         [&](const std::string& name) { return !settings.contains(name); });
  }
  Sweep sweep{listed(fixed_), listed(fixed_)};
  for (std::string& item : items_) add_range(item, sweep);
  return sweep;
}

std::vector<std::string> SweepOptions::names() {
  std::vector<std::string> all(kTunables.size());
  std::ranges::transform(kTunables, all.begin(), &Hyperparameter::name);
  return all;
}

std::vector<std::string> SweepOptions::texts(const Hyperparameters& values) {
  std::vector<std::string> all;
  for (const float value : listed(values)) all.push_back(fmt::format("{}", value));
  return all;
}

}  // namespace brood::detail
