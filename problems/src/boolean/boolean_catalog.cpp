#include "catalog.hpp"

#include <bit>

#include "boolean_problem.hpp"

namespace brood::detail {
namespace {

class Multiplexer final : public BooleanProblem {
 public:
  Multiplexer() : BooleanProblem("multiplexer") {}

  void options(Options& options) override {
    options.add("bits", bits_, "address and data inputs together")
        .choices({"3", "6", "11", "20", "37", "70", "135", "264"});
    BooleanProblem::options(options);
  }

 private:
  [[nodiscard]] Cover make_table() const override {
    return multiplexer_table(std::bit_width(bits_) - 1);
  }

  std::uint32_t bits_ = 11;
};

class Parity final : public BooleanProblem {
 public:
  Parity() : BooleanProblem("parity", 2) {}

  void options(Options& options) override {
    options.add("bits", bits_, "inputs").range(1, Programs::kMaxInputs);
    BooleanProblem::options(options);
  }

 private:
  [[nodiscard]] Cover make_table() const override { return even_parity_table(bits_); }

  std::uint32_t bits_ = 5;
};

}  // namespace

void register_boolean_problems(Registry& registry) {
  registry.problem<Multiplexer>("multiplexer", "a circuit that outputs the addressed data bit");
  registry.problem<Parity>("parity", "a circuit that is true when an even number of inputs is");
}

}  // namespace brood::detail
