#include <brood/registry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include <brood/internal/text.hpp>

namespace brood {
namespace {

bool overlap(std::string_view space, std::string_view other) {
  return space.empty() || other.empty() || space == other;
}

}  // namespace

void Registry::insert(Entry entry) {
  // A name goes into lists with commas and weights, and into the names of folders.
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (entry.name.empty() || entry.name.starts_with('-') ||
      !std::ranges::all_of(entry.name, plain)) {
    throw InputError(fmt::format("the name {} must be letters, digits, '-', '_' and '.'",
                                 detail::quote(entry.name)));
  }
  const auto clashes = [&entry](const Entry& other) {
    return other.kind == entry.kind && other.name == entry.name &&
           overlap(other.space, entry.space);
  };
  if (std::ranges::any_of(entries_, clashes)) {
    throw InputError(fmt::format("there is already a {} named {}", entry.kind, entry.name));
  }
  entries_.push_back(std::move(entry));
}

const Registry::Entry& Registry::find(std::string_view kind, std::string_view name,
                                      const Space& space) const {
  std::vector<std::string> fitting;
  bool exists = false;
  const Entry* by_alias = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.kind != kind) continue;
    exists = exists || entry.name == name;
    const bool own = overlap(entry.space, space.name());
    if (!own && !space.is(entry.space)) continue;
    if (entry.name == name || (name.empty() && kind != Problem::kKind)) {
      if (own) return entry;
      if (by_alias == nullptr) by_alias = &entry;
    }
    if (std::ranges::find(fitting, entry.name) == fitting.end()) fitting.push_back(entry.name);
  }
  if (by_alias != nullptr) return *by_alias;
  const std::string choices = detail::alternatives(fitting);
  if (exists) {
    throw InputError(
        fmt::format("the {} {} does not work on {}; choose {}", kind, name, space.name(), choices));
  }
  const std::string hint = detail::suggestion(name, fitting);
  throw UnknownNameError(fmt::format("there is no {} named {}{}", kind, detail::quote(name),
                                     hint.empty() ? "; choose " + choices : hint));
}

Assembly::Assembly(const Context& context, const Registry& registry, Settings settings)
    : on_gpu_(context.on_gpu()), registry_(&registry), settings_(std::move(settings)) {}

void Assembly::prefer(const Settings& defaults) {
  const Settings given = settings_;
  for (const auto& [key, value] : defaults) {
    if (!given.contains(detail::unqualified(key))) settings_.try_emplace(key, value);
  }
}

const Assembly::Part& Assembly::part_of(const Component& component) const {
  return *std::ranges::find(parts_, &component,
                            [](const Part& part) { return part.component.get(); });
}

void Assembly::configure(const Component& component) {
  const Part& part = part_of(component);
  part.options.apply(settings_, part.name);
}

Settings Assembly::settings_of(const Component& component) const {
  Settings own = settings_;
  for (const auto& [key, value] : settings_) {
    const std::string option = detail::unqualified(key);
    if (key == detail::qualified(part_of(component).name, option)) own[option] = value;
  }
  return own;
}

/// One flag that sets two options with different meanings may have been meant for one.
void Assembly::check_shared_names(const Part& latest) {
  for (const detail::Declaration& option : latest.options.declarations()) {
    const auto takes_plain = [&](const Part& part) {
      return settings_.contains(option.name) &&
             !settings_.contains(detail::qualified(part.name, option.name));
    };
    for (const Part& earlier : parts_) {
      const auto& others = earlier.options.declarations();
      const auto twin = std::ranges::find(others, option.name, &detail::Declaration::name);
      if (twin == others.end() || twin->help == option.help || !takes_plain(earlier) ||
          !takes_plain(latest))
        continue;
      note(fmt::format("--{} sets both {} and {}; --{} or --{} sets one", option.name,
                       earlier.title, latest.title, detail::qualified(earlier.name, option.name),
                       detail::qualified(latest.name, option.name)));
    }
  }
}

void Assembly::note(std::string line) {
  if (std::ranges::find(notes_, line) == notes_.end()) notes_.push_back(std::move(line));
}

Component& Assembly::make(std::string_view kind, std::string& name, const Space& space) {
  const Registry::Entry& entry = registry_->find(kind, name, space);
  name = entry.name;
  return make(entry);
}

Component& Assembly::make(const Registry::Entry& entry) {
  if (entry.cpu_only && on_gpu_) throw CpuOnlyError(entry.title() + " has no GPU code");
  Part& part = parts_.emplace_back(Part{entry.name, entry.title(), entry.make(), {}});
  part.component->options(part.options);
  const std::size_t notes = notes_.size();
  check_shared_names(part);
  try {
    part.options.apply(settings_, part.name);
  } catch (const InputError& error) {
    if (notes_.size() == notes) throw;
    throw InputError(fmt::format("{}\n{}", error.what(), notes_.back()));
  }
  return *part.component;
}

}  // namespace brood
