// The evaluators of programs and networks alone. brood/_evaluators.py has checked the arrays'
// shapes.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include <brood/evaluators/boolean_text.hpp>
#include <brood/evaluators/neural.hpp>
#include <brood/evaluators/real_text.hpp>

#include "arrays.hpp"
#include "bindings.hpp"
#include "boolean_cases.hpp"

namespace brood::python {
namespace {

using Texts = std::vector<std::string>;
using Genomes = nb::ndarray<const std::uint16_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// What both kinds of programs share: texts, and genomes that are checked before they run.
class ProgramEvaluator {
 public:
  ProgramEvaluator(HostPointer host, const Programs& space, Texts names)
      : host_(std::move(host)), space_(space), names_(std::move(names)) {
    space_.check();
  }
  ProgramEvaluator(const ProgramEvaluator&) = delete;
  ProgramEvaluator& operator=(const ProgramEvaluator&) = delete;
  virtual ~ProgramEvaluator() = default;

  [[nodiscard]] std::size_t genes() const { return space_.genes(); }

  nb::object encode(const Texts& texts) {
    std::vector<Node> nodes(texts.size() * genes());
    host_->work([&] {
      for_each_program(nodes, [&](std::size_t i, std::span<Node> genome) {
        std::ranges::copy(parse(texts[i]), genome.begin());
      });
    });
    return to_array(nodes);
  }
  Texts decode(const Genomes& genomes) {
    Texts texts(genomes.shape(0));
    host_->work([&] {
      std::vector<Node> nodes = checked(genomes);
      for_each_program(nodes,
                       [&](std::size_t i, std::span<Node> genome) { texts[i] = format(genome); });
    });
    return texts;
  }

 protected:
  [[nodiscard]] virtual std::vector<Node> parse(const std::string& text) const = 0;
  [[nodiscard]] virtual std::string format(std::span<const Node> genome) const = 0;

  /// A copy, which no other thread can change after the check.
  std::vector<Node> checked(const Genomes& genomes) {
    detail::require(genomes.shape(1) == genes(), "a genome has the wrong size");
    std::vector<Node> nodes(genomes.size());
    std::ranges::transform(std::span(genomes.data(), genomes.size()), nodes.begin(),
                           [](std::uint16_t gene) { return std::bit_cast<Node>(gene); });
    for_each_program(nodes, [&](std::size_t, std::span<Node> genome) { space_.check(genome); });
    return nodes;
  }

  [[nodiscard]] nb::object to_array(std::span<const Node> nodes) const {
    std::vector<std::uint16_t> numbers(nodes.size());
    std::ranges::transform(nodes, numbers.begin(),
                           [](Node node) { return std::bit_cast<std::uint16_t>(node); });
    return to_numpy(std::move(numbers), {nodes.size() / genes(), genes()});
  }

  HostPointer host_;
  Programs space_;
  Texts names_;

 private:
  template <class Body>
  void for_each_program(std::span<Node> nodes, const Body& body) {
    constexpr std::size_t kGrain = 256;
    const Rows<Node> genomes = rows(nodes, genes());
    const auto range = [&](std::size_t i, std::size_t end) {
      try {
        for (; i < end; ++i) body(i, genomes[i]);
      } catch (const InputError& error) {
        throw InputError(fmt::format("program {}: {}", i, error.what()));
      }
    };
    detail::Engine::parallel_for(host_->context(), genomes.count, kGrain, range);
  }
};

/// A text's depth and cost are bounded by its size alone.
Programs sized(Programs space, std::uint32_t max_size, std::uint32_t adfs,
               std::uint32_t adf_arguments) {
  space.max_size = max_size;
  space.max_depth = Programs::kMaxDepth;
  space.max_cost = std::max(space.max_cost, max_size);
  space.adfs = adfs;
  space.adf_arguments = adf_arguments;
  return space;
}

class BooleanPrograms final : public ProgramEvaluator {
 public:
  BooleanPrograms(HostPointer host, const AnyArray& inputs, const AnyArray& targets, Texts names,
                  std::uint32_t max_size, std::uint32_t adfs, std::uint32_t adf_arguments)
      : ProgramEvaluator(
            std::move(host),
            sized(boolean_programs(width_of(inputs), width_of(targets), gates::names()), max_size,
                  adfs, adf_arguments),
            std::move(names)) {
    constexpr std::size_t kUsualBatch = 4096;
    host_->work([&] {
      cases_ = DeviceCases(host_->context(), inputs, targets);
      evaluator_ = std::make_unique<BooleanEvaluator>(host_->context(), space_, kUsualBatch);
    });
  }

