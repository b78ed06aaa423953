#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <brood/registry.hpp>
#include <brood/result.hpp>

namespace brood {

/// A stored run's champion, without the search that found it. Each call sets up only what it needs.
class Champion {
 public:
  /// `path` is a run folder or its champion.brood. Loads its plugins into `registry` with the
  /// user's consent. Both references must outlive it. A run of your own object needs that `problem`
  /// again, for evaluate() and for a Model of its own.
  Champion(Context& context, Registry& registry, const std::filesystem::path& path,
           std::optional<ProblemSource> problem = {});
  Champion(const Champion&) = delete;
  Champion& operator=(const Champion&) = delete;
  ~Champion();

  /// Where it is a table of several answers, makes row `number` the one in use.
  void pick(std::size_t number);

  /// Needs no input file. It lives until the next call of figures() or evaluate().
  Model& model();
  /// Throws InputError, with those that would do, for an unknown `format`. With none, takes the
  /// first.
  std::string export_as(std::string format = {});
  /// The best `count` distinct points of the run's trials.csv, as CSV with their fitness.
  std::string export_best(std::size_t count);
  /// Refuses to replace one of the run's own files. With `best`, it writes export_best().
  void export_to(const std::filesystem::path& file, const std::string& format = {},
                 std::optional<std::size_t> best = {});

  /// As far as the input files that are still there allow.
  std::vector<Figure> figures();
  /// Scores it on fresh cases, which `seed` decides, or on other `data`. This may run the folder's
  /// command, with the user's consent, and throws Interrupted if `stop` says so.
  Evaluation evaluate(const std::optional<Source>& data = {},
                      std::optional<std::uint64_t> seed = {}, const ShouldStop& stop = {});

  /// What the calls so far left out or assumed.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood
