// A formula that gives one column of a table from the others.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include <brood/internal/search_options.hpp>
#include <brood/internal/text.hpp>

#include "catalog.hpp"
#include "fitness.hpp"
#include "formula_model.hpp"
#include "refinement.hpp"
#include "tables/training_table.hpp"

namespace brood::detail {
namespace {

class Regression final : public Problem {
 public:
  void options(Options& options) override {
    table_.options(options, "the column to find a formula for");
    options
        .add("holdout", holdout_, "the share of rows kept for validation; 0.25, or 0 below 20 rows")
        .range(0, 0.9);
    options.add("split-seed", split_seed_, "decides which rows those are; --seed if not given");
    options.add("functions", functions_,
                "some of " + alternatives(arithmetic::names()) + ", or of + - * /");
    options.add("formulas", formulas_, "formulas to start from, parted by semicolons");
    options.add("loss", loss_, "the mean squared or absolute error").choices({"mse", "mae"});
    options.add("linear-scaling", scoring_.linear_scaling,
                "give each formula its best offset and slope");
    options
        .add("tolerance", tolerance_,
             "if given, a 1 - R2 this small on the held-out rows solves it too")
        .range(0, 1);
    options.add("max-size", max_size_, "the most nodes in a formula; 63, or what --formulas need")
        .range(1, 511);
    options
        .add("max-depth", max_depth_,
             "the most edges from a root to a leaf; 17, or what --formulas need")
        .range(1, 60);
    options.add("adfs", space_.adfs, "automatically defined functions")
        .range(0, Programs::kMaxAdfs);
    options.add("adf-arguments", space_.adf_arguments, "arguments of each ADF")
        .range(1, Programs::kMaxArguments);
    options.add("max-adf-size", space_.max_adf_size, "the most nodes in an ADF").range(1, 255);
    plan_.options(options);
  }

  Task setup(Context& context, Assembly& assembly) override {
    context_ = &context;
    scoring_.loss = loss();
    split_seed_ = split_seed_.value_or(read<SearchOptions>(assembly.settings()).seed);
    read_table(assembly);
    standardization_ = Standardization(split_->training);
    rounding_ = std::make_unique<Rounding>(split_->training);
    given_ = read_formulas(formulas_, columns_.inputs);
    const std::vector<Formula> starts = make_room_for_formulas();
    Task task{.space = space_,
              .objectives = {Direction::minimize},
              .noisy = split_->training.count() > plan_.sample_rows,
              .validations = 1,
              .miss_words = EpsilonLexicase::kRows / 32,
              .defaults = {{"strategy", "size-pareto"},
                           {"population", "4096"},
                           {"generations", "300"},
                           {"init-min-depth", "1"},
                           {"init-max-depth", "4"},
                           {"crossover-rate", "0.25"},
                           {"mutation-rate", "1"},
                           {"function-bias", "0.3"},
                           {"subtree-min-depth", "0"},
                           {"mutation", "subtree:2,point:3,insert:3,hoist:1"}}};
    for (const Formula& start : starts) task.start_from(genome_of(space_, start));
    return task;
  }

  void reserve(const Population& candidates) override {
    if (fitness_) return fitness_->reserve(candidates);
    dataset_ = Dataset(*context_, split_->training, standardization_, scoring_.loss);
    fitness_ = std::make_unique<FormulaFitness>(candidates, dataset_, scoring_, plan_);
  }

  void evaluate(Population& candidates, Step step) override {
    fitness_->evaluate(candidates, step);
    shortlist_.reset();
  }

  bool review(const Population& champion, Step step, const ShouldStop& /*stop*/) override {
    return split_->held_out.count() > 0 && is_promising(champion, step) &&
           assess(champion, {}).solved;
  }

  void save(Archive& archive) const override {
    standardization_.save(archive);
    fitness_->records().save(archive);
  }
  void load(const Archive& archive) override {
    const Standardization own = standardization_;
    standardization_.load(archive);
    if (standardization_ != own)
      dataset_ = Dataset(*context_, split_->training, standardization_, scoring_.loss);
    fitness_->records().load(archive);
    shortlist_.reset();
  }

