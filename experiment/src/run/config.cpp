#include <brood/internal/config.hpp>

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

namespace brood::experiment {
namespace {

/// The version of the config and of the run folder that it describes.
constexpr int kConfigFormat = 1;

std::string scalar_text(const toml::node& node, const std::string& where) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  throw InputError(where + " must be a text, a number, true, false or a list of them");
}

toml::table parse(std::string_view text, const std::filesystem::path& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", file.string(), error.source().begin.line, error.description()));
  }
}

std::string toml_string(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

std::string toml_value(const detail::OptionValue& value) {
  return std::visit(
      [&value]<class T>(const T& typed) {
        if constexpr (std::is_arithmetic_v<T>) {
          return detail::to_text(value);
        } else if constexpr (std::same_as<T, std::string> || std::same_as<T, Source>) {
          return toml_string(detail::to_text(value));
        } else {
          std::vector<std::string> items(typed.size());
          std::ranges::transform(typed, items.begin(), toml_string);
          return fmt::format("[{}]", fmt::join(items, ", "));
        }
      },
      value);
}

/// Quoted where its dot would make a table, which could have an option's name.
std::string toml_key(const std::string& name) {
  return detail::is_qualified(name) ? fmt::format("\"{}\"", name) : name;
}

/// The keys of a table within `table` are a component's options.
void add_settings(Settings& settings, const toml::table& table, const std::string& prefix,
                  const std::filesystem::path& file) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    if (const toml::table* inner = node.as_table(); inner != nullptr && !inner->empty()) {
      add_settings(settings, *inner, name + '.', file);
      continue;
    }
    Setting& setting = settings[name] = {};
    setting.origin = fmt::format("{}:{}", file.string(), key.source().begin.line);
    setting.folder = file.parent_path();
    const std::string where = fmt::format("{}: {}", setting.origin, name);
    if (const toml::array* items = node.as_array(); items != nullptr && name != "problem") {
      for (const toml::node& item : *items) setting.texts.push_back(scalar_text(item, where));
    } else {
      setting.texts.push_back(scalar_text(node, where));
    }
  }
}

/// A study's tables [arms.NAME] as the texts of --arm, in the file's order.
Setting arms_in(const toml::table& arms, const std::filesystem::path& file) {
  std::multimap<std::size_t, std::string> texts;
  for (const auto& [name, node] : arms) {
    const std::size_t line = name.source().begin.line;
    texts.emplace(line, name.str());
    Settings own;
    add_settings(own, *node.as_table(), "", file);
    for (const auto& [option, setting] : own)
      texts.emplace(line,
                    fmt::format("{}:{}={}", name.str(), option, fmt::join(setting.texts, ",")));
  }
  Setting setting;
  for (const auto& [line, text] : texts) setting.texts.push_back(text);
  setting.origin = fmt::format("{}:{}", file.string(), texts.begin()->first);
  setting.folder = file.parent_path();
  return setting;
}

}  // namespace

Config read_config(const std::filesystem::path& file) {
  constexpr std::size_t kMaxBytes = 1'000'000;
  return parse_config(detail::read_text(file, kMaxBytes), file);
}

Config parse_config(std::string_view text, const std::filesystem::path& file) {
  toml::table table = parse(text, file);
  if (table.contains("format") && table["format"] != kConfigFormat) {
    throw InputError(fmt::format("{}:{}: this release reads only format = {}", file.string(),
                                 table["format"].node()->source().begin.line, kConfigFormat));
  }

  Config config;
  if (const toml::table* arms = table["arms"].as_table();
      arms != nullptr && arms->is_homogeneous(toml::node_type::table)) {
    config.settings["arm"] = arms_in(*arms, file);
    detail::require(!table.contains("arm"),
                    "a config gives its arms as [arms.NAME] or as arm, not both");
    table.erase("arms");
  }
  add_settings(config.settings, table, "", file);
  config.settings.erase("format");
  if (const auto problem = config.settings.extract("problem"))
    config.problem = problem.mapped().texts.front();
  return config;
}

Settings laid_over(Settings given, Settings earlier) {
  std::erase_if(
      earlier, [&](const auto& named) { return given.contains(detail::unqualified(named.first)); });
  given.merge(earlier);
  return given;
}

void check_names(const Config& config, const Declarations& known) {
  for (const auto& [name, setting] : config.settings) {
    if (find(known, name) != nullptr) continue;
    throw InputError(fmt::format("{}: there is no option {}{}", setting.origin, detail::quote(name),
                                 detail::suggestion(name, names_of(known))));
  }
}

std::string config_text(const std::string& problem, const Declarations& options) {
  std::string text =
      fmt::format("format = {}\nproblem = {}\n", kConfigFormat, toml_string(problem));
  std::string owner;
  for (const Declared& option : options) {
    if (!option.value) continue;
    if (option.owner != owner) text += fmt::format("\n# {}\n", owner = option.owner);
    text += fmt::format("{} = {}\n", toml_key(option.name), toml_value(*option.value));
  }
  return text;
}

std::string config_text(const Config& config) {
  std::string text = config_text(config.problem, {});
  for (const auto& [name, setting] : config.settings) {
    const std::vector<std::string>& texts = setting.texts;
    text += fmt::format("{} = {}\n", toml_key(name),
                        texts.size() == 1 ? toml_string(texts[0]) : toml_value(texts));
  }
  return text;
}

}  // namespace brood::experiment
