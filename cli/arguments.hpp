#pragma once

#include <optional>
#include <string>
#include <vector>

#include <brood/options.hpp>

#include <brood/internal/option_index.hpp>

namespace brood::cli {

using namespace experiment;
using Words = std::vector<std::string>;

struct Arguments {
  /// The one word that belongs to no flag: a problem or a folder.
  std::optional<std::string> subject;
  Settings flags;

  /// Throws InputError that says what is missing.
  [[nodiscard]] const std::string& folder() const;
};

/// Throws InputError for a flag that is not `known`. Values are checked later, by their options.
Arguments parse_arguments(const Words& words, const Declarations& known);

/// Removes each use of one flag from `words`, and returns their values.
Words take_flag(Words& words, const std::string& name);

}  // namespace brood::cli
