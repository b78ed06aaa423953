// A network that tells a row's class from the other columns of a table.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <brood/detail/search_options.hpp>
#include <brood/detail/text.hpp>
#include <brood/evaluators/neural.hpp>

#include "catalog.hpp"
#include "escape.hpp"
#include "examples.hpp"
#include "neural/neural_problem.hpp"
#include "scaling.hpp"
#include "tables/inputs.hpp"
#include "tables/training_columns.hpp"
#include "tables/unicode.hpp"
#include "trainer.hpp"

namespace brood::detail {
namespace {

class Classify final : public NeuralProblem {
 public:
  void options(Options& options) override {
    options.add("data", file_, "a table, such as a CSV or TSV file").required();
    options.add("target", target_, "the column that holds each row's class").required();
    options.add("ignore", ignored_, "columns not to learn from");
    options.add("keep-summary-rows", keep_summaries_, "learn from last rows such as Total too");
    options.add("holdout", holdout_, "the share of each class that is kept for validation")
        .range(0, 0.9);
    options.add("split-seed", split_seed_, "decides which rows those are; --seed if not given");
    options.add("sample-rows", sample_, "with more training rows, a generation draws this many")
        .range(1, 1e7);
    NeuralProblem::options(options);
  }

  Task setup(Context& context, Assembly& assembly) override {
    context_ = &context;
    assembly_ = &assembly;
    split_seed_ = split_seed_.value_or(read<SearchOptions>(assembly.settings()).seed);
    Examples examples = read_examples();
    Task task = classifier_task();
    train_on(std::move(examples));
    task.noisy = trainer_->samples();
    return task;
  }

  Task setup_model(Context& /*context*/, Assembly& assembly, const Archive& champion) override {
    assembly_ = &assembly;
    columns_ = TrainingColumns::load(champion);
    surroundings_.output_names = champion.texts("classes");
    require(!columns_.inputs.empty() && !classes().empty(), "the champion's file is damaged");
    use(Scaling::load(champion, columns_.inputs.size()));
    return classifier_task();
  }

  void evaluate(Population& candidates, Step step) override { trainer_->score(candidates, step); }

