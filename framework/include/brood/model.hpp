#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <brood/archive.hpp>
#include <brood/figure.hpp>
#include <brood/rng.hpp>
#include <brood/source.hpp>
#include <brood/verdict.hpp>

namespace brood {

/// A discrete action's number, or a value for each continuous one.
using Action = std::variant<int, std::vector<float>>;

/// A champion put to use, apart from the search and the data that made it. Problem::model() and
/// Problem::load_model() make one.
class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  /// Those of export_as(), the most usual first.
  [[nodiscard]] virtual std::vector<std::string> formats() const = 0;
  virtual std::string export_as(std::string_view format) = 0;
  /// Pictures for a report. The model's context must be the CPU's.
  virtual std::vector<Figure> figures() { return {}; }

  /// The answer for each row of a table. It is empty where there is none.
  virtual std::vector<std::string> predict(const Source& /*table*/) {
    throw InputError("this problem's champion makes no predictions");
  }
  /// Empty unless its answers are classes.
  [[nodiscard]] virtual std::vector<std::string> classes() const { return {}; }
  /// For each row of a table: a formula's value, or each class's probability. They are NaN where
  /// there is no answer.
  virtual std::vector<double> compute(const Source& /*table*/) {
    throw InputError("this problem's champion makes no predictions");
  }
  /// A policy's answer to the next observation. A recurrent one forgets the others on a `first`.
  virtual Action act(std::span<const float> /*observation*/, bool /*first*/) {
    throw InputError("this problem's champion is no network that acts in an environment");
  }
  /// Scores it on other cases, of the kind that its problem read.
  virtual Verdict score(const Source& /*data*/, Step /*step*/) {
    throw InputError("this problem takes no --data");
  }
  /// Where it is a table of several answers, makes row `number` the one in use.
  virtual void pick(std::size_t /*number*/) {
    throw InputError("this problem's champion has no rows to --pick from");
  }

  /// Adds to a champion file, which has the population "champion", what else load_model() needs.
  virtual void save(Archive& /*archive*/) const {}

  /// Lines for the user on what the calls so far left out or assumed.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 protected:
  std::vector<std::string> notes_;
};

}  // namespace brood
