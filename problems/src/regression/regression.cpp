// A formula that gives one column of a table from the others.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <optional>

#include <brood/detail/search_options.hpp>
#include <brood/detail/text.hpp>

#include "catalog.hpp"
#include "fitness.hpp"
#include "other_tables.hpp"
#include "refinement.hpp"
#include "scoreboard.hpp"
#include "tables/inputs.hpp"

namespace brood::detail {
namespace {

class Regression final : public Problem {
 public:
  void options(Options& options) override {
    options.add("data", file_, "a table, such as a CSV file").required();
    options.add("target", target_, "the column to find a formula for").required();
    options.add("ignore", ignored_, "columns not to learn from");
    options.add("keep-summary-rows", keep_summaries_, "learn from last rows such as Total too");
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
        .range(0, Programs::kMostAdfs);
    options.add("adf-arguments", space_.adf_arguments, "arguments of each ADF")
        .range(1, Programs::kMostArguments);
    options.add("max-adf-size", space_.max_adf_size, "the most nodes in an ADF").range(1, 255);
    plan_.options(options);
  }

  Task setup(Context& context, Assembly& assembly) override {
    begin(context, assembly);
    read_table();
    frame_ = Frame(split_->training);
    rounding_ = std::make_unique<Rounding>(split_->training);
    given_ = read_formulas(formulas_, columns_.inputs);
    make_room_for_formulas();
    return {.space = space_,
            .objectives = {Direction::minimize},
            .noisy = split_->training.count() > plan_.sample_rows,
            .validations = 1,
            .miss_words = NearMisses::kRows / 32,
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
  }

  Task setup_model(Context& context, Assembly& assembly, const Archive& champion) override {
    begin(context, assembly);
    columns_ = TrainingColumns::load(champion);
    load_model(champion);
    // The search's own program is of no use without its table, and is only loaded.
    max_size_ = champion.get<std::uint32_t>("max_size");
    max_depth_ = champion.get<std::uint32_t>("max_depth");
    resolve_space(arithmetic::names());
    return {.space = space_, .objectives = {Direction::minimize}};
  }

  void reserve(const Population& candidates) override {
    require(starts_.size() <= candidates.size(), "there are more --formulas than --population");
    dataset_ = Dataset(*context_, split_->training, frame_, scoring_.loss);
    fitness_ = std::make_unique<FormulaFitness>(candidates, dataset_, scoring_, plan_);
  }

  void evaluate(Population& candidates, Step step) override {
    if (step.generation == 1) plant_starts(candidates);
    fitness_->evaluate(candidates, step);
    shortlist_.reset();
  }

  bool review(const Population& champion, Step step, const ShouldStop& /*stop*/) override {
    return split_->held_out.count() > 0 && is_promising(champion, step) &&
           assess(champion, {}).solved;
  }

  Verdict assess(const Population& /*champion*/, const Assessment& assessment) override {
    if (!assessment.data) return board(split_->held_out).verdict(split_->all, tolerance_);
    const std::vector<double> cells =
        read_examples(columns_, *assessment.data, shortlist().formulas, *assembly_);
    const Samples other(rows(std::span(cells), columns_.inputs.size() + 1));
    return board(other).verdict(other, tolerance_);
  }

  std::map<std::string, double> work() override {
    return {{"gp_ops", fitness_ ? static_cast<double>(fitness_->operations()) : 0}};
  }

  [[nodiscard]] std::vector<std::string> formats() const override { return formula_formats(); }

  std::string export_champion(const Population& /*champion*/, std::string_view format) override {
    return export_formula(chosen(), {columns_.inputs, columns_.target}, format);
  }

  std::vector<Figure> illustrate(const Population& /*champion*/) override {
    return board(split_ ? split_->held_out : Samples()).figures();
  }

  void pick(std::size_t number) override {
    const std::size_t count = shortlist().formulas.size();
    if (number < 1 || number > count)
      throw InputError(fmt::format("--pick must be from 1 to {}, not {}", count, number));
    shortlist().chosen = number - 1;
  }

  std::string predict(const Population& /*champion*/, const std::filesystem::path& table) override {
    return predict_rows(columns_, table, chosen(), *assembly_);
  }

  void save_model(Archive& archive) const override {
    columns_.save(archive);
    shortlist().save(archive);
    archive.put("max_size", space_.max_size);
    archive.put("max_depth", space_.max_depth);
  }
  void load_model(const Archive& archive) override {
    shortlist_ = Shortlist::load(archive, static_cast<std::uint32_t>(columns_.inputs.size()));
  }

  void save(Archive& archive) const override {
    frame_.save(archive);
    fitness_->records().save(archive);
  }
  void load(const Archive& archive) override {
    const Frame own = frame_;
    frame_.load(archive);
    if (frame_ != own) dataset_ = Dataset(*context_, split_->training, frame_, scoring_.loss);
    fitness_->records().load(archive);
    shortlist_.reset();
  }

 private:
  void begin(Context& context, Assembly& assembly) {
    context_ = &context;
    assembly_ = &assembly;
    scoring_.loss = loss_ == "mse" ? RealLoss::mse : RealLoss::mae;
    split_seed_ = split_seed_.value_or(read<SearchOptions>(assembly.settings()).seed);
  }

  void read_table() {
    constexpr std::size_t kFewestToSplit = 20;
    const Table table(file_, {}, keep_summaries_ ? TableUse::questions : TableUse::examples);
    const std::size_t target = table.column(target_);
    std::vector<std::size_t> places = input_columns(table, target, ignored_);
    columns_ = {table.names(), {}, table.names()[target], table.marks()};
    for (const std::size_t place : places) columns_.inputs.push_back(table.names()[place]);
    places.push_back(target);
    for (const std::string& note : table.notes()) assembly_->note(note);

    const double share = *(holdout_ = holdout_.value_or(table.rows() < kFewestToSplit ? 0 : 0.25));
    const auto held_out =
        static_cast<std::size_t>(std::llround(share * static_cast<double>(table.rows())));
    split_ = std::make_unique<Split>(input_numbers(table, places), places.size(),
                                     std::min(held_out, table.rows() - 1),
                                     Step{split_seed_.value_or(0)}.streams("split")[0]);
  }

  /// The space takes the functions and sizes of the given formulas, so any export can be one.
  void make_room_for_formulas() {
    constexpr std::size_t kLargest = 511;
    constexpr std::size_t kDeepest = 60;
    std::size_t size = space_.max_size;
    std::size_t depth = space_.max_depth;
    std::vector<std::string> functions = functions_;
    std::vector<Formula> starts;
    for (const Formula& formula : given_) {
      size = std::max(size, formula.size());
      depth = std::max(depth, formula.depth());
      starts.emplace_back(frame_.for_search(formula)).walk([&functions](const Formula& part) {
        if (part.node.arity() > 0) functions.push_back(arithmetic::names().at(part.node.index()));
      });
    }
    max_size_ = max_size_.value_or(static_cast<std::uint32_t>(std::min(size, kLargest)));
    max_depth_ = max_depth_.value_or(static_cast<std::uint32_t>(std::min(depth, kDeepest)));
    resolve_space(functions);

    const auto fits = [this](const Formula& formula) {
      return formula.size() <= space_.max_size && formula.depth() <= space_.max_depth;
    };
    require(std::ranges::all_of(given_, fits),
            "one of --formulas passes --max-size or --max-depth");
    // One that the search's floats cannot hold still competes for the result.
    const auto is_float = [](double constant) { return std::abs(constant) < 1e38; };
    for (const Formula& start : starts) {
      if (fits(start) && std::ranges::all_of(start.constants(), is_float))
        starts_.push_back(genome_of(space_, start));
    }
  }

  void resolve_space(const std::vector<std::string>& functions) {
    constexpr std::uint32_t kCostWithAdfs = 255;
    const Programs usual =
        real_programs(static_cast<std::uint32_t>(columns_.inputs.size()), functions);
    space_.inputs = usual.inputs;
    space_.functions = usual.functions;
    space_.function_count = usual.function_count;
    space_.max_size = max_size_.value_or(usual.max_size);
    space_.max_depth = max_depth_.value_or(usual.max_depth);
    space_.max_cost = std::max(space_.max_size, space_.adfs == 0 ? 0 : kCostWithAdfs);
  }

  /// The given formulas share a sixteenth of the first generation.
  void plant_starts(Population& candidates) const {
    if (starts_.empty()) return;
    const std::size_t count = std::max(starts_.size(), candidates.size() / 16);
    std::vector<Node> genomes;
    for (std::size_t i = 0; i < count; ++i) {
      const std::vector<Node>& start = starts_[i % starts_.size()];
      genomes.insert(genomes.end(), start.begin(), start.end());
    }
    copy(*context_, candidates.genomes<Node>().slice(0, count).flat(), genomes);
  }

  [[nodiscard]] FormulaRules rules() const {
    return {scoring_, space_.max_size, space_.max_depth, tolerance_.value_or(0),
            &frame_,  rounding_.get()};
  }

  [[nodiscard]] Formula for_user(const Formula& found) const {
    const Formula formula = frame_.with_user_inputs(found);
    return scoring_.linear_scaling ? formula : frame_.with_user_target(formula);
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
    const double error = squared(champion_fitness(champion) / frame_.loss_factor(scoring_.loss)) *
                         std::pow(frame_.target_scale() / few.unit(), 2);
    const double enough =
        rounding_->most_error() + frame_.float_error(few) + tolerance_.value_or(0);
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

  Shortlist& shortlist() const {
    if (shortlist_) return *shortlist_;
    require(fitness_ != nullptr, "there are no formulas yet");
    std::vector<Formula> found = outsiders();
    for (const Formula& record : fitness_->records().formulas()) found.push_back(for_user(record));
    return shortlist_.emplace(refine(*context_, std::move(found), split_->training, rules()));
  }

  [[nodiscard]] const Formula& chosen() const { return shortlist().formulas[shortlist().chosen]; }

  [[nodiscard]] Scoreboard board(const Samples& validation) const {
    return {shortlist(),
            {columns_.inputs, columns_.target},
            scoring_.loss,
            split_ ? split_->training : Samples(),
            validation};
  }

  std::filesystem::path file_;
  std::string target_;
  std::vector<std::string> ignored_;
  bool keep_summaries_ = false;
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
  Assembly* assembly_ = nullptr;
  TrainingColumns columns_;
  /// Null for a champion alone.
  std::unique_ptr<Split> split_;
  Frame frame_;
  std::unique_ptr<Rounding> rounding_;
  std::vector<Formula> given_;
  std::vector<std::vector<Node>> starts_;
  Dataset dataset_;
  std::unique_ptr<FormulaFitness> fitness_;
  /// Worked out when it is first needed after a generation.
  mutable std::optional<Shortlist> shortlist_;
};

}  // namespace

void register_regression(Registry& registry) {
  registry.problem<Regression>("regression",
                               "a formula that gives a table's column from the others");
}

}  // namespace brood::detail
