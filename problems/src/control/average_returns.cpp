#include <brood/detail/problem_adapter.hpp>
#include <brood/launch.hpp>

#include "policy_evaluation.hpp"

namespace brood::detail {

void average_returns(Context& context, Rows<const double> returns, Rows<double> fitness) {
  for_each(context, returns.count, [=] BROOD_HD(std::size_t i) {
    double sum = 0;
    for (const double value : returns[i]) sum += value;
    store_score(as_array(sum / static_cast<double>(returns.width)), fitness[i]);
  });
}

}  // namespace brood::detail
