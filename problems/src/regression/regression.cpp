// A formula that gives one column of a table from the others.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <optional>

#include <brood/detail/search_options.hpp>
#include <brood/detail/text.hpp>

#include "calculator.hpp"
#include "catalog.hpp"
#include "fitness.hpp"
#include "scoreboard.hpp"
#include "tables/inputs.hpp"

namespace brood::detail {
namespace {

class Regression final : public Problem {
 public:
  void options(Options& options) override {
    options.add("data", file_, "a CSV or TSV file with a header").required();
    options.add("target", target_, "the column to find a formula for").required();
    options.add("ignore", ignored_, "columns not to learn from");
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
    options.add("tolerance", tolerance_, "solved once 1 - R2 is this small on the held-out rows")
        .range(0, 1);
    options.add("max-size", space_.max_size, "the most nodes in a formula").range(1, 511);
    options.add("max-depth", space_.max_depth, "the most edges from a root to a leaf").range(1, 60);
    options.add("adfs", space_.adfs, "automatically defined functions")
        .range(0, Programs::kMostAdfs);
    options.add("adf-arguments", space_.adf_arguments, "arguments of each ADF")
        .range(1, Programs::kMostArguments);
    options.add("max-adf-size", space_.max_adf_size, "the most nodes in an ADF").range(1, 255);
    plan_.options(options);
  }

