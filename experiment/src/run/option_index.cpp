#include <brood/experiment/option_index.hpp>

#include <algorithm>

namespace brood::experiment {

Declarations declared(const Options& options, const std::string& owner) {
  Declarations all;
  for (const detail::Declaration& option : options.declarations()) {
    all.push_back({option.name, option.help, option.expectation(),
                   std::holds_alternative<bool>(option.type),
                   std::holds_alternative<std::filesystem::path>(option.type) ||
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
  for (const Registry::Entry& entry : registry.entries()) all = std::move(all) + declared(entry);
  return all;
}

const Declared* find(const Declarations& declarations, const std::string& name) {
  const auto found = std::ranges::find(declarations, name, &Declared::name);
  return found == declarations.end() ? nullptr : &*found;
}

std::vector<std::string> names_of(const Declarations& declarations) {
  std::vector<std::string> names(declarations.size());
  std::ranges::transform(declarations, names.begin(), &Declared::name);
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
