#include <brood/run.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include <brood/internal/consent.hpp>
#include <brood/internal/plugins.hpp>
#include <brood/internal/vector_model.hpp>
#include <brood/report.hpp>

#include "handover.hpp"
#include "hypervolume.hpp"
#include "recorder.hpp"
#include "run_plan.hpp"

namespace brood {
namespace {

using namespace experiment;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

}  // namespace

namespace experiment {

class ObservedTrials final : public detail::TrialLog {
 public:
  explicit ObservedTrials(const Observer& observer) : observer_(&observer) {}

  void add(std::uint64_t number, std::span<const std::byte> genome,
           std::span<const double> fitness) override {
    observer_->trial(number, genome, fitness);
  }
  void flush() override {}
  bool recall(std::uint64_t /*number*/, std::span<const std::byte> /*genome*/,
              std::span<double> /*fitness*/) override {
    return false;
  }

 private:
  const Observer* observer_;
};

}  // namespace experiment

struct Run::State {
  State(Context& own_context, RunOptions own_options)
      : context(&own_context),
        options(std::move(own_options)),
        registry(options.registry != nullptr ? options.registry : &builtin_operators()),
        settings(settings_of(options)) {}

  void set_up(const ProblemSource& source) {
    problem = source.name();
    check_front_end_settings(settings, *context);
    const bool resumes = options.out && options.if_exists == IfExists::resume &&
                         std::filesystem::exists(*options.out / kRunConfig);
    if (options.out && resumes) reopen(*options.out);
    limits = read<LimitOptions>(settings);
    evolution = make_evolution(*context, *registry, source, settings, *options.ranks);
    limits.bound(evolution->search().task().defaults);
    reference =
        read<FrontOptions>(settings).reference_point(evolution->search().task().objectives.size());
    recipe = recipe_of(*evolution, settings);
    recorder =
        std::make_unique<Recorder>(*context, *evolution, options.out ? recipe : Declarations(),
                                   limits.checkpoint, *options.ranks);
    if (resumes) recorder->restore(*folder);
  }

  void reopen(const std::filesystem::path& path) {
    folder = std::make_unique<RunFolder>(RunFolder::open(path));
    const Config recorded = folder->read_config();
    settings = resumed_settings(settings, recorded, problem, *registry);
    require_consent_to_commands(*registry, settings, folder->path());
    if (options.ranks->leads()) folder->lock();
    if (!read<LimitOptions>(recorded.settings).checkpoint &&
        !std::filesystem::exists(folder->checkpoint()) &&
        std::filesystem::exists(folder->champion()))
      throw InputError(folder->path().string() +
                       " ran with --checkpoint false, so it cannot resume");
  }

  [[nodiscard]] Declarations config() const {
    PluginOptions plugins{registry->plugins()};
    auto device = read<DeviceOptions>(settings);
    LimitOptions own_limits = limits;
    auto front = read<FrontOptions>(settings);
    Options bound;
    if (!plugins.files.empty()) plugins.options(bound);
    device.options(bound);
    own_limits.options(bound);
    front.options(bound);
    return declared(bound) + recipe;
  }

  void open_folder() {
    if (!options.ranks->leads()) folder.reset();
    if (options.out && options.ranks->leads()) {
      record_consent(*registry, settings);
      if (!folder)
        folder = std::make_unique<RunFolder>(
            RunFolder::create(*options.out, options.if_exists, problem, config()));
      record_consent(*registry, settings, folder->path());
    }
    recorder->start(folder.get(), RunFolder::config_of(problem, config()));
    trials = recorder->trials();
    if (!options.out && options.observer.trial && evolution->search().trials())
      evolution->log_trials(trials = &observed_trials);
  }

  void introduce() const {
    if (!options.observer.note) return;
    const std::size_t ranks = options.ranks->size();
    options.observer.note(
        fmt::format("{} on {}{}", problem, context->description(),
                    ranks > 1 ? fmt::format(", the first of {} ranks", ranks) : ""));
    for (const std::string& note : evolution->search().assembly().notes())
      options.observer.note(note);
  }

  /// A launcher kills its ranks soon after a signal, perhaps before a large run could save.
  [[nodiscard]] double wait_after_saving(double seconds) const {
    constexpr double kSavesApart = 50;
    if (!options.ranks->launched()) return limits.checkpoint_every;
    return std::min(limits.checkpoint_every, std::max(kSavesApart * seconds, 1.0));
  }

  StopReason evolve() {
    double wait = wait_after_saving(0);
    Clock::time_point saved_at = Clock::now();
    const auto observer = [&](const Progress& progress) {
      recorder->add(progress);
      if (options.observer.progress) options.observer.progress(progress);
      if (options.ranks->largest(seconds_since(saved_at) >= wait ? 1 : 0) == 0) return;
      const Clock::time_point began = Clock::now();
      recorder->save(false, interrupted);
      wait = wait_after_saving(seconds_since(began));
      saved_at = Clock::now();
    };
    return evolution->run(limits.limits, observer, interrupted);
  }

  void carry_out() {
    open_folder();
    introduce();
    try {
      evolve_and_conclude();
    } catch (const UnreliableFitness&) {
      recorder->drop_unconfirmed_trials();
      throw;
    }
  }

  void evolve_and_conclude() {
    const StopReason reason = evolve();
    standing = recorder->save(true, interrupted);
    const Search& search = evolution->search();
    Result made{.origin = {problem, context->device(), context->description(), search.seed()},
                .directions = search.task().objectives,
                .noisy = search.task().noisy,
                .progress = evolution->progress(),
                .stop_reason = reason};
    if (standing) complete(made, *standing);
    if (TrialFile* file = recorder->trials()) file->sort();
    if (folder) {
      detail::replace_file(folder->result(), made.to_json());
      folder->unlock();
    }
    result = std::move(made);
  }