  Verdict assess(const Population& /*champion*/, const Assessment& assessment) override {
    if (assessment.model != nullptr)
      return dynamic_cast<FormulaModel&>(*assessment.model).validate();
    return model_of(shortlist())->validate();
  }

  Counters counters() override {
    return {.work = {{"gp_ops", fitness_ ? static_cast<double>(fitness_->operations()) : 0}}};
  }

  /// The formulas come from the best of each size, of which the champion is only one.
  std::unique_ptr<Model> model(const Population& /*champion*/, const Archive* stored) override {
    return model_of(stored != nullptr ? Shortlist::load(*stored, inputs()) : shortlist());
  }

  std::unique_ptr<Model> load_model(Context& /*context*/, const Archive& champion) override {
    columns_ = TrainingColumns::load(champion);
    return model_of(Shortlist::load(champion, inputs()));
  }

 private:
  [[nodiscard]] RealLoss loss() const { return loss_ == "mse" ? RealLoss::mse : RealLoss::mae; }
  [[nodiscard]] std::uint32_t inputs() const {
    return static_cast<std::uint32_t>(columns_.inputs.size());
  }

  [[nodiscard]] std::unique_ptr<FormulaModel> model_of(Shortlist list) const {
    return std::make_unique<FormulaModel>(columns_, std::move(list),
                                          FormulaModel::Criteria{loss(), tolerance_}, split_.get());
  }

  void read_table(Assembly& assembly) {
    constexpr std::size_t kMinRowsToSplit = 20;
    const std::unique_ptr<TableReader> reader = table_.open();
    const TableReader& table = *reader;
    for (const std::string& note : table.notes()) assembly.note(note);
    columns_ = table_.columns_of(table);
    std::vector<std::size_t> places = columns_.inputs_in(table);
    places.push_back(table.column(columns_.target));

    const double share = *(holdout_ = holdout_.value_or(table.rows() < kMinRowsToSplit ? 0 : 0.25));
    const auto held_out =
        static_cast<std::size_t>(std::llround(share * static_cast<double>(table.rows())));
    split_ = std::make_unique<Split>(input_numbers(table, places), places.size(),
                                     std::min(held_out, table.rows() - 1),
                                     Step{split_seed_.value_or(0)}.streams("split")[0]);
  }

  /// The space takes the functions and sizes of the given formulas, so any export can be one.
  /// Returns them as the search sees them.
  std::vector<Formula> make_room_for_formulas() {
    constexpr std::size_t kMax = 511;
    constexpr std::size_t kMaxDepth = 60;
    std::size_t size = space_.max_size;
    std::size_t depth = space_.max_depth;
    std::vector<std::string> functions = functions_;
    std::vector<Formula> starts;
    for (const Formula& formula : given_) {
      size = std::max(size, formula.size());
      depth = std::max(depth, formula.depth());
      starts.emplace_back(standardization_.for_search(formula))
          .walk([&functions](const Formula& part) {
            if (part.node.arity() > 0)
              functions.push_back(arithmetic::names().at(part.node.index()));
          });
    }
    max_size_ = max_size_.value_or(static_cast<std::uint32_t>(std::min(size, kMax)));
    max_depth_ = max_depth_.value_or(static_cast<std::uint32_t>(std::min(depth, kMaxDepth)));
    resolve_space(functions);

    const auto fits = [this](const Formula& formula) {
      return formula.size() <= space_.max_size && formula.depth() <= space_.max_depth;
    };
    require(std::ranges::all_of(given_, fits),
            "one of --formulas passes --max-size or --max-depth");
    // One that the search's floats cannot hold still competes for the result.
    const auto is_float = [](double constant) { return std::abs(constant) < 1e38; };
    std::erase_if(starts, [&](const Formula& start) {
      return !fits(start) || !std::ranges::all_of(start.constants(), is_float);
    });
    return starts;
  }

