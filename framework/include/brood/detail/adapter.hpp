#pragma once

#include <span>
#include <utility>

#include <brood/launch.hpp>
#include <brood/options.hpp>

namespace brood::detail {

/// A genome as users' functions see it: its genes, unless the space has a better view of them.
template <class Genomes, class Gene>
BROOD_HD auto view_of(const Genomes& space, std::span<Gene> genome) {
  if constexpr (requires { space.view(genome); }) {
    return space.view(genome);
  } else {
    return genome;
  }
}

template <class Genomes>
using ViewOf = decltype(view_of(std::declval<Genomes>(), std::span<typename Genomes::Gene>()));
template <class Genomes>
using ConstViewOf =
    decltype(view_of(std::declval<Genomes>(), std::span<const typename Genomes::Gene>()));

inline namespace BROOD_COMPILER_NAMESPACE {

/// A component made of a plain struct, whose functions may not be virtual if kernels are to call
/// them.
template <class Base, class Plain>
class Adapter : public Base {
 public:
  static constexpr bool kCpuOnly = !kHasKernels;

  Adapter() : plain_{} {}
  explicit Adapter(Plain plain) : plain_(std::move(plain)) {}

  void options(Options& options) override {
    if constexpr (requires { plain_.options(options); }) plain_.options(options);
  }

 protected:
  Plain plain_;
};

}  // namespace BROOD_COMPILER_NAMESPACE
}  // namespace brood::detail
