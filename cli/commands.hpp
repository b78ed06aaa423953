#pragma once

#include <span>
#include <string>
#include <string_view>

#include <brood/options.hpp>
#include <brood/registry.hpp>

#include <brood/internal/run_options.hpp>
#include "arguments.hpp"

namespace brood::cli {

/// A command takes what follows its name, and returns the exit status.
struct Command {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  int (*run)(Registry& registry, const Words& words);
  /// Its own options with their defaults, for help.
  Declarations (*options)();
};

std::span<const Command> commands();

int run(Registry& registry, const Words& words);
int resume(Registry& registry, const Words& words);
int evaluate(Registry& registry, const Words& words);
int predict(Registry& registry, const Words& words);
int export_champion(Registry& registry, const Words& words);
int study(Registry& registry, const Words& words);
int resume_study(Registry& registry, const Words& words);
int report(Registry& registry, const Words& words);
int list(Registry& registry, const Words& words);
int help(Registry& registry, const Words& words);

Declarations report_options();
Declarations resume_options();
Declarations evaluate_options();
Declarations predict_options();
Declarations export_options();

}  // namespace brood::cli