  Task setup(Context& context, Assembly& assembly) override {
    context_ = &context;
    scoring_.loss = loss_ == "mse" ? RealLoss::mse : RealLoss::mae;
    split_seed_ = split_seed_.value_or(read<SearchOptions>(assembly.settings()).seed);
    open_table();
    choose_space();
    for (const Formula& formula : read_formulas(formulas_, columns_.inputs))
      starts_.push_back(genome_of(space_, formula));
    return {.space = space_,
            .objectives = {Direction::minimize},
            .noisy = table_->rows() - held_out_rows_ > plan_.sample_rows,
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

  void reserve(const Population& candidates) override {
    require(starts_.size() <= candidates.size(), "there are more --formulas than --population");
    fitness_ = std::make_unique<FormulaFitness>(candidates, split().training, scoring_, plan_);
  }

  void evaluate(Population& candidates, Step step) override {
    if (step.generation == 1) plant_starts(candidates);
    fitness_->evaluate(candidates, step);
    shortlist_.reset();
  }

  bool review(const Population& champion, Step /*step*/, const ShouldStop& /*stop*/) override {
    const auto within = [this](const Dataset& data, double loss) {
      return (scoring_.loss == RealLoss::mse ? loss : loss * loss) <=
             data.negligible_error(tolerance_);
    };
    if (held_out_rows_ == 0 || !within(split().training, champion_fitness(champion))) return false;
    // A quick look first, since a shortlist takes a while.
    RealScore score;
    RealEvaluator(*context_, space_, scoring_)
        .evaluate(champion.genomes<Node>()[0], split().held_out.cases(), {&score, 1});
    return within(split().held_out, score.loss) &&
           board(split().held_out).verdict(tolerance_).solved;
  }

  Verdict assess(const Population& /*champion*/, const Assessment& assessment) override {
    if (!assessment.data) return board(split().held_out).verdict(tolerance_);
    return board(read_other(*assessment.data, shortlist().formulas, true)).verdict(tolerance_);
  }

  std::map<std::string, double> work() override {
    return {{"gp_ops", fitness_ ? static_cast<double>(fitness_->operations()) : 0}};
  }

  [[nodiscard]] std::vector<std::string> formats() const override { return formula_formats(); }
  std::string export_champion(const Population& /*champion*/, std::string_view format) override {
    return export_formula(chosen(), columns_, format);
  }
  std::vector<Figure> illustrate(const Population& /*champion*/) override {
    return board(split().held_out).figures();
  }

  void pick(std::size_t number) override {
    const std::size_t count = shortlist().formulas.size();
    if (number < 1 || number > count)
      throw InputError(fmt::format("--pick must be from 1 to {}, not {}", count, number));
    shortlist().chosen = number - 1;
  }

  std::string predict(const Population& /*champion*/, const std::filesystem::path& table) override {
    const Dataset data = read_other(table, {&chosen(), 1}, false);
    std::string lines;
    for (const float value : calculator().values(chosen(), data.cases()))
      fmt::format_to(std::back_inserter(lines), "{}\n", std::isnan(value) ? NAN : value);
    return lines;
  }

  void save_model(Archive& archive) const override {
    const std::vector<Node> genomes = calculator().pack(shortlist().formulas);
    archive.put("formulas", std::span(genomes));
    archive.put<std::uint64_t>("formulas.chosen", shortlist().chosen);
  }
  void load_model(const Archive& archive) override {
    Shortlist saved{calculator().unpack(archive.array<Node>("formulas")),
                    archive.get<std::uint64_t>("formulas.chosen")};
    require(saved.chosen < saved.formulas.size(), "the champion lacks its chosen formula");
    shortlist_ = std::move(saved);
  }
  void save(Archive& archive) const override { fitness_->records().save(archive); }
  void load(const Archive& archive) override {
    fitness_->records().load(archive);
    shortlist_.reset();
  }

 private:
  void open_table() {
    constexpr std::size_t kFewestToSplit = 20;
    table_ = std::make_unique<Table>(file_);
    marks_ = table_->marks();
    const std::size_t target = table_->column(target_);
    places_ = input_columns(*table_, target, ignored_);
    for (const std::size_t place : places_) columns_.inputs.push_back(table_->names()[place]);
    places_.push_back(target);
    columns_.target = table_->names()[target];

    const std::size_t rows = table_->rows();
    const double share = *(holdout_ = holdout_.value_or(rows < kFewestToSplit ? 0 : 0.25));
    held_out_rows_ = std::min(
        static_cast<std::size_t>(std::llround(share * static_cast<double>(rows))), rows - 1);
  }

  void choose_space() {
    constexpr std::uint32_t kCostWithAdfs = 255;
    const Programs usual =
        real_programs(static_cast<std::uint32_t>(columns_.inputs.size()), functions_);
    space_.inputs = usual.inputs;
    space_.functions = usual.functions;
    space_.function_count = usual.function_count;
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

  /// Exports and predictions do without it.
  const Split& split() const {
    if (split_) return *split_;
    const std::vector<double> wide = input_numbers(*table_, places_);
    const std::vector<float> numbers(wide.begin(), wide.end());
    table_.reset();
    return split_.emplace(*context_, rows(std::span(numbers), places_.size()), held_out_rows_,
                          Step{split_seed_.value_or(0)}.streams("split")[0]);
  }

  /// Another table needs only the columns that `formulas` use. The rest are taken as 0.
  [[nodiscard]] Dataset read_other(const std::filesystem::path& file,
                                   std::span<const Formula> formulas, bool with_target) const {
    std::vector<bool> used(places_.size());
    used.back() = with_target;
    for (const Formula& formula : formulas) {
      formula.walk([&used](const Formula& part) {
        if (part.operands.empty() && !part.node.is_constant()) used[part.node.index()] = true;
      });
    }
    const Table table(file, marks_);
    std::vector<std::size_t> wanted;
    std::vector<std::size_t> found;
    for (std::size_t k = 0; k < used.size(); ++k) {
      if (!used[k]) continue;
      wanted.push_back(k);
      found.push_back(table.column(k < space_.inputs ? columns_.inputs[k] : columns_.target));
    }
    const std::vector<double> wide = table.numbers(found);
    const std::vector<float> numbers(wide.begin(), wide.end());
    std::vector<float> all(table.rows() * used.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
      all[i / wanted.size() * used.size() + wanted[i % wanted.size()]] = numbers[i];
    return {*context_, rows(std::span(all), used.size())};
  }

  Shortlist& shortlist() const {
    if (shortlist_) return *shortlist_;
    require(fitness_ != nullptr, "there are no formulas yet");
    return shortlist_.emplace(make_shortlist(*context_, fitness_->records().formulas(),
                                             split().training, scoring_, tolerance_));
  }
  [[nodiscard]] const Formula& chosen() const { return shortlist().formulas[shortlist().chosen]; }
  [[nodiscard]] Calculator calculator() const { return {*context_, space_.inputs}; }
  [[nodiscard]] Scoreboard board(const Dataset& validation) const {
    return {*context_, shortlist(), columns_, scoring_.loss, split().training, validation};
  }

  std::filesystem::path file_;
  std::string target_;
  std::vector<std::string> ignored_;
  std::optional<double> holdout_;
  std::optional<std::uint64_t> split_seed_;
  std::vector<std::string> functions_{"add",  "sub", "mul", "div", "square",
                                      "sqrt", "exp", "log", "sin", "cos"};
  std::string formulas_;
  std::string loss_ = "mse";
  RealScoring scoring_{.linear_scaling = true};
  double tolerance_ = 1e-9;
  Programs space_ = real_programs(1);
  RowPlan plan_;

  Context* context_ = nullptr;
  Columns columns_;
  /// The table's columns: the inputs, and then the target.
  std::vector<std::size_t> places_;
  MarksInUse marks_;
  std::size_t held_out_rows_ = 0;
  std::vector<std::vector<Node>> starts_;
  // Worked out when they are first needed. The split takes the table's place.
  mutable std::unique_ptr<Table> table_;
  mutable std::optional<Split> split_;
  mutable std::optional<Shortlist> shortlist_;
  std::unique_ptr<FormulaFitness> fitness_;
};

}  // namespace

void register_regression(Registry& registry) {
  registry.problem<Regression>("regression",
                               "a formula that gives a table's column from the others");
}

}  // namespace brood::detail
