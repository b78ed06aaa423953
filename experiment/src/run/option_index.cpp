#include <brood/internal/option_index.hpp>

#include <algorithm>

namespace brood::experiment {

Declarations declared(const Options& options, const std::string& owner) {
  Declarations all;
  for (const detail::Declaration& option : options.declarations()) {
    all.push_back({option.name, option.help, option.expectation(),
                   std::holds_alternative<bool>(option.type),
                   std::holds_alternative<Source>(option.type) ||
                       std::holds_alternative<detail::Paths>(option.type),
                   option.required, option.budget, option.executable, option.get(), owner});
  }
  return all;
}

Declarations declared(const Registry::Entry& entry) {
  const auto component = entry.make();
  Options options;
  component->options(options);
  return declared(options, entry.title());
}

Declarations declared(const Registry& registry) {
  Declarations all;
  for (const Registry::Entry& entry : registry.entries()) {
    for (Declared option : declared(entry)) {
      all.push_back(option);
      option.name = detail::qualified(entry.name, option.name);
      all.push_back(std::move(option));
    }
  }
  return all;
}

const Declared* find(const Declarations& declarations, const std::string& name) {
  const auto found = std::ranges::find(declarations, name, &Declared::name);
  return found == declarations.end() ? nullptr : &*found;
}

std::vector<std::string> names_of(const Declarations& declarations) {
  std::vector<std::string> names;
  for (const Declared& option : declarations) {
    if (!detail::is_qualified(option.name)) names.push_back(option.name);
  }
  return names;
}

Declarations operator-(Declarations first, const Declarations& second) {
  std::erase_if(first,
                [&](const Declared& option) { return find(second, option.name) != nullptr; });
  return first;
}

Declarations operator+(Declarations first, const Declarations& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace brood::experiment
