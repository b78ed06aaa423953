#include <zstd.h>

#include <memory>

#include <brood/operators.hpp>
#include <brood/problems.hpp>
#include <brood/search.hpp>

#include "fuzz/readers.hpp"

namespace brood::test {
namespace {

/// An archive's signature and version.
constexpr std::size_t kHeaderBytes = 12;
constexpr std::size_t kMaxExample = 1U << 17U;

const std::string kTable =
    file_in_memory("x,y,kind\n0,1,a\n1,3,b\n2,7,a\n3,13,b\n4,21,a\n5,31,b\n6,43,a\n7,57,b\n");
const std::string kCities = file_in_memory(
    "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 9 0\n3 4 2\n4 1 7\n");

/// An input's first byte picks one of these.
const std::vector<std::pair<std::string, Settings>> kSearches{
    {"multiplexer",
     {{"bits", "20"}, {"sample", "64"}, {"adfs", "1"}, {"max-size", "15"}, {"max-adf-size", "7"}}},
    {"onemax", {{"size", "40"}}},
    {"sphere", {{"size", "3"}, {"strategy", "sep-cma-es"}}},
    {"rastrigin", {{"size", "3"}, {"strategy", "de"}}},
    {"sphere", {{"size", "2"}, {"strategy", "cma-es"}, {"max-trials", "99"}}},
    {"sphere", {{"size", "2"}, {"strategy", "l-shade"}}},
    {"sphere", {{"size", "2"}, {"strategy", "portfolio"}}},
    {"rosenbrock", {{"size", "3"}, {"strategy", "portfolio"}, {"planned-evaluations", "30"}}},
    {"sphere", {{"size", "2"}, {"strategy", "bayes"}, {"planned-evaluations", "4"}}},
    {"zdt1", {{"size", "3"}}},
    {"tsp", {{"data", kCities}}},
    {"classify", {{"data", kTable}, {"target", "kind"}, {"network", "in-2-out"}}},
    {"regression",
     {{"data", kTable},
      {"target", "y"},
      {"ignore", "kind"},
      {"max-size", "7"},
      {"holdout", "0.25"}}},
    {"control", {{"network", "in-3:sign/byte-out"}}},
    {"dqn",
     {{"network", "in-2:relu-out"},
      {"replay-size", "4"},
      {"warmup", "2"},
      {"steps", "4"},
      {"batch", "2"}}},
    {"dqn",
     {{"env", "Maze-v0"},
      {"network", "in-out"},
      {"population", "1"},
      {"episodes", "1"},
      {"replay-size", "4"},
      {"warmup", "2"},
      {"steps", "4"},
      {"batch", "2"}}},
    {"monte-carlo", {{"env", "FrozenLake-v1"}, {"agents", "2"}, {"rounds", "1"}}}};

struct Searches {
  Searches() {
    register_operators(registry);
    register_problems(registry);
  }

  std::unique_ptr<Search> make(std::size_t pick) {
    auto [problem, settings] = kSearches[pick % kSearches.size()];
    // As from a config, since not every strategy takes it.
    settings.try_emplace("population", "4").first->second.origin = "config";
    return std::make_unique<Search>(context, registry, problem, settings);
  }

  Context context{"cpu", 1};
  Registry registry;
};

std::string unpacked(const Archive& archive) {
  const std::string frame = archive.to_bytes().substr(kHeaderBytes);
  std::string sections(kMaxExample, '\0');
  sections.resize(ZSTD_decompress(sections.data(), sections.size(), frame.data(), frame.size()));
  return sections;
}

Archive packed(std::string_view sections) {
  std::string frame(ZSTD_compressBound(sections.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), sections.data(), sections.size(), 1));
  return Archive::from_bytes(Archive().to_bytes().substr(0, kHeaderBytes) + frame, "checkpoint");
}

void run_generations(Search& search, std::uint64_t count) {
  search.run({.generations = search.progress().generation + count, .stop_when_solved = false});
}

/// `save` writes the examples, and `load` takes an input into a new search.
Reader archive_reader(void (*save)(const Search&, Archive&),
                      void (*load)(Search&, const Archive&)) {
  const auto searches = std::make_shared<Searches>();
  Reader reader{{}, [searches, load](std::string_view bytes) {
                  if (bytes.empty()) return;
                  const Archive archive = packed(bytes.substr(1));
                  load(*searches->make(static_cast<unsigned char>(bytes.front())), archive);
                }};
  for (std::size_t pick = 0; pick < kSearches.size(); ++pick) {
    const auto search = searches->make(pick);
    run_generations(*search, 2);
    Archive archive;
    save(*search, archive);
    reader.examples.push_back(static_cast<char>(pick) + unpacked(archive));
  }
  return reader;
}

void save_champion(const Search& search, Archive& archive) {
  search.champion()->save(archive, "champion");
  search.problem().model(*search.champion(), nullptr)->save(archive);
}

void use(Model& model) {
  model.figures();
  // One format's refusal must not hide another's fault.
  for (const std::string& format : model.formats()) {
    try {
      model.export_as(format);
    } catch (const InputError&) {
      continue;
    }
  }
}

/// What the commands eval, export and report do.
void use_champion(Search& search, const Archive& archive) {
  Problem& problem = search.problem();
  Context& context = search.population().context();
  if (const std::unique_ptr<Model> alone = problem.load_model(context, archive)) use(*alone);
  Population champion(context, search.task().layout().of_champion(), 1);
  champion.load(archive, "champion");
  const std::unique_ptr<Model> model = problem.model(champion, &archive);
  problem.assess(champion, {.step = {}, .model = model.get()});
  use(*model);
}

}  // namespace

Reader checkpoint_reader() {
  return archive_reader([](const Search& search, Archive& archive) { search.save(archive); },
                        [](Search& search, const Archive& archive) {
                          search.load(archive);
                          run_generations(search, 1);
                        });
}

Reader champion_reader() { return archive_reader(save_champion, use_champion); }

}  // namespace brood::test
