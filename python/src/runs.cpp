// Runs, studies and their folders.
#include <algorithm>
#include <cstring>

#include <brood/internal/config.hpp>
#include <brood/internal/consent.hpp>
#include <brood/internal/sheet_text.hpp>
#include <brood/report.hpp>
#include <brood/study.hpp>

#include "bindings.hpp"
#include "points.hpp"

namespace brood::python {
namespace {

using Path = std::filesystem::path;

class Running {
 public:
  Running(HostPointer host, const ProblemSource& problem, const Given& given,
          const std::optional<Path>& out, IfExists if_exists)
      : host_(std::move(host)) {
    Observer observer{.progress = [this](const Progress& progress) { report(progress); },
                      .poll = [this] { host_->poll(); },
                      .trial = std::bind_front(&Running::keep_trial, this)};
    run_ = host_->work([&] {
      return std::make_unique<Run>(host_->context(), problem,
                                   RunOptions{.out = out,
                                              .if_exists = if_exists,
                                              .settings = settings_of(given),
                                              .observer = std::move(observer),
                                              .stop = host_->stop(),
                                              .registry = &host_->registry()});
    });
  }

  /// `observer` returns the run's seconds at which it is due again, or None to end the run.
  void finish(nb::handle observer) {
    observer_ = observer;
    host_->work([&] {
      const Result result = run_->finish();
      result_ = result.to_json();
      has_champion_ = result.verdict.has_value();
    });
  }
  /// There is one even if finish() raised what had stopped the run.
  [[nodiscard]] const std::optional<std::string>& result() const { return result_; }
  [[nodiscard]] auto limits() const {
    const Limits& limits = run_->limits();
    return std::tuple(limits.generations, limits.max_evaluations, limits.time_limit);
  }

  nb::object champion() {
    return host_->work([&] { return has_champion_ ? Points(run_->champion()) : Points(); })
        .to_python();
  }
  /// Of a run without a folder: each one's number, genes and fitness.
  nb::object take_trials() {
    const Shape shape{trials_.size()};
    return to_numpy(std::move(trials_), shape);
  }

 private:
  void report(const Progress& progress) {
    has_champion_ = !std::isnan(progress.best_fitness);
    if (progress.seconds < due_at_) return;
    host_->attempt([&] {
      const nb::object due = observer_(nb::cast(progress, nb::rv_policy::copy));
      if (due.is_none()) return host_->request_stop();
      due_at_ = nb::cast<double>(due);
    });
  }

  void keep_trial(std::uint64_t number, std::span<const std::byte> genome,
                  std::span<const double> fitness) {
    trials_.push_back(static_cast<double>(number));
    const std::size_t start = trials_.size();
    trials_.resize(start + genome.size() / sizeof(double));
    std::memcpy(&trials_[start], genome.data(), (trials_.size() - start) * sizeof(double));
    trials_.insert(trials_.end(), fitness.begin(), fitness.end());
  }

  HostPointer host_;
  nb::handle observer_;
  double due_at_ = 0;
  bool has_champion_ = false;
  std::vector<double> trials_;
  std::optional<std::string> result_;
  std::unique_ptr<Run> run_;
};

/// Returns its tables for people.
std::string conduct_study(Host& host, const std::string& problem, const Given& given,
                          const Path& out, IfExists if_exists, nb::handle note) {
  const Observer observer{
      .note = [&](const std::string& line) { host.attempt([&] { note(line); }); },
      .poll = [&] { host.poll(); }};
  return host.work([&] {
    Study study(host.registry(), problem,
                {out, if_exists, settings_of(given), observer, host.stop()});
    std::string text;
    for (const Figure& figure : study.finish().sheets)
      text += figure.title + '\n' + detail::to_text(std::get<Sheet>(figure.content)) + '\n';
    return text;
  });
}

}  // namespace

void bind_runs(nb::module_& module) {
  nb::enum_<IfExists>(module, "IfExists")
      .value("refuse", IfExists::refuse)
      .value("resume", IfExists::resume)
      .value("overwrite", IfExists::overwrite);
  nb::class_<Running>(module, "Run")
      .def(nb::init<HostPointer, const ProblemSource&, const Given&, const std::optional<Path>&,
                    IfExists>(),
           "host"_a, "problem"_a, "settings"_a, "out"_a.none(), "if_exists"_a)
      .def("finish", &Running::finish)
      .def("result", &Running::result)
      .def("limits", &Running::limits)
      .def("champion", &Running::champion)
      .def("take_trials", &Running::take_trials);
  module.def("study", conduct_study);
  module.def("open_run", [](Host& host, const Path& folder) {
    return host.work([&] { return experiment::open_run(host.registry(), folder).problem; });
  });
  module.def("allow_command", [](const std::string& text) {
    experiment::Executable::command("command", text).allow();
  });
  module.def("holds_study", experiment::holds_study);
  module.def("write_report", [](Host& host, const Path& folder) {
    return host.work([&] { return write_report(host.registry(), folder); });
  });
}

}  // namespace brood::python
