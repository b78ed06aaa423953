#pragma once

#include <memory>

#include <brood/detail/backend.hpp>
#include <brood/internal/gpus.hpp>

namespace brood::detail {

std::unique_ptr<Backend> make_cpu_backend();

/// Throws InputError with the reason if there is no usable GPU.
std::unique_ptr<Backend> make_cuda_backend(int ordinal);

}  // namespace brood::detail
