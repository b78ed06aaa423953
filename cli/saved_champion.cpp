#include "saved_champion.hpp"

#include <algorithm>

#include "recipe.hpp"

namespace brood::cli {

SavedChampion::SavedChampion(Registry& registry, const RunFolder& folder, Context& context,
                             Need need)
    : config(folder.read_config(registry)),
      assembly(context, registry, config.settings),
      problem(assembly.make<Problem>(config.problem)) {
  if (!std::filesystem::exists(folder.champion()))
    throw InputError(folder.path().string() + " has no champion yet");
  const Archive archive = Archive::read(folder.champion());
  // A champion of version 1 leaves the names of its inputs to the input files.
  const bool alone = need != Need::inputs && archive.version() > 1 &&
                     (need == Need::model || !std::filesystem::exists(folder.path() / "inputs"));
  const Task task =
      alone ? problem.setup_model(context, assembly, archive) : problem.setup(context, assembly);
  Declarations recipe = recipe_of(assembly);
  std::erase_if(recipe, [](const Declared& option) {
    const auto* file = option.value ? std::get_if<std::filesystem::path>(&*option.value) : nullptr;
    return file != nullptr && !std::filesystem::exists(*file);
  });
  Fingerprint(recipe).check(archive, folder.champion());
  const std::size_t count = Population::saved_size(archive, "champion");
  individual = Population(context, task.layout().of_champion(), std::max<std::size_t>(count, 1));
  individual.load(archive, "champion");
  if (!alone) problem.load_model(archive);
}

SavedChampion::~SavedChampion() {
  for (const std::string& note : assembly.notes())
    static_cast<void>(std::fprintf(stderr, "%s\n", note.c_str()));
}

}  // namespace brood::cli