  /// A table sets no threshold, so a classifier is never solved.
  Verdict assess(const Population& champion, const Assessment& assessment) override {
    const bool fresh = assessment.data || !held_out_.classes.empty();
    Examples others;
    if (assessment.data) {
      others = examples_in(columns_.open(*assessment.data, TableUse::examples, *assembly_));
    } else if (!fresh) {
      others = examples_in(training_table());
    }
    const Examples& examples = others.classes.empty() ? held_out_ : others;
    const std::vector<std::uint32_t> chosen = choose(champion, examples.inputs);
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

  std::string predict(const Population& champion, const std::filesystem::path& file) override {
    const Table table = columns_.open(file, TableUse::questions, *assembly_);
    std::vector<std::string> lines(classes().size());
    std::ranges::transform(classes(), lines.begin(), on_one_line);
    std::vector<std::string> answers;
    for (const std::uint32_t chosen : choose(champion, table.numbers_or_gaps(inputs_of(table))))
      answers.push_back(chosen == kNoClass ? "" : lines[chosen]);
    return answer_lines(answers, *assembly_);
  }

  std::string export_champion(const Population& champion, std::string_view format) override {
    if (scaling_.doubles && format != "dot")
      assembly_->note("floats cannot hold this table's columns, so the export takes doubles");
    return NeuralProblem::export_champion(champion, format);
  }

  void save_model(Archive& archive) const override {
    columns_.save(archive);
    archive.put_texts("classes", classes());
    scaling_.save(archive);
    save(archive);
  }
  void load_model(const Archive& archive) override {
    load(archive);
    use(Scaling::load(archive, columns_.inputs.size()));
  }

  void save(Archive& archive) const override { archive.put("first_version", first_version_); }
  void load(const Archive& archive) override {
    const auto version =
        archive.has("first_version") ? archive.get<std::uint32_t>("first_version") : 1;
    if (std::exchange(first_version_, version) == version) return;
    train_on(read_examples());
  }

 private:
  static constexpr std::size_t kMostClasses = 1000;
  static constexpr std::uint32_t kNoClass = std::numeric_limits<std::uint32_t>::max();

  [[nodiscard]] const std::vector<std::string>& classes() const {
    return surroundings_.output_names;
  }

  Task classifier_task() {
    surroundings_.input_names = columns_.inputs;
    Task task = network_task(*context_, static_cast<std::uint32_t>(columns_.inputs.size()),
                             static_cast<std::uint32_t>(classes().size()), "in-8-out",
                             {{"generations", "200"}});
    refuse_recurrence();
    task.validations = 1;
    return task;
  }

  void use(Scaling scaling) {
    scaling_ = std::move(scaling);
    surroundings_.offsets = scaling_.offsets;
    surroundings_.factors = scaling_.factors;
    surroundings_.takes_doubles = scaling_.doubles;
  }

  void train_on(Examples examples) {
    held_out_ = hold_out(examples, holdout_, Step{split_seed_.value_or(0)}.streams("split")[0]);
    const Rows<double> inputs = rows(std::span(examples.inputs), space_.inputs());
    use(first_version_ == 1 ? Scaling::in_floats(inputs) : Scaling::of(inputs));
    trainer_ = std::make_unique<Trainer>(*context_, space_, scaling_.apply(examples.inputs),
                                         examples.classes, sample_);
  }

  [[nodiscard]] Table training_table() const {
    return Table(file_, {}, keep_summaries_ ? TableUse::questions : TableUse::examples);
  }

  /// Also learns the names of the inputs and the classes.
  Examples read_examples() {
    const Table table = training_table();
    for (const std::string& line : table.notes()) assembly_->note(line);
    const std::size_t target = table.column(target_);
    const std::vector<std::size_t> inputs = input_columns(table, target, ignored_);
    Labels labels = table.labels(target);
    if (labels.names.size() > kMostClasses) {
      throw InputError(fmt::format("{}: the column {} has {} classes, and the limit is {}",
                                   file_.string(), quote(target_), labels.names.size(),
                                   kMostClasses));
    }
    columns_ = {table.names(), {}, table.names()[target], table.marks()};
    for (const std::size_t column : inputs) columns_.inputs.push_back(table.names()[column]);
    surroundings_.output_names = std::move(labels.names);
    note_lone_class(labels.indices);
    return {input_numbers(table, inputs), std::move(labels.indices)};
  }

  /// A class of one row is most often a slip of the pen.
  void note_lone_class(std::span<const std::uint32_t> labels) {
    std::vector<std::size_t> counts(classes().size());
    for (const std::uint32_t label : labels) ++counts[label];
    if (counts.size() == 1) {
      caution_ = "; there is only one class, so nothing can be wrong";
    } else if (const auto lone = std::ranges::find(counts, 1); lone != counts.end()) {
      caution_ =
          fmt::format("; the class {} has only one row", quote(classes()[lone - counts.begin()]));
    }
  }

  [[nodiscard]] std::vector<std::size_t> inputs_of(const Table& table) const {
    std::vector<std::size_t> columns;
    columns.reserve(columns_.inputs.size());
    for (const std::string& name : columns_.inputs) columns.push_back(table.column(name));
    return columns;
  }

  [[nodiscard]] Examples examples_in(const Table& table) const {
    const std::vector<std::string>& known = classes();
    Labels labels = table.labels(table.column(columns_.target));
    std::vector<std::uint32_t> places;
    for (const std::string& name : labels.names) {
      const auto found = std::ranges::find(known, decomposed(name), decomposed);
      if (found == known.end()) {
        throw InputError(
            fmt::format("the champion knows no class {}{}", quote(name), suggestion(name, known)));
      }
      places.push_back(static_cast<std::uint32_t>(found - known.begin()));
    }
    for (std::uint32_t& label : labels.indices) label = places[label];
    return {table.numbers(inputs_of(table)), std::move(labels.indices)};
  }

  /// The class with the largest output, for each row of unscaled `inputs`. It is kNoClass where an
  /// input or output is not finite.
  [[nodiscard]] std::vector<std::uint32_t> choose(const Population& champion,
                                                  std::span<const double> inputs) const {
    constexpr std::size_t kRowsAtOnce = 16'384;
    const auto finite = [](std::span<const float> values) {
      return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
    };
    const std::vector<float> scaled = scaling_.apply(inputs);
    const Rows<const float> all = rows(std::span(scaled), space_.inputs());
    NetworkEvaluator evaluator(champion.context(), space_);
    std::vector<std::uint32_t> chosen;
    std::vector<float> outputs;
    for (std::size_t first = 0; first < all.count; first += kRowsAtOnce) {
      const Rows<const float> part = all.slice(first, std::min(kRowsAtOnce, all.count - first));
      outputs.resize(part.count * space_.outputs());
      evaluator.evaluate(champion.genomes<std::uint32_t>()[0], part.flat(), outputs);
      for (std::size_t row = 0; row < part.count; ++row) {
        const std::span scores = rows(std::span(outputs), space_.outputs())[row];
        const auto best =
            static_cast<std::uint32_t>(std::ranges::max_element(scores) - scores.begin());
        chosen.push_back(finite(part[row]) && finite(scores) ? best : kNoClass);
      }
    }
    return chosen;
  }

  std::filesystem::path file_;
  std::string target_;
  std::vector<std::string> ignored_;
  bool keep_summaries_ = false;
  double holdout_ = 0.25;
  std::optional<std::uint64_t> split_seed_;
  std::uint32_t sample_ = 1024;

  Context* context_ = nullptr;
  Assembly* assembly_ = nullptr;
  /// Of the archives that this run began with. Version 1 took every row, and scaled in floats.
  std::uint32_t first_version_ = Archive::kVersion;
  TrainingColumns columns_;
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
