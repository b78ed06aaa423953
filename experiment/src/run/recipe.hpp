// A recipe is the resolved options that decide a search's result. Checkpoints and champions carry
// theirs, so that an edited config or table cannot silently turn them into something else.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <brood/archive.hpp>
#include <brood/search.hpp>

#include <brood/internal/option_index.hpp>

namespace brood::experiment {

/// Each option once, or for each component where they give it different values.
Declarations recipe_of(const Assembly& assembly);
Declarations recipe_of(const Search& search);

/// Its size and checksum.
std::string identify_content(const Source& source);

/// What identifies a recipe: its values, with each input file's content in place of its name.
class Fingerprint {
 public:
  explicit Fingerprint(const Declarations& recipe);

  void save(Archive& archive) const;
  /// Throws InputError, naming `file` and the option, unless `archive` was saved with the same.
  void check(const Archive& archive, const std::filesystem::path& file) const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace brood::experiment
