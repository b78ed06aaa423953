// CMA-ES with a diagonal covariance matrix (Ros and Hansen, 2008), in Hansen's notation. The step
// size and the variances are kept as their product, each variable's deviation.
#include <algorithm>
#include <cmath>
#include <vector>

#include <brood/math.hpp>

#include "catalog.hpp"
#include "gaussian_search.hpp"

namespace brood::detail {
namespace cma {

/// One variable's evolution paths, both in its present standard deviations.
struct Paths {
  double sigma;
  double covariance;
};

struct Rates {
  double mu_eff;
  double c_sigma;
  double d_sigma;
  double c_c;
  double c_1;
  double c_mu;
  /// The expected length of a standard normal vector.
  double chi;
};

Rates rates_for(double n, double mu_eff) {
  const double c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
  const double diagonal_gain = (n + 2) / 3;
  const double c_1 = std::min(1.0, diagonal_gain * 2 / ((n + 1.3) * (n + 1.3) + mu_eff));
  const double c_mu = diagonal_gain * 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) * (n + 2) + mu_eff);
  return {.mu_eff = mu_eff,
          .c_sigma = c_sigma,
          .d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma,
          .c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n),
          .c_1 = c_1,
          .c_mu = std::min(1 - c_1, c_mu),
          .chi = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))};
}

class SeparableCma : public GaussianSearch {
 public:
  SeparableCma() : GaussianSearch(0.3, false) {}

  /// It is registered after those that suit fewer variables.
  [[nodiscard]] std::optional<Recommendation> recommend(const Task& task,
                                                        const Limits& /*limits*/) const override {
    if (task.space.name() != Reals::kName || !task.state.empty()) return std::nullopt;
    return Recommendation{std::to_string(task.space.as<Reals>().size) + " variables"};
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    GaussianSearch::setup(context, task, assembly);
    std::vector<double> weights(population().size());
    const std::size_t mu = weights.size() / 2;
    double sum = 0;
    double squares = 0;
    for (std::size_t i = 0; i < mu; ++i) {
      weights[i] = std::log((static_cast<double>(mu) + 0.5) / static_cast<double>(i + 1));
      sum += weights[i];
      squares += weights[i] * weights[i];
    }
    for (double& weight : weights) weight /= sum;

    rates_ = rates_for(static_cast<double>(variables()), sum * sum / squares);
    weights_ = Buffer<double>(context, weights);
    paths_ = Buffer<Paths>(context, variables());
    length_ = Buffer<double>(context, 1);
  }

  void weigh(Ranks /*ranks*/, std::span<double> weights) override {
    Engine::backend(population().context())
        .copy(weights.data(), weights_.span().data(), weights.size_bytes());
  }

  void update(std::span<const Moments> moments, std::span<Normal> normals, Step step) override {
    Context& context = population().context();
    const Rates r = rates_;
    const std::span paths = paths_.span();
    double* const length = length_.span().data();
    for_each(context, 1, [=] BROOD_HD(std::size_t /*only*/) {
      const double gain = std::sqrt(r.c_sigma * (2 - r.c_sigma) * r.mu_eff);
      double squares = 0;
      for (std::size_t k = 0; k < paths.size(); ++k) {
        const double path = (1 - r.c_sigma) * paths[k].sigma + gain * moments[k].first;
        paths[k].sigma = path;
        squares += path * path;
      }
      *length = std::sqrt(squares);
    });

    const double warmed = 1 - std::pow(1 - r.c_sigma, 2.0 * static_cast<double>(step.generation));
    const double too_long =
        (1.4 + 2 / (static_cast<double>(paths.size()) + 1)) * r.chi * std::sqrt(warmed);
    for_each(context, paths.size(), [=] BROOD_HD(std::size_t k) {
      const double inflow = r.c_c * (2 - r.c_c);
      const bool stalled = *length >= too_long;
      const double path = (1 - r.c_c) * paths[k].covariance +
                          (stalled ? 0 : std::sqrt(inflow * r.mu_eff) * moments[k].first);
      const double variance = 1 - r.c_1 - r.c_mu + r.c_1 * (path * path + (stalled ? inflow : 0)) +
                              r.c_mu * moments[k].second;
      const double reshaped = std::sqrt(std::max(variance, 1e-6));
      const double resized = math::exp(
          static_cast<float>(std::min(r.c_sigma / r.d_sigma * (*length / r.chi - 1), 1.0)));
      paths[k].covariance = path / reshaped;
      const double mean = normals[k].mean + normals[k].deviation * moments[k].first;
      normals[k] = {std::min(std::max(mean, 0.0), 1.0),
                    std::min(std::max(normals[k].deviation * reshaped * resized, 1e-16), 1.0)};
    });
  }

  void save(Archive& archive) const override {
    GaussianSearch::save(archive);
    archive.put("paths", population().context(), paths_.span());
  }
  void load(const Archive& archive) override {
    GaussianSearch::load(archive);
    archive.get("paths", population().context(), paths_.span());
  }

 private:
  Rates rates_{};
  Buffer<double> weights_;
  Buffer<Paths> paths_;
  Buffer<double> length_;
};

}  // namespace cma

void register_separable_cma(Registry& registry) {
  register_gaussian_search<cma::SeparableCma>(registry, "sep-cma-es",
                                              "CMA-ES with a diagonal covariance matrix");
}

}  // namespace brood::detail
