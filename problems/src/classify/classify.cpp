// A network that tells a row's class from the other columns of a table.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include <brood/detail/search_options.hpp>
#include <brood/detail/text.hpp>
#include <brood/evaluators/neural.hpp>

#include "catalog.hpp"
#include "escape.hpp"
#include "neural/neural_problem.hpp"
#include "tables/inputs.hpp"
#include "trainer.hpp"

namespace brood::detail {
namespace {

class Classify final : public NeuralProblem {
 public:
  void options(Options& options) override {
    options.add("data", file_, "a CSV or TSV file with a header").required();
    options.add("target", target_, "the column that holds each row's class").required();
    options.add("ignore", ignored_, "columns not to learn from");
    options.add("holdout", holdout_, "the share of each class that is kept for validation")
        .range(0, 0.9);
    options.add("split-seed", split_seed_, "decides which rows those are; --seed if not given");
    options.add("sample-rows", sample_, "with more training rows, a generation draws this many")
        .range(1, 1e7);
    NeuralProblem::options(options);
  }

  Task setup(Context& context, Assembly& assembly) override {
    Examples training = read_examples();
    const auto width = static_cast<std::uint32_t>(surroundings_.input_names.size());
    Task task = network_task(width, static_cast<std::uint32_t>(surroundings_.output_names.size()),
                             "in-8-out", {{"generations", "200"}});
    refuse_recurrence();

    split_seed_ = split_seed_.value_or(read<SearchOptions>(assembly.settings()).seed);
    held_out_ = hold_out(training, holdout_, Step{*split_seed_}.streams("split")[0]);
    use(Scaling(rows(std::span(training.inputs), width)));
    scaling_.apply(training.inputs);
    trainer_ = std::make_unique<Trainer>(context, space_, training, sample_);
    task.noisy = trainer_->samples();
    task.validations = 1;
    return task;
  }

  void evaluate(Population& candidates, Step step) override { trainer_->score(candidates, step); }

  Verdict assess(const Population& champion, const Assessment& assessment) override {
    const bool fresh = assessment.data || !held_out_.classes.empty();
    Examples examples = held_out_;
    if (assessment.data || !fresh)
      examples = examples_in(Table(assessment.data.value_or(file_), marks_));
    const std::vector<std::uint32_t> chosen = choose(champion, std::move(examples.inputs));
    std::size_t right = 0;
    for (std::size_t i = 0; i < chosen.size(); ++i)
      right += chosen[i] == examples.classes[i] ? 1 : 0;
    const char* kind = fresh ? "held-out " : "training ";
    return {.fitness = static_cast<double>(right) / static_cast<double>(chosen.size()),
            .held_out = fresh,
            .evidence = fmt::format("right on {} of {} {}rows{}", right, chosen.size(),
                                    assessment.data ? "" : kind, caution_),
            .evaluations = 1};
  }

  std::string predict(const Population& champion, const std::filesystem::path& table) override {
    std::string lines;
    for (const std::uint32_t chosen : choose(champion, inputs_in(Table(table, marks_)))) {
      lines += on_one_line(surroundings_.output_names[chosen]) + '\n';
    }
    return lines;
  }

  void save_model(Archive& archive) const override {
    archive.put("scaling.offsets", std::span(scaling_.offsets));
    archive.put("scaling.factors", std::span(scaling_.factors));
  }
  void load_model(const Archive& archive) override {
    Context host("cpu", 1);
    Scaling saved = scaling_;
    archive.get("scaling.offsets", host, std::span(saved.offsets));
    archive.get("scaling.factors", host, std::span(saved.factors));
    use(std::move(saved));
  }

 private:
  static constexpr std::size_t kMostClasses = 1000;

  void use(Scaling scaling) {
    scaling_ = std::move(scaling);
    surroundings_.offsets = scaling_.offsets;
    surroundings_.factors = scaling_.factors;
  }

