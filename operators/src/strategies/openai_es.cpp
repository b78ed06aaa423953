// The evolution strategy of Salimans, Ho, Chen, Sidor and Sutskever (2017): mirrored draws, centred
// ranks, and Adam on the gradient that they estimate.
#include <algorithm>
#include <cmath>

#include "catalog.hpp"
#include "gaussian_search.hpp"

namespace brood::detail {
namespace es {

/// Adam's running means of one variable's gradient and of its square.
struct Momentum {
  double gradient;
  double square;
};

class OpenAiEs : public GaussianSearch {
 public:
  OpenAiEs() : GaussianSearch(0.05, true) {}

  void options(Options& options) override {
    GaussianSearch::options(options);
    options.add("learning-rate", learning_rate_, "Adam's step, as a part of a variable's range")
        .range(0, 1);
    options
        .add("decay", decay_,
             "what sigma and the learning rate are multiplied by in each generation")
        .range(0.5, 1);
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    GaussianSearch::setup(context, task, assembly);
    momentum_ = Buffer<Momentum>(context, variables());
  }

  /// Ties share their mean place, so a flat landscape gives no gradient.
  void weigh(Ranks ranks, std::span<double> weights) override {
    for_each(population().context(), weights.size(), [=] BROOD_HD(std::size_t place) {
      const auto [first, end] = ranks.ties(place);
      const auto count = static_cast<double>(weights.size());
      weights[place] = (0.5 - (first + end - 1.0) / 2 / (count - 1)) / count;
    });
  }

  void update(std::span<const Moments> moments, std::span<Normal> normals, Step step) override {
    constexpr double kBeta1 = 0.9;
    constexpr double kBeta2 = 0.999;
    const auto time = static_cast<double>(step.generation);
    const double shrunk = std::max(std::pow(decay_, time), 1e-12);
    const double rate = learning_rate_ * shrunk * std::sqrt(1 - std::pow(kBeta2, time)) /
                        (1 - std::pow(kBeta1, time));
    const double deviation = first_sigma() * shrunk;
    const std::span momentum = momentum_.span();
    for_each(population().context(), normals.size(), [=] BROOD_HD(std::size_t k) {
      const double gradient = moments[k].first;
      Momentum& own = momentum[k];
      own = {kBeta1 * own.gradient + (1 - kBeta1) * gradient,
             kBeta2 * own.square + (1 - kBeta2) * gradient * gradient};
      const double mean = normals[k].mean + rate * own.gradient / (std::sqrt(own.square) + 1e-8);
      normals[k] = {std::min(std::max(mean, 0.0), 1.0), deviation};
    });
  }

  void save(Archive& archive) const override {
    GaussianSearch::save(archive);
    archive.put("momentum", population().context(), momentum_.span());
  }
  void load(const Archive& archive) override {
    GaussianSearch::load(archive);
    archive.get("momentum", population().context(), momentum_.span());
  }

 private:
  double learning_rate_ = 0.01;
  double decay_ = 0.998;
  Buffer<Momentum> momentum_;
};

}  // namespace es

void register_openai_es(Registry& registry) {
  register_gaussian_search<es::OpenAiEs>(registry, "openai-es",
                                         "follows a gradient estimated from mirrored draws");
}

}  // namespace brood::detail
