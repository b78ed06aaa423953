// The evaluator of circuits alone. brood/_evaluators.py has checked the arrays' shapes.
#include <fmt/format.h>

#include <brood/evaluators/circuit.hpp>

#include "bindings.hpp"
#include "boolean_cases.hpp"

namespace brood::python {
namespace {

class CircuitScorer {
 public:
  using Genomes = nb::ndarray<const Circuits::Gene, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

  CircuitScorer(HostPointer host, const AnyArray& inputs, const AnyArray& targets,
                std::uint32_t max_gates)
      : host_(std::move(host)), space_{width_of(inputs), width_of(targets), max_gates, true} {
    host_->work([&] {
      evaluator_ = std::make_unique<CircuitEvaluator>(host_->context(), space_);
      cases_ = DeviceCases(host_->context(), inputs, targets);
    });
  }

  /// Each circuit's errors, or its depth.
  nb::object score(const Genomes& genomes, bool depth, bool in_place) {
    const std::size_t count = genomes.shape(0);
    Buffer<std::uint32_t> scores = host_->work([&] {
      // A copy, which no other thread can change after the check.
      const std::vector<Circuits::Gene> genes(genomes.data(), genomes.data() + genomes.size());
      for (std::size_t i = 0; i < count; ++i) {
        try {
          space_.check(rows(std::span(genes), genomes.shape(1))[i]);
        } catch (const InputError& error) {
          throw InputError(fmt::format("circuit {}: {}", i, error.what()));
        }
      }
      Buffer<std::uint32_t> errors(host_->context(), count);
      Buffer<std::uint32_t> depths(host_->context(), depth ? count : 0);
      evaluator_->evaluate(genes, cases_.view(), {errors.span()}, depths.span());
      host_->context().synchronize();
      return std::move(depth ? depths : errors);
    });
    return to_python(host_, std::move(scores), {count}, in_place);
  }

 private:
  HostPointer host_;
  Circuits space_;
  DeviceCases cases_;
  std::unique_ptr<CircuitEvaluator> evaluator_;
};

}  // namespace

void bind_circuit_evaluator(nb::module_& module) {
  nb::class_<CircuitScorer>(module, "CircuitEvaluator")
      .def(nb::init<HostPointer, const AnyArray&, const AnyArray&, std::uint32_t>())
      .def("score", &CircuitScorer::score);
}

}  // namespace brood::python
