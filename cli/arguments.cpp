#include "arguments.hpp"

#include <fmt/format.h>

#include <boost/program_options.hpp>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

namespace brood::cli {
namespace {

namespace po = boost::program_options;

/// Gives every switch its value, so that it cannot take the problem's name for one.
Words with_switch_values(Words words, const Declarations& known) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Declared* option = words[i].starts_with("--") ? find(known, words[i].substr(2)) : nullptr;
    if (option == nullptr) continue;
    const std::string next = i + 1 < words.size() ? words[i + 1] : "--";
    if (option->is_flag && next != "true" && next != "false") {
      words[i] += "=true";
    } else if (next.starts_with("--")) {
      throw InputError(fmt::format("{} needs {}", words[i], option->expectation));
    }
  }
  return words;
}

}  // namespace

const std::string& Arguments::folder() const {
  if (!subject) throw InputError("a run folder is needed");
  return *subject;
}

Words take_flag(Words& words, const std::string& name) {
  const std::string flag = "--" + name;
  Words values;
  Words rest;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with(flag + "=")) {
      values.push_back(words[i].substr(flag.size() + 1));
    } else if (words[i] != flag) {
      rest.push_back(words[i]);
    } else if (i + 1 < words.size() && !words[i + 1].starts_with("--")) {
      values.push_back(words[++i]);
    } else {
      throw InputError(flag + " needs a value");
    }
  }
  words = std::move(rest);
  return values;
}

Arguments parse_arguments(const Words& words, const Declarations& known) {
  po::options_description description;
  for (const Declared& option : known) {
    if (&option != find(known, option.name)) continue;
    description.add_options()(option.name.c_str(), po::value<std::string>());
  }

  Arguments arguments;
  try {
    namespace style = po::command_line_style;
    const auto parsed =
        po::command_line_parser(with_switch_values(words, known))
            .options(description)
            .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
            .run();
    for (const po::option& option : parsed.options) {
      const std::string& value = option.value.front();
      if (option.position_key < 0) {
        // The last one counts, so a script can add to a fixed command line.
        arguments.flags[option.string_key] = value;
      } else if (arguments.subject || value.starts_with('-')) {
        throw InputError(fmt::format("unexpected {}; options start with --", detail::quote(value)));
      } else {
        arguments.subject = value;
      }
    }
  } catch (const po::unknown_option& error) {
    const std::string flag = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw InputError(fmt::format("there is no option {} here{}", detail::quote(flag),
                                 detail::suggestion(flag.substr(2), names_of(known), "--")));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
  return arguments;
}

}  // namespace brood::cli
