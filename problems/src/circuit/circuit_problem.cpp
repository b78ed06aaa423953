// `circuit` is one of two problems: a graph that stays right, or trees that grow from nothing.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <brood/internal/text.hpp>

#include "boolean/boolean_problem.hpp"
#include "boolean/circuit_model.hpp"
#include "catalog.hpp"
#include "graph_model.hpp"
#include "graph_problem.hpp"

namespace brood::detail {
namespace {

class TableTrees final : public BooleanProblem {
 public:
  explicit TableTrees(const std::optional<Source>& table)
      : BooleanProblem("circuit"), table_(&table) {}

  /// On a small table, or several outputs, tournaments stall a few bits short and lexicase does
  /// not.
  Task setup(Context& context, Assembly& assembly) override {
    Task task = BooleanProblem::setup(context, assembly);
    const auto& space = task.space.as<Programs>();
    if (!task.noisy && (space.inputs <= 10 || space.outputs > 1)) {
      task.defaults.insert({{"selection", "lexicase"}, {"lexicase-pool", "64"}});
    }
    return task;
  }

  Verdict assess(const Population& champion, const Assessment& assessment) override {
    Verdict verdict = BooleanProblem::assess(champion, assessment);
    std::unique_ptr<Model> own;
    if (verdict.solved && assessment.model == nullptr) own = model(champion, nullptr);
    if (const auto* trees = dynamic_cast<const CircuitModel*>(own ? own.get() : assessment.model);
        trees != nullptr && verdict.solved)
      describe_size(trees->netlist(), verdict);
    return verdict;
  }

 private:
  [[nodiscard]] Cover make_table() const override {
    if (!table_->has_value()) throw InputError("circuit needs --table");
    return read_truth_table(**table_);
  }

  const std::optional<Source>* table_;
};

std::set<std::string> option_names(Component& component) {
  Options options;
  component.options(options);
  std::set<std::string> names;
  for (const Declaration& option : options.declarations()) names.insert(option.name);
  return names;
}

/// The first setting that is one of `names`.
const Settings::value_type* find_setting(const Settings& settings,
                                         const std::set<std::string>& names) {
  const auto found = std::ranges::find_if(
      settings, [&](const auto& named) { return names.contains(unqualified(named.first)); });
  return found == settings.end() ? nullptr : &*found;
}

/// Whether the settings name, or give an option to, a component that `is_meant`.
template <class Predicate>
bool settings_use(const Assembly& assembly, Predicate is_meant) {
  const Settings& settings = assembly.settings();
  return std::ranges::any_of(assembly.registry().entries(), [&](const Registry::Entry& entry) {
    if (!is_meant(entry)) return false;
    if (find_setting(settings, option_names(*entry.make())) != nullptr) return true;
    const auto* named = find_setting(settings, {entry.kind});
    return named != nullptr &&
           std::ranges::any_of(named->second.texts, [&](const std::string& text) {
             return std::ranges::count(split(text, ",:"), entry.name) > 0;
           });
  });
}

class CircuitProblem final : public Problem {
 public:
  void options(Options& options) override {
    options.add("table", table_, "the truth table, an Espresso .pla or IWLS .truth file");
    options.add("genome", genome_, "graph, unless an option is given that only trees have")
        .choices({"graph", "tree"});
    options.add_mode([this] { return chosen_ != &trees_; }, [&] { graph_.options(options); });
    options.add_mode([this] { return chosen_ != &graph_; }, [&] { trees_.options(options); });
  }

  Task setup(Context& context, Assembly& assembly) override {
    choose(assembly);
    Task task = chosen_->setup(context, assembly);
    if (chosen_ == &trees_) return task;
    // Demes select for themselves.
    const auto is_selection = [](const Registry::Entry& entry) {
      return entry.kind == Selection::kKind;
    };
    const bool needs_ga = task.objectives.size() == 1 &&
                          (settings_use(assembly, is_selection) ||
                           find_setting(assembly.settings(), {"elites", "parsimony"}) != nullptr);
    if (needs_ga) task.defaults["strategy"] = "ga";
    // One thread would give them one individual, which is too few for other strategies.
    if (needs_ga || assembly.settings().contains("strategy")) task.timed_population.reset();
    return task;
  }

  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override {
    return GraphModel::is_in(champion) ? graph_.load_model(context, champion)
                                       : trees_.load_model(context, champion);
  }

  void reserve(const Population& candidates) override { chosen_->reserve(candidates); }
  void evaluate(Population& candidates, Step step) override { chosen_->evaluate(candidates, step); }
  bool follow(const Population& champion, double fitness) override {
    return chosen_->follow(champion, fitness);
  }
  bool review(const Population& champion, Step step, const ShouldStop& stop) override {
    return chosen_->review(champion, step, stop);
  }
  void save(Archive& archive) const override { chosen_->save(archive); }
  void load(const Archive& archive) override { chosen_->load(archive); }
  Verdict assess(const Population& champion, const Assessment& assessment) override {
    return chosen_->assess(champion, assessment);
  }
  Counters counters() override { return chosen_->counters(); }
  std::unique_ptr<Model> model(const Population& champion, const Archive* stored) override {
    return chosen_->model(champion, stored);
  }

 private:
  void choose(Assembly& assembly) {
    const auto* of_trees = find_setting(assembly.settings(), option_names(trees_));
    const auto* of_graphs = find_setting(assembly.settings(), option_names(graph_));
    // Lexicase goes by the cases that an individual gets wrong.
    const auto needs_trees = [](const Registry::Entry& entry) {
      return entry.space == Programs::kName || entry.name == "lexicase";
    };
    if (!genome_)
      genome_ = of_trees != nullptr || settings_use(assembly, needs_trees) ? "tree" : "graph";
    const bool trees = genome_ == "tree";
    chosen_ = trees ? static_cast<Problem*>(&trees_) : &graph_;
    const auto* idle = trees ? of_graphs : of_trees;
    if (idle == nullptr) return;
    const std::string fault =
        fmt::format("{} is an option of --genome {}, which this run does not use", idle->first,
                    trees ? "graph" : "tree");
    if (idle->second.origin.empty()) throw InputError("--" + fault);
    assembly.note(fmt::format("{}: {}", idle->second.origin, fault));
  }

  std::optional<Source> table_;
  std::optional<std::string> genome_;
  GraphProblem graph_{table_};
  TableTrees trees_{table_};
  Problem* chosen_ = nullptr;
};

}  // namespace

void register_circuit(Registry& registry) {
  registry.problem<CircuitProblem>("circuit",
                                   "a small circuit for your own truth table or netlist");
}

}  // namespace brood::detail