  nb::object errors(const Genomes& genomes, bool in_place) {
    Buffer<std::uint32_t> errors = host_->work([&] {
      Buffer<std::uint32_t> counts(host_->context(), genomes.shape(0));
      const std::vector<Node> nodes = checked(genomes);
      evaluator_->evaluate(nodes, cases_.view(), {counts.span()});
      host_->context().synchronize();
      return counts;
    });
    return to_python(host_, std::move(errors), {genomes.shape(0)}, in_place);
  }

 private:
  [[nodiscard]] std::vector<Node> parse(const std::string& text) const override {
    return parse_program(space_, text, {names_});
  }
  [[nodiscard]] std::string format(std::span<const Node> genome) const override {
    return format_program(space_, genome, {names_});
  }

  DeviceCases cases_;
  std::unique_ptr<BooleanEvaluator> evaluator_;
};

class RealPrograms final : public ProgramEvaluator {
 public:
  /// The last column of `table` is the target.
  RealPrograms(HostPointer host, const AnyArray& table, Texts names, std::uint32_t max_size,
               bool absolute, bool linear_scaling)
      : ProgramEvaluator(
            std::move(host),
            sized(real_programs(static_cast<std::uint32_t>(strided(table).columns - 1)), max_size,
                  0, 2),
            std::move(names)) {
    host_->work([&] {
      const std::vector<float> values = host_values<float>(table);
      table_ = RealTable(host_->context(), rows(std::span(values), space_.inputs + 1));
      evaluator_ = std::make_unique<RealEvaluator>(
          host_->context(), space_,
          RealScoring{absolute ? RealLoss::mae : RealLoss::mse, linear_scaling});
    });
  }

  /// Returns the genomes after `steps` of fitting, and a row of loss, offset and slope for each.
  nb::object score(const Genomes& genomes, std::uint32_t steps) {
    std::vector<Node> nodes;
    std::vector<RealScore> scores(genomes.shape(0));
    host_->work([&] {
      nodes = checked(genomes);
      if (steps == 0) return evaluator_->evaluate(nodes, table_.cases(), scores);
      evaluator_->fit(nodes, table_.cases(), scores, {.steps = steps});
    });
    std::vector<double> numbers;
    for (const RealScore& score : scores)
      numbers.insert(numbers.end(), {score.loss, score.offset, score.slope});
    return nb::make_tuple(steps > 0 ? to_array(nodes) : nb::none(),
                          to_numpy(std::move(numbers), {scores.size(), 3}));
  }

  nb::object run(const Genomes& genomes, bool in_place) {
    const Shape shape{genomes.shape(0), table_.cases().rows};
    Buffer<float> outputs = host_->work([&] {
      Buffer<float> values(host_->context(), shape[0] * shape[1]);
      const std::vector<Node> nodes = checked(genomes);
      evaluator_->run(nodes, table_.cases(), values.span());
      host_->context().synchronize();
      return values;
    });
    return to_python(host_, std::move(outputs), shape, in_place);
  }

 private:
  [[nodiscard]] std::vector<Node> parse(const std::string& text) const override {
    return parse_formula(space_, text, names_);
  }
  [[nodiscard]] std::string format(std::span<const Node> genome) const override {
    return format_formula(space_, genome, names_);
  }

