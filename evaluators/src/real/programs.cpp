#include <fmt/format.h>

#include <algorithm>

#include <brood/evaluators/real.hpp>
#include <brood/internal/text.hpp>

namespace brood {

const std::vector<std::string>& arithmetic::names() {
  static const std::vector<std::string> kNames{"add", "sub",    "mul",  "div",  "pow", "min",
                                               "max", "square", "sqrt", "exp",  "log", "sin",
                                               "cos", "tanh",   "abs",  "asin", "aq"};
  return kNames;
}

Programs real_programs(std::uint32_t inputs, const std::vector<std::string>& functions) {
  constexpr std::string_view kSigns = "+-*/";
  const std::vector<std::string>& known = arithmetic::names();
  Programs space{.inputs = inputs,
                 .max_size = 63,
                 .max_adf_size = 15,
                 .max_cost = 255,
                 .constant_share = 0.3F};
  for (const std::string& name : functions) {
    const std::size_t index =
        name.size() == 1 ? kSigns.find(name[0]) : std::ranges::find(known, name) - known.begin();
    if (index >= known.size()) {
      throw InputError(fmt::format("a real function is {}, not {}", detail::alternatives(known),
                                   detail::quote(name)));
    }
    const Node function = arithmetic::function(static_cast<std::uint32_t>(index));
    if (!space.has(function)) space.functions.at(space.function_count++) = function;
  }
  space.check();
  return space;
}

}  // namespace brood
