#pragma once

#include <utility>
#include <vector>

#include <brood/population.hpp>

#include "arrays.hpp"

namespace brood::python {

/// Individuals of floats or doubles, copied to the host.
class Points {
 public:
  Points() = default;
  explicit Points(const Population& individuals)
      : count_(individuals.size()),
        fitness_(download(individuals.context(), individuals.fitness().flat())) {
    if (individuals.layout().space.has_genes_of<double>()) {
      genes_ = download(individuals.context(), individuals.genomes<double>().flat());
    } else {
      const std::vector<float> floats =
          download(individuals.context(), individuals.genomes<float>().flat());
      genes_.assign(floats.begin(), floats.end());
    }
  }

  /// None if there are none, or else their genes and their fitness, a row for each.
  nb::object to_python() && {
    if (count_ == 0) return nb::none();
    const Shape genes{count_, genes_.size() / count_};
    const Shape fitness{count_, fitness_.size() / count_};
    return nb::make_tuple(to_numpy(std::move(genes_), genes),
                          to_numpy(std::move(fitness_), fitness));
  }

 private:
  std::size_t count_ = 0;
  std::vector<double> fitness_;
  std::vector<double> genes_;
};

}  // namespace brood::python