  RealTable table_;
  std::unique_ptr<RealEvaluator> evaluator_;
};

class NetworkRunner {
 public:
  NetworkRunner(HostPointer host, const std::string& description)
      : host_(std::move(host)),
        space_(parse_network(description)),
        weights_(host_->context()),
        inputs_(host_->context()),
        evaluator_(host_->context(), space_) {}

  [[nodiscard]] std::uint32_t inputs() const { return space_.inputs(); }
  /// Each matrix in turn: the layer that it reads, or none for thresholds, the layer that it feeds,
  /// and its shape.
  [[nodiscard]] auto layout() const {
    std::vector<std::tuple<std::optional<int>, int, std::uint32_t, std::uint32_t>> parts;
    for (const WeightMatrix& matrix : matrices_of(space_)) {
      for (const Networks::Link& link : space_.links()) {
        if (link.matrix.start == matrix.start)
          parts.emplace_back(link.from, link.to, matrix.inputs, matrix.neurons);
      }
      for (std::uint32_t layer = 1; layer < space_.layer_count; ++layer) {
        if (space_.layers()[layer].thresholds.start == matrix.start)
          parts.emplace_back(std::nullopt, layer, 1, matrix.neurons);
      }
    }
    return parts;
  }

  nb::object run(const AnyArray& weights, const AnyArray& inputs, std::size_t steps) {
    const Shape shape{weights.shape(0), inputs.shape(0), space_.outputs()};
    Buffer<float> outputs = host_->work([&] {
      Buffer<float> values(host_->context(), shape[0] * shape[1] * shape[2]);
      evaluator_.evaluate(genomes_of(weights), inputs_.of(inputs), values.span(), steps);
      host_->context().synchronize();
      return values;
    });
    return to_python(host_, std::move(outputs), shape, on_gpu(weights) || on_gpu(inputs));
  }

 private:
  std::span<const std::uint32_t> genomes_of(const AnyArray& weights) {
    const std::span<const float> floats = weights_.of(weights);
    if (space_.alias())
      return {reinterpret_cast<const std::uint32_t*>(floats.data()), floats.size()};
    const std::size_t words = weights.shape(0) * space_.genes();
    if (packed_.size() < words) packed_ = Buffer<std::uint32_t>(host_->context(), words);
    const std::span<std::uint32_t> genomes = packed_.span().first(words);
    pack(host_->context(), space_, rows(floats, weights.shape(1)), rows(genomes, space_.genes()));
    return genomes;
  }

  HostPointer host_;
  Networks space_;
  Staging<float> weights_;
  Staging<float> inputs_;
  Buffer<std::uint32_t> packed_;
  NetworkEvaluator evaluator_;
};

}  // namespace

void bind_evaluators(nb::module_& module) {
  nb::class_<ProgramEvaluator>(module, "ProgramEvaluator")
      .def_prop_ro("genes", &ProgramEvaluator::genes)
      .def("encode", &ProgramEvaluator::encode)
      .def("decode", &ProgramEvaluator::decode);
  nb::class_<BooleanPrograms, ProgramEvaluator>(module, "BooleanEvaluator")
      .def(nb::init<HostPointer, const AnyArray&, const AnyArray&, Texts, std::uint32_t,
                    std::uint32_t, std::uint32_t>())
      .def("errors", &BooleanPrograms::errors);
  nb::class_<RealPrograms, ProgramEvaluator>(module, "RealEvaluator")
      .def(nb::init<HostPointer, const AnyArray&, Texts, std::uint32_t, bool, bool>())
      .def("score", &RealPrograms::score)
      .def("run", &RealPrograms::run);
  nb::class_<NetworkRunner>(module, "NetworkEvaluator")
      .def(nb::init<HostPointer, const std::string&>())
      .def_prop_ro("inputs", &NetworkRunner::inputs)
      .def("layout", &NetworkRunner::layout)
      .def("run", &NetworkRunner::run);
}

}  // namespace brood::python
