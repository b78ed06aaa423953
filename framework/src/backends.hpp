#pragma once

#include <memory>

#include <brood/detail/backend.hpp>

namespace brood::detail {

std::unique_ptr<Backend> make_cpu_backend();

/// Both throw InputError with the reason if there is no usable GPU.
int count_gpus();
std::unique_ptr<Backend> make_cuda_backend(int ordinal);

}  // namespace brood::detail
