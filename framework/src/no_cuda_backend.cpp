#include <brood/error.hpp>

#include "backends.hpp"

namespace brood::detail {

int count_gpus() { throw InputError("this build has no CUDA support"); }

bool is_exclusive(int /*ordinal*/) { return false; }

std::unique_ptr<Backend> make_cuda_backend(int /*ordinal*/) {
  count_gpus();
  return nullptr;
}

}  // namespace brood::detail
