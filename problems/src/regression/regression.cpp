// A formula that gives one column of a table from the others.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>

#include <brood/internal/search_options.hpp>
#include <brood/internal/text.hpp>

#include "catalog.hpp"
#include "fitness.hpp"
#include "formula_model.hpp"
#include "formula_space.hpp"
#include "linear_model.hpp"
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
    options
        .add("loss", loss_, "the mean squared or absolute error, or for two classes the log loss")
        .choices({"mse", "mae", "logistic"});
    options.add("weights", weights_, "a column that says how much each row counts");
    options.add("linear-scaling", scoring_.linear_scaling,
                "give each formula its best offset and slope");
    options
        .add("tolerance", tolerance_,
             "if given, a 1 - R2 this small on the held-out rows solves it too")
        .range(0, 1);
    options.add("max-size", max_size_, "the most nodes in a formula; 50, or what --formulas need")
        .range(1, 511);
    options
        .add("max-depth", max_depth_,
             "the most edges from a root to a leaf; 30, or what --formulas need")
        .range(1, 60);
    options
        .add("max-linear-size", max_linear_size_,
             "the most nodes in the linear model; 241, or --max-size if that or --max-depth is "
             "given")
        .range(1, 511);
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
    bounds_ = std::make_unique<InputBounds>(split_->training, scoring_.loss);
    given_ = read_formulas(formulas_, columns_.encoding.feature_names());
    const std::vector<Formula> starts = make_room_for_formulas();
    const std::vector<float> probes = standardization_.table(split_->training.first(kProbes));
    probes_ = Buffer<float>(context, probes);
    const Formulas formulas{space_, searched_size(), rows(probes_.span(), inputs() + 1)};
    Task task{.space = formulas,
              .objectives = {Direction::minimize},
              .noisy = split_->training.count() > plan_.sample_rows,
              .population = usual_population(),
              .validations = 1,
              .miss_words = EpsilonLexicase::kRows / 32,
              .defaults = {{"strategy", "size-pareto"},
                           {"generations", "300"},
                           {"init-min-depth", "1"},
                           {"init-max-depth", "4"},
                           {"crossover", "terms"},
                           {"crossover-rate", "0.25"},
                           {"mutation-rate", "1"},
                           {"function-bias", "0.3"},
                           {"subtree-min-depth", "0"},
                           {"mutation", "terms:8,subtree:0.5,point:2,insert:1,hoist:0.5"}}};
    for (const Formula& start : starts) task.start_from(genome_of(space_, start));
    return task;
  }

  void reserve(const Population& candidates) override {
    if (fitness_) return fitness_->reserve(candidates);
    dataset_ = Dataset(*context_, split_->training, standardization_, scoring_.loss);
    fitness_ =
        std::make_unique<FormulaFitness>(candidates, dataset_, scoring_, plan_, searched_size());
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
    archive.put("reviewed_error", reviewed_error_);
  }
  void load(const Archive& archive) override {
    const Standardization own = standardization_;
    standardization_.load(archive);
    if (standardization_ != own)
      dataset_ = Dataset(*context_, split_->training, standardization_, scoring_.loss);
    fitness_->records().load(archive);
    if (archive.has("reviewed_error")) reviewed_error_ = archive.get<double>("reviewed_error");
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
  static constexpr std::size_t kProbes = 256;

  [[nodiscard]] RealLoss loss() const {
    return loss_ == "mse" ? RealLoss::mse : (loss_ == "mae" ? RealLoss::mae : RealLoss::logistic);
  }
  [[nodiscard]] std::uint32_t inputs() const {
    return static_cast<std::uint32_t>(columns_.encoding.features().size());
  }

  [[nodiscard]] std::unique_ptr<FormulaModel> model_of(Shortlist list) const {
    return std::make_unique<FormulaModel>(columns_, std::move(list),
                                          FormulaModel::Criteria{loss(), tolerance_}, split_.get());
  }

  void read_table(Assembly& assembly) {
    constexpr std::size_t kMinRowsToSplit = 20;
    std::size_t held_out = 0;
    const auto hold_out = [&](TableRows& examples) {
      const std::size_t count = examples.view().count;
      const double share = *(holdout_ = holdout_.value_or(count < kMinRowsToSplit ? 0 : 0.25));
      held_out = std::min<std::size_t>(std::llround(share * static_cast<double>(count)), count - 1);
      shuffle(examples, Step{split_seed_.value_or(0)}.streams("split")[0]);
      std::vector<bool> flags(held_out, true);
      flags.resize(count);
      return flags;
    };
    const bool classifies = scoring_.loss == RealLoss::logistic;
    TrainingTable::Read read = table_.read({classifies ? 2U : 0U, weights_, hold_out});
    for (const std::string& note : read.notes) assembly.note(note);
    columns_ = std::move(read.columns);
    require(!classifies || columns_.classes.size() == 2,
            "--loss logistic needs a target of two classes");
    split_ = std::make_unique<Split>(std::move(read.rows), held_out);
  }

  /// A GPU needs many formulas at once, and the fewer the rows the more.
  [[nodiscard]] std::uint32_t usual_population() const {
    constexpr std::size_t kManyRows = 2048;
    if (!context_->on_gpu()) return 1024;
    return split_->training.count() > kManyRows ? 16'384 : 32'768;
  }

  /// Leaves room for the offset and the slope, unless a formula is so small that it must do
  /// without.
  [[nodiscard]] std::uint32_t searched_size() const {
    constexpr std::uint32_t kRoomy = 32;
    return space_.max_size - (scoring_.linear_scaling && space_.max_size >= kRoomy ? 4 : 0);
  }

  /// The space takes the functions and sizes of the given formulas, so any export can be one.
  /// Returns them as the search sees them.
  std::vector<Formula> make_room_for_formulas() {
    constexpr std::size_t kMax = 511;
    constexpr std::size_t kMaxDepth = 60;
    std::size_t size = 50;
    std::size_t depth = 30;
    std::vector<std::string> functions = functions_;
    std::vector<Formula> starts;
    for (const Formula& formula : given_) {
      size = std::max(size, formula.size() + 4);
      depth = std::max(depth, formula.depth());
      starts.emplace_back(standardization_.for_search(formula))
          .walk([&functions](const Formula& part) {
            if (part.node.arity() > 0)
              functions.push_back(arithmetic::names().at(part.node.index()));
          });
    }
    const bool limited = max_size_ || max_depth_;
    max_size_ = max_size_.value_or(static_cast<std::uint32_t>(std::min(size, kMax)));
    max_depth_ = max_depth_.value_or(static_cast<std::uint32_t>(std::min(depth, kMaxDepth)));
    resolve_space(functions);
    max_linear_size_ = max_linear_size_.value_or(std::max(space_.max_size, limited ? 0U : 241U));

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
            &standardization_, rounding_.get(), bounds_.get(),    plan_.pole_penalty};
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
  [[nodiscard]] bool is_promising(const Population& champion, Step step) {
    constexpr double kWorthFitting = 1e-3;
    const Samples few = split_->training.first(128);
    if (scoring_.loss == RealLoss::logistic)
      return tolerance_ && champion_fitness(champion) <= *tolerance_;
    const auto squared = [this](double loss) { return rules().squared(loss); };
    const double error =
        squared(champion_fitness(champion) / standardization_.loss_factor(scoring_.loss)) *
        std::pow(standardization_.target_scale() / few.unit(), 2);
    const double enough =
        rounding_->most_error() + standardization_.float_error(few) + tolerance_.value_or(0);
    // With noise, each generation would otherwise wait for a look at a champion that is hardly new.
    constexpr double kNews = 0.8;
    if (error <= enough) return true;
    if (error > kNews * reviewed_error_) return false;
    reviewed_error_ = error;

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
    if (!linear_) linear_ = linear_model(split_->training, rules(), max_linear_size_.value_or(1));
    return shortlist_.emplace(
        refine(*context_, std::move(found), *linear_, split_->training, rules()));
  }

  TrainingTable table_;
  std::optional<double> holdout_;
  std::optional<std::uint64_t> split_seed_;
  std::vector<std::string> functions_{"add", "sub", "mul", "div",  "square", "sqrt", "exp",
                                      "log", "sin", "cos", "tanh", "asin",   "min",  "max"};
  std::string formulas_;
  std::string loss_ = "mse";
  std::string weights_;
  RealScoring scoring_{.linear_scaling = true};
  std::optional<double> tolerance_;
  std::optional<std::uint32_t> max_size_;
  std::optional<std::uint32_t> max_depth_;
  std::optional<std::uint32_t> max_linear_size_;
  Programs space_ = real_programs(1);
  RowPlan plan_;

  Context* context_ = nullptr;
  TrainingColumns columns_;
  /// Null for a champion alone.
  std::unique_ptr<Split> split_;
  Standardization standardization_;
  std::unique_ptr<Rounding> rounding_;
  std::unique_ptr<InputBounds> bounds_;
  std::vector<Formula> given_;
  Buffer<float> probes_;
  Dataset dataset_;
  std::unique_ptr<FormulaFitness> fitness_;
  /// That of the latest champion that got a closer look.
  double reviewed_error_ = std::numeric_limits<double>::infinity();
  std::optional<Form> linear_;
  /// Worked out when it is first needed after a generation.
  std::optional<Shortlist> shortlist_;
};

}  // namespace

void register_regression(Registry& registry) {
  registry.problem<Regression>("regression",
                               "a formula that gives a table's column from the others");
}

}  // namespace brood::detail
