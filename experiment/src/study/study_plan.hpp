#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <brood/internal/config.hpp>
#include "run/folder.hpp"

namespace brood::experiment {

/// A study's runs: each setting with each seed.
class StudyPlan {
 public:
  using Path = std::filesystem::path;

  /// An arm at one point of the grid.
  struct Variant {
    /// Such as "population=100, adfs=2".
    std::string label;
    Settings settings;
  };

  /// Throws InputError for a --vary or an --arm that `known` does not have.
  StudyPlan(Config request, const Declarations& known);
  /// The file that makes a folder a study's.
  static Path file_in(const Path& folder) { return folder / kStudyConfig; }

  [[nodiscard]] const Config& request() const { return request_; }
  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  [[nodiscard]] std::size_t runs() const { return variants_.size() * seeds_; }

  // Settings take turns, so that a study that is cut short has about as many runs of each.
  [[nodiscard]] std::size_t variant_of(std::size_t run) const { return run % variants_.size(); }
  [[nodiscard]] std::uint64_t seed_of(std::size_t run) const {
    return first_seed_ + run / variants_.size();
  }
  /// Within the study's.
  [[nodiscard]] Path folder_of(std::size_t run) const;
  [[nodiscard]] Config request_of(std::size_t run) const;

  using Rename = std::function<std::string(const std::string& option, const Source& source)>;
  /// The request, with each input file replaced by what `rename` gives.
  [[nodiscard]] Config with_inputs(const Rename& rename) const;
  /// Its config, and a copy of each input file for that to name.
  [[nodiscard]] FirstFiles first_files() const;

  /// The name of a setting that would make `other`'s runs differ from these.
  [[nodiscard]] std::optional<std::string> difference(const StudyPlan& other) const;

 private:
  void add_arms(Setting& given, const Declarations& known);
  void vary(const std::string& text, const Setting& given, const Declarations& known);

  Config request_;
  std::size_t seeds_;
  std::uint64_t first_seed_;
  std::vector<Variant> variants_{1};
  /// The options that name an input file.
  std::set<std::string> inputs_;
};

StudyPlan plan_of(const Config& request, const Registry& registry);
/// The study in `folder`, whose plugins `registry` has.
StudyPlan plan_in(const std::filesystem::path& folder, const Registry& registry);

}  // namespace brood::experiment