  /// Also learns the names of the inputs and the classes.
  Examples read_examples() {
    const Table table(file_);
    marks_ = table.marks();
    const std::size_t target = table.column(target_);
    const std::vector<std::size_t> columns = input_columns(table, target, ignored_);
    Labels labels = table.labels(target);
    if (labels.names.size() > kMostClasses) {
      throw InputError(fmt::format("{}: the column {} has {} classes, and the limit is {}",
                                   file_.string(), quote(target_), labels.names.size(),
                                   kMostClasses));
    }
    for (const std::size_t column : columns)
      surroundings_.input_names.push_back(table.names()[column]);
    surroundings_.output_names = std::move(labels.names);
    note_lone_class(labels.indices);
    const std::vector<double> numbers = input_numbers(table, columns);
    return {{numbers.begin(), numbers.end()}, std::move(labels.indices)};
  }

  /// A class of one row is most often a slip of the pen.
  void note_lone_class(std::span<const std::uint32_t> classes) {
    std::vector<std::size_t> counts(surroundings_.output_names.size());
    for (const std::uint32_t label : classes) ++counts[label];
    if (const auto lone = std::ranges::find(counts, 1); lone != counts.end()) {
      caution_ = fmt::format("; the class {} has only one row",
                             quote(surroundings_.output_names[lone - counts.begin()]));
    }
  }

  [[nodiscard]] std::vector<float> inputs_in(const Table& table) const {
    std::vector<std::size_t> columns;
    columns.reserve(surroundings_.input_names.size());
    for (const std::string& name : surroundings_.input_names) columns.push_back(table.column(name));
    const std::vector<double> numbers = table.numbers(columns);
    return {numbers.begin(), numbers.end()};
  }

  [[nodiscard]] Examples examples_in(const Table& table) const {
    const std::vector<std::string>& known = surroundings_.output_names;
    Labels labels = table.labels(table.column(target_));
    std::vector<std::uint32_t> classes;
    for (const std::string& name : labels.names) {
      const auto found = std::ranges::find(known, name);
      if (found == known.end()) {
        throw InputError(
            fmt::format("the champion knows no class {}{}", quote(name), suggestion(name, known)));
      }
      classes.push_back(static_cast<std::uint32_t>(found - known.begin()));
    }
    for (std::uint32_t& label : labels.indices) label = classes[label];
    return {inputs_in(table), std::move(labels.indices)};
  }

  /// The class with the largest output, for each row of unscaled `inputs`.
  [[nodiscard]] std::vector<std::uint32_t> choose(const Population& champion,
                                                  std::vector<float> inputs) const {
    constexpr std::size_t kRowsAtOnce = 16'384;
    scaling_.apply(inputs);
    const Rows<const float> all = rows(std::span(inputs), space_.inputs());
    NetworkEvaluator evaluator(champion.context(), space_);
    std::vector<std::uint32_t> chosen;
    std::vector<float> outputs;
    for (std::size_t first = 0; first < all.count; first += kRowsAtOnce) {
      const Rows<const float> part = all.slice(first, std::min(kRowsAtOnce, all.count - first));
      outputs.resize(part.count * space_.outputs());
      evaluator.evaluate(champion.genomes<std::uint32_t>()[0], part.flat(), outputs);
      for (std::size_t row = 0; row < part.count; ++row) {
        const std::span scores = rows(std::span(outputs), space_.outputs())[row];
        chosen.push_back(
            static_cast<std::uint32_t>(std::ranges::max_element(scores) - scores.begin()));
      }
    }
    return chosen;
  }

  std::filesystem::path file_;
  std::string target_;
  std::vector<std::string> ignored_;
  double holdout_ = 0.25;
  std::optional<std::uint64_t> split_seed_;
  std::uint32_t sample_ = 1024;

  MarksInUse marks_;
  std::string caution_;
  Scaling scaling_;
  Examples held_out_;
  std::unique_ptr<Trainer> trainer_;
};

}  // namespace

void register_classify(Registry& registry) {
  registry.problem<Classify>("classify", "a network that tells the class of a table's rows");
}

}  // namespace brood::detail
