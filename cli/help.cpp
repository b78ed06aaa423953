// The commands list and help.
#include <fmt/format.h>

#include <algorithm>

#include <brood/internal/text.hpp>
#include <brood/version.hpp>

#include "commands.hpp"

namespace brood::cli {
namespace {

/// A command or a component.
struct Topic {
  std::string name;
  std::string title;
  std::string summary;
  Declarations options;
};

/// A component for each kind and name, with every space that it is registered for in its summary.
std::vector<Registry::Entry> components(const Registry& registry) {
  std::vector<Registry::Entry> merged;
  for (const Registry::Entry& entry : registry.entries()) {
    const auto same = std::ranges::find_if(merged, [&entry](const Registry::Entry& other) {
      return other.kind == entry.kind && other.name == entry.name && other.summary == entry.summary;
    });
    if (same == merged.end()) {
      merged.push_back(entry);
    } else {
      same->space += ", " + entry.space;
    }
  }
  for (Registry::Entry& entry : merged) {
    if (!entry.space.empty())
      entry.summary += fmt::format("{}(for {})", entry.summary.empty() ? "" : " ", entry.space);
  }
  return merged;
}

std::vector<Topic> topics(const Registry& registry) {
  std::vector<Topic> all;
  for (const Command& command : commands()) {
    all.push_back(
        {std::string(command.name),
         std::string(detail::trim(fmt::format("brood {} {}", command.name, command.usage))),
         std::string(command.summary),
         command.options == nullptr ? Declarations() : command.options()});
  }
  for (const Registry::Entry& entry : components(registry)) {
    all.push_back({entry.name, entry.kind + " " + entry.name, entry.summary, declared(entry)});
  }
  return all;
}

std::string default_of(const Declared& option) {
  if (option.required) return "required";
  return option.value ? detail::to_text(*option.value) : "";
}

void print_options(const Declarations& options) {
  for (const Declared& option : options) {
    const std::string value = default_of(option);
    fmt::print("  --{:<20} {}\n{:25}{}{}{}\n", option.name, option.help, "", option.expectation,
               value.empty() ? "" : (option.required ? "; " : "; default "), value);
  }
}

void print_overview() {
  fmt::print("Brood {}: evolutionary computation on GPUs and CPUs\n\n", kVersion);
  for (const Command& command : commands()) {
    fmt::print("  brood {:<26}{}\n", fmt::format("{} {}", command.name, command.usage),
               command.summary);
  }
  fmt::print("\nTry: brood run multiplexer --bits 11\n");
}

void print_reference(const Registry& registry) {
  fmt::print(
      "# Options\n\nThis page is the output of `brood help --all`. An empty default is worked out "
      "for the problem, and\na problem may replace the defaults of strategies and operators: "
      "`brood run PROBLEM --dry-run`\nprints the values that a run would use.\n");
  for (const Topic& topic : topics(registry)) {
    fmt::print("\n## `{}`\n\n{}\n", topic.title, topic.summary);
    if (!topic.options.empty())
      fmt::print("\n| Option | Meaning | Takes | Default |\n|---|---|---|---|\n");
    for (const Declared& option : topic.options) {
      fmt::print("| `--{}` | {} | {} | {} |\n", option.name, option.help, option.expectation,
                 default_of(option));
    }
  }
}

void print_topic(const Registry& registry, const std::string& name) {
  Words names;
  bool found = false;
  for (const Topic& topic : topics(registry)) {
    names.push_back(topic.name);
    if (topic.name != name) continue;
    fmt::print("{}{}{}{}\n", std::exchange(found, true) ? "\n" : "", topic.title,
               topic.summary.empty() ? "" : ": ", topic.summary);
    print_options(topic.options);
    if (!topic.title.starts_with(Problem::kKind)) continue;
    fmt::print("\nOptions of every run:\n");
    print_options(run_options());
    fmt::print(
        "\nStrategies and operators have options too, such as --population and --selection: see\n"
        "'brood help ga'. 'brood run {} --dry-run' prints every value that a run would use.\n",
        name);
  }
  if (found) return;
  const std::string hint = detail::suggestion(name, names);
  throw InputError(fmt::format("there is no help on {}{}", detail::quote(name),
                               hint.empty() ? "; see 'brood list'" : hint));
}

}  // namespace

int list(Registry& registry, const Words& words) {
  if (parse_arguments(words, {}).subject) throw InputError("list takes no name");
  Words kinds{std::string(Problem::kKind)};
  const std::vector<Registry::Entry> all = components(registry);
  for (const Registry::Entry& entry : all) {
    if (std::ranges::find(kinds, entry.kind) == kinds.end()) kinds.push_back(entry.kind);
  }
  for (const std::string& kind : kinds) {
    fmt::print("{}\n", kind);
    std::vector<Registry::Entry> entries = all;
    std::erase_if(entries, [&kind](const Registry::Entry& entry) { return entry.kind != kind; });
    std::size_t width = 15;
    for (const Registry::Entry& entry : entries) width = std::max(width, entry.name.size());
    for (const Registry::Entry& entry : entries) {
      fmt::print("  {:<{}} {}\n", entry.name, width, entry.summary);
    }
  }
  fmt::print("device\n  {}\n", fmt::join(Context::devices(), "\n  "));
  return 0;
}

int help(Registry& registry, const Words& words) {
  if (words == Words{"--all"}) {
    print_reference(registry);
  } else if (const auto name = parse_arguments(words, {}).subject) {
    print_topic(registry, *name);
  } else {
    print_overview();
  }
  return 0;
}

}  // namespace brood::cli
