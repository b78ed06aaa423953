#include "saved_champion.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "consent.hpp"
#include "recipe.hpp"

namespace brood::cli {

SavedChampion::SavedChampion(Registry& registry, const RunFolder& folder, Context& context,
                             Need need)
    : config(folder.read_config(registry)),
      assembly(context, registry, config.settings),
      problem(assembly.make<Problem>(config.problem)) {
  if (!std::filesystem::exists(folder.champion()))
    throw InputError(folder.path().string() + " has no champion yet");
  if (need >= Need::other_data)
    require_consent_to_commands(registry, config.settings, folder.path());
  const Archive archive = Archive::read(folder.champion());
  const bool inputs_kept = std::ranges::none_of(config.settings, [](const auto& named) {
    const Setting& setting = named.second;
    return setting.texts.size() == 1 && setting.texts[0].starts_with("inputs/") &&
           !std::filesystem::exists(setting.folder / setting.texts[0]);
  });
  // A champion of version 1 leaves the names of its inputs to the input files.
  const bool alone =
      archive.version() > 1 && need != Need::fitness && (need == Need::model || !inputs_kept);
  const Task task =
      alone ? problem.setup_model(context, assembly, archive) : problem.setup(context, assembly);

  Declarations recipe = recipe_of(assembly);
  std::erase_if(recipe, [](const Declared& option) {
    return option.input_file() != nullptr && !std::filesystem::exists(*option.input_file());
  });
  Fingerprint(recipe).check(archive, folder.champion());
  const std::size_t count = Population::saved_size(archive, "champion");
  individual = Population(context, task.layout().of_champion(), std::max<std::size_t>(count, 1));
  individual.load(archive, "champion");
  if (!alone) problem.load_model(archive);
}

void SavedChampion::print_notes() const {
  for (const std::string& note : assembly.notes())
    static_cast<void>(std::fprintf(stderr, "%s\n", note.c_str()));
}

}  // namespace brood::cli
