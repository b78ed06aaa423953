#include "covariance.hpp"

namespace brood::detail {

std::unique_ptr<Covariance> gpu_covariance(Context& /*context*/, std::size_t /*size*/) {
  throw Error("this build has no CUDA");
}

}  // namespace brood::detail
