#include "request.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>

#include <brood/internal/consent.hpp>
#include <brood/internal/plugins.hpp>
#include <brood/internal/run_options.hpp>

namespace brood::cli {

namespace fs = std::filesystem;

Request read_request(Registry& registry, const Words& words, const Declarations& own) {
  Words scanned = words;
  const Words files = take_flag(scanned, "config");
  Config config = files.empty() ? Config() : read_config(files.back());
  // A folder's config is no more the user's own for being given as a flag.
  std::optional<fs::path> folder;
  if (!files.empty() && is_recorded_config(files.back()))
    folder = fs::path(files.back()).parent_path();
  load_configured_plugins(registry, config, folder);

  const Declarations known = own + declared(registry);
  Arguments arguments = parse_arguments(words, known);
  check_names(config, folder ? known - declared<StartOptions>() : known);
  Request request{{arguments.subject.value_or(config.problem), std::move(arguments.flags)}, folder};
  if (!config.problem.empty() && config.problem != request.problem) {
    throw InputError(fmt::format("{} is for the problem {}, not {}", files.back(), config.problem,
                                 request.problem));
  }
  if (request.problem.empty()) throw InputError("a problem is needed; see 'brood list'");
  request.settings = laid_over(request.settings, config.settings);
  return request;
}

Destination destination_of(const Settings& settings, const std::string& stem, IfExists usually) {
  const auto start = read<StartOptions>(settings);
  if (start.out) return {*start.out, start.overwrite ? IfExists::overwrite : usually};
  return {fmt::format("runs/{}-{:%Y%m%d-%H%M%S}", stem, fmt::localtime(std::time(nullptr))),
          IfExists::rename};
}

void load_flagged_plugins(Registry& registry, Words& words) {
  for (const std::string& file : take_flag(words, "plugin")) load_named_plugin(registry, file);
}

void allow_flagged_commands(const Registry& registry, Words& words) {
  for (const std::string& option : command_options(registry)) {
    for (const std::string& text : take_flag(words, option))
      Executable::command(option, text).allow();
  }
}

}  // namespace brood::cli
