#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "run/evolution.hpp"

namespace brood::experiment {

/// Where the islands are, and all that passes between them. Island i is on rank i % ranks. Every
/// rank must make each call that is not const.
class Archipelago {
 public:
  /// What an island tells all ranks.
  struct Report {
    Progress progress;
    std::size_t population = 0;
    StopReason reason = StopReason::generations;
  };

  Archipelago(SearchMaker make, const IslandOptions& options, const Ranks& ranks,
              const Limits& limits);

  [[nodiscard]] const Search& any() const { return *own_.front(); }

  /// Calls `work` on this rank's islands, and returns every island's report.
  std::vector<Report> visit(const std::function<StopReason(Search&)>& work);
  /// Returns the bytes that the islands of this rank have received.
  std::uint64_t migrate();

  void confirm(bool last, const ShouldStop& interrupted);
  /// As Evolution::gather(), where island `best` has the champion.
  std::optional<Standing> gather(std::size_t best, Archive* checkpoint);
  void load(const Archive& checkpoint);

 private:
  [[nodiscard]] std::size_t number_of(std::size_t own) const {
    return own * ranks_->size() + ranks_->rank();
  }
  /// Gives each rank what the others have put in their parcels for it. A parcel may be missing.
  std::vector<Archive> deliver(const std::vector<std::optional<Archive>>& parcels) const;
  /// An island of this rank, or else a copy of it that lasts until the next call.
  Search& island_or_copy(std::size_t number, const Archive& saved);

  SearchMaker make_;
  const Ranks* ranks_;
  std::size_t migrants_;
  std::vector<std::vector<std::size_t>> sources_;
  std::vector<std::unique_ptr<Search>> own_;
  std::unique_ptr<Search> copy_;
};

}  // namespace brood::experiment