  void resolve_space(const std::vector<std::string>& functions) {
    constexpr std::uint32_t kCostWithAdfs = 255;
    const Programs usual = real_programs(inputs(), functions);
    space_.inputs = usual.inputs;
    space_.functions = usual.functions;
    space_.function_count = usual.function_count;
    space_.max_size = max_size_.value_or(usual.max_size);
    space_.max_depth = max_depth_.value_or(usual.max_depth);
    space_.max_cost = std::max(space_.max_size, space_.adfs == 0 ? 0 : kCostWithAdfs);
  }

  [[nodiscard]] FormulaRules rules() const {
    return {scoring_,          space_.max_size, space_.max_depth, tolerance_.value_or(0),
            &standardization_, rounding_.get()};
  }

  [[nodiscard]] Formula for_user(const Formula& found) const {
    const Formula formula = standardization_.with_user_inputs(found);
    return scoring_.linear_scaling ? formula : standardization_.with_user_target(formula);
  }

  /// Those that compete for the result without the search.
  [[nodiscard]] std::vector<Formula> outsiders() const {
    std::vector<Formula> all = given_;
    if (auto linear = linear_formula(split_->training, rules())) all.push_back(std::move(*linear));
    return all;
  }

  /// A quick look at a few rows, since a shortlist takes a while.
  [[nodiscard]] bool is_promising(const Population& champion, Step step) const {
    constexpr double kWorthFitting = 1e-3;
    const Samples few = split_->training.first(128);
    const auto squared = [this](double loss) {
      return scoring_.loss == RealLoss::mse ? loss : loss * loss;
    };
    const double error =
        squared(champion_fitness(champion) / standardization_.loss_factor(scoring_.loss)) *
        std::pow(standardization_.target_scale() / few.unit(), 2);
    const double enough =
        rounding_->most_error() + standardization_.float_error(few) + tolerance_.value_or(0);
    if (error <= enough) return true;

    // Floats may blur the inputs too much to show a law.
    std::vector<Formula> formulas = step.generation == 1 ? outsiders() : std::vector<Formula>();
    if (error <= kWorthFitting)
      formulas.push_back(
          for_user(formula_of(space_, download(*context_, champion.genomes<Node>()[0]))));
    return std::ranges::any_of(formulas, [&](const Formula& formula) {
      return std::ranges::any_of(forms_of(formula, few, rules(), 3),
                                 [&](const Form& form) { return squared(form.loss) <= enough; });
    });
  }

  const Shortlist& shortlist() {
    if (shortlist_) return *shortlist_;
    require(fitness_ != nullptr, "there are no formulas yet");
    std::vector<Formula> found = outsiders();
    for (const Formula& record : fitness_->records().formulas()) found.push_back(for_user(record));
    return shortlist_.emplace(refine(*context_, std::move(found), split_->training, rules()));
  }

  TrainingTable table_;
  std::optional<double> holdout_;
  std::optional<std::uint64_t> split_seed_;
  std::vector<std::string> functions_{"add",  "sub", "mul", "div", "square",
                                      "sqrt", "exp", "log", "sin", "cos"};
  std::string formulas_;
  std::string loss_ = "mse";
  RealScoring scoring_{.linear_scaling = true};
  std::optional<double> tolerance_;
  std::optional<std::uint32_t> max_size_;
  std::optional<std::uint32_t> max_depth_;
  Programs space_ = real_programs(1);
  RowPlan plan_;

  Context* context_ = nullptr;
  TrainingColumns columns_;
  /// Null for a champion alone.
  std::unique_ptr<Split> split_;
  Standardization standardization_;
  std::unique_ptr<Rounding> rounding_;
  std::vector<Formula> given_;
  Dataset dataset_;
  std::unique_ptr<FormulaFitness> fitness_;
  /// Worked out when it is first needed after a generation.
  std::optional<Shortlist> shortlist_;
};

}  // namespace

void register_regression(Registry& registry) {
  registry.problem<Regression>("regression",
                               "a formula that gives a table's column from the others");
}

}  // namespace brood::detail
