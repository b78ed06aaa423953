// A Python function as a problem, and the tasks that it shares with ask and tell.
#include <algorithm>
#include <cmath>

#include <brood/detail/vector_problem.hpp>
#include <brood/internal/search_options.hpp>

#include "bindings.hpp"

namespace brood::python {
namespace {

class FunctionProblem final : public detail::VectorProblem {
 public:
  FunctionProblem(Host& host, Task task, Shared score)
      : host_(&host), task_(std::move(task)), score_(std::move(score)) {}

  void options(Options& options) override {
    options.add("space", space_, "what was searched, so that no other search resumes it");
    options.add("workers", workers_, detail::kWorkersHelp).range(0, 256);
  }

  Task setup(Context& /*context*/, Assembly& /*assembly*/) override {
    Task task = task_;
    task.costly = task.interruptible = true;
    task.overlaps = workers_ > 1;
    task.population = 64;  // As for the problem external.
    return described(std::move(task));
  }

  /// Python's `score(points, due)` yields None while it waits, or else a row's number with the
  /// values from that row on. It ends once the first `due` rows have theirs. Arrays cross as bytes,
  /// since DLPack would take longer than a cheap function.
  void evaluate_rest(Population& candidates, Step /*step*/,
                     const BatchProgress& progress) override {
    const std::vector<std::byte> genomes =
        download(candidates.context(), candidates.genomes<std::byte>().flat());
    const std::size_t width = genomes.size() / candidates.size();
    places_.clear();
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (progress.scored[i] == 0) places_.push_back(i);
    }
    const std::size_t last_due = candidates.size() - progress.upcoming;
    const auto due = std::ranges::lower_bound(places_, last_due) - places_.begin();
    if (due == 0) return;

    host_->call([&] {
      nb::bytearray points(nullptr, places_.size() * width);
      auto* end = static_cast<std::byte*>(points.data());
      for (const std::size_t place : places_)
        end = std::ranges::copy(rows(std::span(genomes), width)[place], end).out;
      for (const nb::handle answer : (*score_)(points, due)) {
        if (!answer.is_none())
          take(nb::cast<std::size_t>(answer[0]), answer[1], candidates, progress);
        if (says_stop(progress.stop) && std::ranges::count(progress.scored.first(last_due), 0) > 0)
          throw Interrupted();
      }
    });
  }

 private:
  /// `given` is a float, or the bytes of doubles.
  void take(std::size_t first, const nb::object& given, Population& candidates,
            const BatchProgress& progress) const {
    double single = 0;
    std::span values = std::as_bytes(std::span<const double>(&single, 1));
    if (!nb::isinstance<nb::bytes>(given)) {
      single = nb::cast<double>(given);
    } else {
      const auto bytes = nb::cast<nb::bytes>(given);
      values = {static_cast<const std::byte*>(bytes.data()), bytes.size()};
    }
    const Rows<const std::byte> fitness = rows(values, candidates.fitness().width * sizeof(double));
    if (fitness.count == 0 || first + fitness.count > places_.size())
      throw Error("the scores do not fit their batch");
    for (std::size_t k = 0; k < fitness.count; ++k) {
      const std::size_t place = places_[first + k];
      copy(candidates.context(), std::as_writable_bytes(candidates.fitness()[place]), fitness[k]);
      progress.scored[place] = 1;
    }
    if (progress.finished)
      progress.finished(places_[first], places_[first + fitness.count - 1] + 1);
  }

  Host* host_;
  Task task_;
  Shared score_;
  std::string space_;
  int workers_ = 0;
  /// Of the candidates that Python has been given.
  std::vector<std::size_t> places_;
};

void make_variable(Variable* variable, const std::string& name, Variable::Kind kind, double lower,
                   double upper, std::optional<double> start, std::vector<std::string> choices) {
  const Variable made{name, kind, lower, upper, start, std::move(choices)};
  made.check();
  new (variable) Variable(made);
}

/// Variables that have no names need no table of bounds if those are all alike.
Space space_of(const Variables& variables, bool named) {
  detail::require(!variables.empty(), "a search needs at least one variable");
  const Variable& first = variables.front();
  const bool alike = std::ranges::all_of(variables, [&first](const Variable& variable) {
    return variable.kind == Variable::Kind::real && variable.lower == first.lower &&
           variable.upper == first.upper && !variable.start;
  });
  if (named || !alike) return variables;
  return Reals{static_cast<int>(variables.size()), first.lower, first.upper};
}

void make_task(Task* task, const Variables& variables, bool named,
               const std::vector<std::vector<double>>& starts, const std::vector<bool>& maximize,
               std::uint32_t inequalities, std::uint32_t equalities, double tolerance, bool noisy) {
  Task made{.space = space_of(variables, named),
            .objectives = {},
            .noisy = noisy,
            .constraints = {inequalities, equalities, tolerance}};
  for (const bool larger : maximize)
    made.objectives.push_back(larger ? Direction::maximize : Direction::minimize);
  for (const std::vector<double>& start : starts) made.start_from(start);
  new (task) Task(std::move(made));
}

}  // namespace

void bind_function(nb::module_& module) {
  nb::enum_<Variable::Kind>(module, "Kind")
      .value("real", Variable::Kind::real)
      .value("log", Variable::Kind::log)
      .value("integer", Variable::Kind::integer)
      .value("choice", Variable::Kind::choice);
  nb::class_<Variable>(module, "Variable")
      .def("__init__", make_variable, "name"_a, "kind"_a, "lower"_a, "upper"_a, "start"_a.none(),
           "choices"_a);
  nb::class_<Task>(module, "Task").def("__init__", make_task);
  nb::class_<ProblemSource>(module, "Problem")
      .def(nb::init<std::string>())
      .def("__init__",
           [](ProblemSource* source, const HostPointer& host, const Task& task, nb::object score) {
             new (source) ProblemSource([host, task, score = share(std::move(score))] {
               return std::make_unique<FunctionProblem>(*host, task, score);
             });
           });
}

}  // namespace brood::python
