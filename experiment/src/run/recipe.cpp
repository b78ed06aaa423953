#include "recipe.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>

#include <brood/internal/files.hpp>
#include <brood/internal/run_options.hpp>

namespace brood::experiment {

std::string identify_content(const Source& source) {
  const std::filesystem::path& file = source.path();
  if (source.input() == nullptr && std::filesystem::exists(file) &&
      !std::filesystem::is_regular_file(file)) {
    throw InputError(file.string() + " must be a regular file, since the run folder keeps a copy");
  }
  const std::string content =
      source.input() != nullptr ? source.input()->text() : detail::read_file(file);
  boost::crc_32_type crc;
  crc.process_bytes(content.data(), content.size());
  return fmt::format("a file of {} bytes with CRC-32 {:08x}", content.size(), crc.checksum());
}

Declarations recipe_of(const Assembly& assembly) {
  const Declarations reserved = reserved_options();
  Declarations all;
  for (const Assembly::Part& part : assembly.parts())
    all = std::move(all) + declared(part.options, part.title);

  Declarations recipe;
  for (const Assembly::Part& part : assembly.parts()) {
    for (Declared option : declared(part.options, part.title)) {
      if (find(reserved, option.name) != nullptr || option.name == "problem" ||
          option.name == "format") {
        throw InputError(
            fmt::format("{} declares --{}, which belongs to every run", option.owner, option.name));
      }
      const bool differs = std::ranges::any_of(all, [&](const Declared& other) {
        return other.name == option.name && other.value != option.value;
      });
      if (differs) option.name = detail::qualified(part.name, option.name);
      const Declared* earlier = find(recipe, option.name);
      if (earlier == nullptr) {
        recipe.push_back(option);
      } else if (earlier->value != option.value) {
        throw InputError(fmt::format("{} and {} share --{} but not its default, so give it a value",
                                     earlier->owner, option.owner, option.name));
      }
    }
  }
  return recipe;
}

Declarations recipe_of(const Search& search) {
  return declared(search.options()) + recipe_of(search.assembly());
}

Fingerprint::Fingerprint(const Declarations& recipe) {
  for (const Declared& option : recipe) {
    if (!option.value || option.budget) continue;
    const Source* source = option.source();
    values_[option.name] =
        source != nullptr ? identify_content(*source) : detail::to_text(*option.value);
  }
}

void Fingerprint::save(Archive& archive) const {
  for (const auto& [name, value] : values_) archive.put("option." + name, value);
}

void Fingerprint::check(const Archive& archive, const std::filesystem::path& file) const {
  for (const auto& [name, value] : values_) {
    // An option that the archive lacks came with a later release.
    if (!archive.has("option." + name)) continue;
    if (const std::string saved = archive.text("option." + name); saved != value) {
      throw InputError(fmt::format("{} was made with {} = {}, but the folder now has {}",
                                   file.string(), name, saved, value));
    }
  }
}

}  // namespace brood::experiment
