#include <fmt/format.h>

#include <brood/evaluators/boolean.hpp>
#include <brood/vectors.hpp>

namespace brood {
namespace {

void require_below(std::string_view what, std::uint32_t index, std::uint32_t count) {
  if (index >= count)
    throw InputError(fmt::format("a table with {0} {1}s has no {1} {2}", count, what, index));
}

}  // namespace

BooleanTable::BooleanTable(std::uint32_t inputs, std::uint32_t outputs, std::uint32_t count)
    : shape_{nullptr, inputs, outputs, count}, words_(shape_.words()) {}

BooleanCases BooleanTable::cases() {
  BooleanCases view = shape_;
  view.data = words_.data();
  return view;
}

void BooleanTable::set_input(std::uint32_t index, std::uint32_t input, bool value) {
  require_below("case", index, shape_.count);
  require_below("input", input, shape_.inputs);
  BitSpan(cases().input(input), shape_.count).set(index, value);
}

void BooleanTable::set_target(std::uint32_t index, std::uint32_t output, bool value) {
  require_below("case", index, shape_.count);
  require_below("output", output, shape_.outputs);
  BitSpan(cases().target(output), shape_.count).set(index, value);
  BitSpan(cases().care(output), shape_.count).set(index, true);
}

}  // namespace brood
