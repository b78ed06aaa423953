// The two ways to run work on a context's device. A body is a BROOD_HD function object that holds
// values and views of device memory. On a GPU the call returns before the work is done.
#pragma once

#include <cstddef>

#include <brood/context.hpp>
#include <brood/error.hpp>
#include <brood/team.hpp>

// What nvcc makes of these templates differs from what a host compiler does, so they link apart.
#ifdef __CUDACC__
#include <brood/detail/cuda.cuh>
#define BROOD_COMPILER_NAMESPACE with_cuda
#else
#define BROOD_COMPILER_NAMESPACE without_cuda
#endif

namespace brood {
namespace detail {

#ifdef __CUDACC__
constexpr bool kHasKernels = true;
#else
constexpr bool kHasKernels = false;

template <bool kTeams, class Body>
void launch_on_gpu(Context& /*context*/, std::size_t /*count*/, const Body& /*body*/) {
  throw InputError("this code was built without CUDA, so it runs on the CPU only");
}
#endif

}  // namespace detail

inline namespace BROOD_COMPILER_NAMESPACE {

/// Calls `body(i)` for each i below `count`, in any order.
template <class Body>
void for_each(Context& context, std::size_t count, const Body& body) {
  constexpr std::size_t kGrain = 32;
  if (context.on_gpu()) return detail::launch_on_gpu<false>(context, count, body);
  detail::Engine::parallel_for(context, count, kGrain, [&body](std::size_t i, std::size_t end) {
    for (; i < end; ++i) body(i);
  });
}

/// Calls `body(team, i)` for each i below `count`, in any order. A CPU's thread is worth waking for
/// `grain` calls.
template <class Body>
void for_each_team(Context& context, std::size_t count, const Body& body, std::size_t grain = 8) {
  if (context.on_gpu()) return detail::launch_on_gpu<true>(context, count, body);
  detail::Engine::parallel_for(context, count, grain, [&body](std::size_t i, std::size_t end) {
    for (; i < end; ++i) body(Team{}, i);
  });
}

}  // namespace BROOD_COMPILER_NAMESPACE
}  // namespace brood
