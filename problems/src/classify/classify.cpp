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
#include "pretraining.hpp"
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
    options
        .add("fit-steps", fit_steps_,
             "steps of gradient descent that give evolution its start; 300 to 3000, by the rows")
        .range(0, 1e8);
    options
        .add("weight-decay", decay_,
             "the loss adds this times half of the weights' squares; by cross-validation if not "
             "given")
        .range(0, 1000);
    NeuralProblem::options(options);
  }

  Task setup(Context& context, Assembly& assembly) override {
    context_ = &context;
    assembly_ = &assembly;
    const std::uint64_t seed = read<SearchOptions>(assembly.settings()).seed;
    split_seed_ = split_seed_.value_or(seed);
    read_examples();
    Task task = classifier_task();
    prepare_training();
    task.noisy = trainer_->samples();
    loss_.decay = decay_.value_or(0);
    fit_steps_ = fit_steps_.value_or(usual_descent_steps(training_.classes.size()));
    if (fit_steps_ > 0U)
      task.find_starts = [this, seed](Task& own, const ShouldStop& stop) {
        pretrain(own, seed, stop);
      };
    return task;
  }

  void evaluate(Population& candidates, Step step) override {
    trainer_->score(candidates, step, loss_);
  }

  void save(Archive& archive) const override {
    archive.put("first_version", first_version_);
    archive.put("loss.sharpness", loss_.sharpness);
    archive.put("loss.decay", loss_.decay);
    archive.put("output_scale", signature_.output_scale);
  }
  void load(const Archive& archive) override {
    if (archive.has("output_scale")) {
      loss_ = {archive.get<float>("loss.sharpness"), archive.get<float>("loss.decay")};
      signature_.output_scale = archive.get<float>("output_scale");
    }
    const auto version =
        archive.has("first_version") ? archive.get<std::uint32_t>("first_version") : 1;
    if (std::exchange(first_version_, version) != version) prepare_training();
  }

  Verdict assess(const Population& champion, const Assessment& /*assessment*/) override {
    const bool fresh = !held_out_.classes.empty();
    return Classifier(network_of(champion), *context_, columns_, nullptr)
        .judge(shown(), (fresh ? "held-out rows" : "training rows") + caution_, fresh);
  }

  std::unique_ptr<Model> model(const Population& champion, const Archive* stored) override {
    if (stored != nullptr && stored->version() == 1) {
      use(Scaling::of_version_1(*stored, space_.inputs()));
    } else if (stored != nullptr) {
      signature_ = DescribedNetwork::load(*stored).signature;
    }
    return std::make_unique<Classifier>(network_of(champion), *context_, columns_, &shown());
  }
  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override {
    return std::make_unique<Classifier>(DescribedNetwork::load(champion), context,
                                        TrainingColumns::load(champion), nullptr);
  }

 private:
  static constexpr std::size_t kMaxClasses = 1000;

  [[nodiscard]] const std::vector<std::string>& classes() const { return columns_.classes; }
  /// The rows that a verdict rests on.
  [[nodiscard]] const Examples& shown() const {
    return held_out_.classes.empty() ? training_ : held_out_;
  }

  Task classifier_task() {
    signature_.input_names = columns_.encoding.feature_names();
    signature_.output_names = columns_.classes;
    Task task = network_task(*context_, static_cast<std::uint32_t>(signature_.input_names.size()),
                             static_cast<std::uint32_t>(classes().size()), "in-32:relu-out",
                             {{"generations", fit_steps_ == 0U ? "200" : "50"}});
    refuse_recurrence();
    task.validations = 1;
    return task;
  }

  void use(const Scaling& scaling) {
    signature_.offsets = scaling.offsets;
    signature_.factors = scaling.factors;
    signature_.takes_doubles = scaling.doubles;
  }

  [[nodiscard]] std::vector<float> scaled_inputs() const {
    return Scaling{signature_.offsets, signature_.factors, signature_.takes_doubles}.apply(
        training_.inputs);
  }

  void prepare_training() {
    const Rows<const double> inputs = rows(std::span(training_.inputs), space_.inputs());
    // A float would cut a date to the nearest few minutes.
    use(first_version_ == 1 ? Scaling::in_floats(inputs)
                            : Scaling::of(inputs, columns_.encoding.has(InputColumn::Kind::date)));
    trainer_ =
        std::make_unique<Trainer>(*context_, space_, scaled_inputs(), training_.classes, sample_);
  }

  void pretrain(Task& task, std::uint64_t seed, const ShouldStop& stop) {
    const std::vector<float> inputs = scaled_inputs();
    const Pretrained found =
        pretrained(*context_, space_, {rows(std::span(inputs), space_.inputs()), training_.classes},
                   {fit_steps_.value_or(0), decay_, Step{seed}.streams("descent")}, stop);
    loss_ = found.loss;
    signature_.output_scale = found.loss.sharpness * found.calibration;
    task.start_from(found.genome);
  }

  void read_examples() {
    const auto choose = [this](const TableRows& examples) {
      return hold_out(examples, holdout_, Step{split_seed_.value_or(0)}.streams("split")[0]);
    };
    TrainingTable::Read read = table_.read({kMaxClasses, {}, choose});
    for (const std::string& line : read.notes) assembly_->note(line);
    columns_ = std::move(read.columns);
    std::vector<std::size_t> counts(classes().size());
    for (std::size_t row = 0; row < read.held_out.size(); ++row) {
      Examples& examples = read.held_out[row] ? held_out_ : training_;
      examples.add(read.rows.view()[row]);
      ++counts[examples.classes.back()];
    }
    note_lone_class(counts);
  }

  /// A class of one row is most often a slip of the pen.
  void note_lone_class(const std::vector<std::size_t>& counts) {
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
  std::uint32_t sample_ = 2048;
  std::optional<std::uint32_t> fit_steps_;
  std::optional<float> decay_;

  Context* context_ = nullptr;
  Assembly* assembly_ = nullptr;
  /// The format version of the archives that this run began with. Version 1 scaled in floats.
  std::uint32_t first_version_ = Archive::kVersion;
  TrainingColumns columns_;
  std::string caution_;
  Examples training_;
  Examples held_out_;
  ClassLoss loss_;
  std::unique_ptr<Trainer> trainer_;
};

}  // namespace

void register_classify(Registry& registry) {
  registry.problem<Classify>("classify", "a network that tells the class of a table's rows");
}

}  // namespace brood::detail