  /// Changes the reason in `made` if a stop cuts it short.
  std::optional<Verdict> assess(const Standing& reached, Result& made) const {
    const Search& search = *reached.best;
    if (search.champion() == nullptr) return std::nullopt;
    const Progress& progress = search.progress();
    // However late it is, a verdict gets a moment.
    const double allowed =
        std::max(limits.limits.time_limit.value_or(HUGE_VAL) - made.progress.seconds, 1.0);
    try {
      return search.problem().assess(
          *search.champion(),
          {.step = {search.seed(), progress.generation},
           .solved = progress.solved && search.task().proves,
           .model = reached.model.get(),
           .validations = limits.limits.validations(search.task()),
           .out_of_time = [allowed,
                           start = Clock::now()] { return seconds_since(start) > allowed; },
           .interrupted = interrupted,
           .scored =
               [&](std::span<const double> fitness) {
                 if (trials != nullptr)
                   trials->add(0, download(*context, search.champion()->genomes<std::byte>()[0]),
                               fitness);
               }});
    } catch (const Interrupted&) {
      made.stop_reason = StopReason::interrupted;
      return detail::verdict_on(*search.champion(),
                                download(*context, search.champion()->fitness()[0]));
    }
  }

  void complete(Result& made, const Standing& reached) const {
    // The validation's work is left out, as its time is.
    made.throughput = reached.counters.work;
    made.throughput["evaluations"] = static_cast<double>(made.progress.evaluations);
    for (auto& [name, rate] : made.throughput) rate /= made.progress.seconds;
    made.verdict = assess(reached, made);
    if (made.verdict) made.progress.evaluations += made.verdict->evaluations;
    if (reached.front.size() > 0) measure_front(made, reached.front);
    made.population_digest = reached.digest;
    made.counts = reached.counters.totals;
    made.joules = recorder->joules();
    made.buffer_bytes = context->peak_bytes();
    made.folder = folder ? folder->path().string() : "";
    made.notes = reached.best->assembly().notes();
  }

  void measure_front(Result& made, const Population& front) const {
    const std::vector<double> signs = signs_of(made.directions);
    const std::vector<double> fitness = download(*context, front.fitness().flat());
    Front points;
    for (std::size_t i = 0; i < front.size(); ++i)
      points.push_back(with_signs(rows(std::span(fitness), front.fitness().width)[i], signs));
    made.reference_point =
        reference.empty() ? with_signs(reference_point({points}), signs) : reference;
    // A front is feasible as a whole or not at all.
    const bool feasible = front.ordering().is_feasible(front.qualities().front().merit);
    made.hypervolume = feasible ? hypervolume(points, with_signs(made.reference_point, signs)) : 0;
  }

  [[nodiscard]] Handover& caller() const {
    detail::require(handover != nullptr, "this run has a problem, so it takes no ask() or tell()");
    return *handover;
  }

  Context* context;
  RunOptions options;
  const Registry* registry;
  Settings settings;
  ShouldStop interrupted = [this] {
    if (options.observer.poll) options.observer.poll();
    return options.stop.stop_requested() || (handover && handover->stopped());
  };
  std::string problem;
  /// If it was given as an object.
  std::optional<ProblemSource> own_problem;
  bool started = false;
  LimitOptions limits;
  std::vector<double> reference;
  std::unique_ptr<RunFolder> folder;
  std::unique_ptr<Evolution> evolution;
  Declarations recipe;
  std::unique_ptr<Recorder> recorder;
  ObservedTrials observed_trials{options.observer};
  detail::TrialLog* trials = nullptr;
  std::optional<Standing> standing;
  std::optional<Result> result;
  /// Last, so that its thread ends before all that it uses.
  std::unique_ptr<Handover> handover;
};

Run::Run(Context& context, const ProblemSource& problem, RunOptions options)
    : state_(std::make_unique<State>(context, std::move(options))) {
  if (problem.name() == ProblemSource::kCustom) state_->own_problem = problem;
  state_->set_up(problem);
}

Run::Run(Context& context, Task task, RunOptions options)
    : state_(std::make_unique<State>(context, std::move(options))) {
  state_->handover = std::make_unique<Handover>();
  state_->set_up(state_->handover->problem(std::move(task)));
}

Run::~Run() {
  if (state_->handover) state_->handover->stop();
}

Result Run::finish() {
  if (state_->handover) {
    state_->handover->stop();
    ask();
  } else if (!std::exchange(state_->started, true)) {
    state_->carry_out();
  }
  if (!state_->result) throw Error("this run has failed; a new one can resume from its folder");
  return *state_->result;
}

const Population* Run::ask() {
  return state_->caller().ask([state = state_.get()] { state->carry_out(); });
}

void Run::tell(std::span<const double> fitness) { state_->caller().tell(fitness); }

const Population& Run::champion() const {
  const std::optional<Standing>& standing = state_->standing;
  const Population* best = standing ? standing->champion() : state_->evolution->search().champion();
  detail::require(best != nullptr, "this run has no champion");
  return *best;
}

Model& Run::model() {
  const Population& individuals = champion();
  std::optional<Standing>& standing = state_->standing;
  if (!standing) throw InputError("a run has a model only after finish()");
  if (!standing->model) standing->model = standing->best->problem().model(individuals, nullptr);
  return *standing->model;
}

std::filesystem::path Run::report() const {
  detail::require(state_->folder != nullptr, "only a run with a folder has a report");
  Registry registry = *state_->registry;
  return write_report(registry, state_->folder->path(), state_->own_problem);
}

const Limits& Run::limits() const { return state_->limits.limits; }

std::string Run::config() const { return config_text(state_->problem, state_->config()); }

}  // namespace brood
