// A network that tells a row's class from the other columns of a table.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include <brood/internal/search_options.hpp>
#include <brood/internal/text.hpp>

#include "catalog.hpp"
#include "classifier.hpp"
#include "neural/neural_problem.hpp"
#include "scaling.hpp"
#include "tables/training_table.hpp"
#include "trainer.hpp"

namespace brood::detail {
namespace {

class Classify final : public NeuralProblem {
 public:
  void options(Options& options) override {
    table_.options(options, "the column that holds each row's class");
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

  void evaluate(Population& candidates, Step step) override { trainer_->score(candidates, step); }

  void save(Archive& archive) const override { archive.put("first_version", first_version_); }
  void load(const Archive& archive) override {
    const auto version =
        archive.has("first_version") ? archive.get<std::uint32_t>("first_version") : 1;
    if (std::exchange(first_version_, version) == version) return;
    train_on(read_examples());
  }

  Verdict assess(const Population& champion, const Assessment& /*assessment*/) override {
    const Classifier classifier(network_of(champion), *context_, columns_);
    if (!held_out_.classes.empty())
      return classifier.judge(held_out_, "held-out rows" + caution_, true);
    return classifier.judge(classifier.examples_in(*table_.open()), "training rows" + caution_,
                            false);
  }

  std::unique_ptr<Model> model(const Population& champion, const Archive* stored) override {
    if (stored != nullptr && stored->version() == 1) {
      use(Scaling::of_version_1(*stored, columns_.inputs.size()));
    } else if (stored != nullptr) {
      signature_ = DescribedNetwork::load(*stored).signature;
    }
    return std::make_unique<Classifier>(network_of(champion), *context_, columns_);
  }
  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override {
    return std::make_unique<Classifier>(DescribedNetwork::load(champion), context,
                                        TrainingColumns::load(champion));
  }

 private:
  static constexpr std::size_t kMaxClasses = 1000;

  [[nodiscard]] const std::vector<std::string>& classes() const { return signature_.output_names; }

  Task classifier_task() {
    signature_.input_names = columns_.inputs;
    Task task = network_task(*context_, static_cast<std::uint32_t>(columns_.inputs.size()),
                             static_cast<std::uint32_t>(classes().size()), "in-8-out",
                             {{"generations", "200"}});
    refuse_recurrence();
    task.validations = 1;
    return task;
  }

  void use(const Scaling& scaling) {
    signature_.offsets = scaling.offsets;
    signature_.factors = scaling.factors;
    signature_.takes_doubles = scaling.doubles;
  }

  void train_on(Examples examples) {
    held_out_ = hold_out(examples, holdout_, Step{split_seed_.value_or(0)}.streams("split")[0]);
    const Rows<double> inputs = rows(std::span(examples.inputs), space_.inputs());
    const Scaling scaling = first_version_ == 1 ? Scaling::in_floats(inputs) : Scaling::of(inputs);
    use(scaling);
    trainer_ = std::make_unique<Trainer>(*context_, space_, scaling.apply(examples.inputs),
                                         examples.classes, sample_);
  }

  /// Also learns the names of the inputs and the classes.
  Examples read_examples() {
    const std::unique_ptr<TableReader> table = table_.open();
    for (const std::string& line : table->notes()) assembly_->note(line);
    columns_ = table_.columns_of(*table);
    Labels labels = table->labels(table->column(columns_.target));
    if (labels.names.size() > kMaxClasses) {
      throw InputError(fmt::format("{}: the column {} has {} classes, and the limit is {}",
                                   table_.name(), quote(columns_.target), labels.names.size(),
                                   kMaxClasses));
    }
    signature_.output_names = std::move(labels.names);
    note_lone_class(labels.indices);
    return {input_numbers(*table, columns_.inputs_in(*table)), std::move(labels.indices)};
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

  TrainingTable table_;
  double holdout_ = 0.25;
  std::optional<std::uint64_t> split_seed_;
  std::uint32_t sample_ = 1024;

  Context* context_ = nullptr;
  Assembly* assembly_ = nullptr;
  /// The format version of the archives that this run began with. Version 1 scaled in floats.
  std::uint32_t first_version_ = Archive::kVersion;
  TrainingColumns columns_;
  std::string caution_;
  Examples held_out_;
  std::unique_ptr<Trainer> trainer_;
};

}  // namespace

void register_classify(Registry& registry) {
  registry.problem<Classify>("classify", "a network that tells the class of a table's rows");
}

}  // namespace brood::detail
