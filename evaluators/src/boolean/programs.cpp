#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <brood/evaluators/boolean.hpp>
#include <brood/internal/text.hpp>

namespace brood {

const std::vector<std::string>& gates::names() {
  static const std::vector<std::string> names{"and", "or", "nand", "nor", "xor", "not", "if"};
  return names;
}

Programs boolean_programs(std::uint32_t inputs, std::uint32_t outputs,
                          const std::vector<std::string>& functions) {
  using namespace gates;
  for (const std::string& name : functions) {
    if (std::ranges::find(names(), name) == names().end()) {
      throw InputError(fmt::format("there is no Boolean function {}; choose from {}",
                                   detail::quote(name), detail::alternatives(names())));
    }
  }
  Programs space{.inputs = inputs, .outputs = outputs};
  for (const Node gate : {kAnd, kOr, kNand, kNor, kXor, kNot, kIf}) {
    if (std::ranges::find(functions, names()[gate.index()]) != functions.end()) {
      space.functions.at(space.function_count++) = gate;
    }
  }
  space.check();
  return space;
}

}  // namespace brood
