#include "population_setup.hpp"

#include <string>

namespace brood::detail {

void require_room(const Context& context, const Task& task, const Layout& layout,
                  std::size_t population, double individuals) {
  if (task.scores_cohorts && layout.cohort == 0) {
    throw InputError("a sample for each tournament needs --selection tournament and --strategy ga");
  }
  context.require_memory(individuals * static_cast<double>(layout.bytes_per_individual()),
                         "a population of " + std::to_string(population));
}

}  // namespace brood::detail
