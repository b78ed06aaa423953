// A learner's work on a GPU, compiled on the host into a list of jobs for each warp. A step has so
// little arithmetic that a kernel would otherwise spend most of its time finding its operands.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <brood/detail/gpu_q_layout.hpp>

namespace brood::detail {

/// Where a matrix starts, and the atoms from one row of atoms to the next, and one column to the
/// next.
struct QMatrix {
  int place;
  std::uint16_t down;
  std::uint16_t across;

  [[nodiscard]] constexpr QMatrix from(int row, int column) const {
    return {place + (row * down + column * across) * kAtomQuads, down, across};
  }
};

struct alignas(kQuadBytes) QJob {
  /// How many quads a lane loads from mailboxes at once.
  static constexpr int kLoads = 8;
  static constexpr int kMaxBarriers = 15;
  /// How many atoms of each factor a tile loads at once: as many as the registers hold, for the
  /// factors that are not in shared memory.
  static constexpr int atoms_ahead(bool wide) { return wide ? 2 : 8; }

  enum Kind : std::uint8_t {
    kEnd,
    // A tile of a product.
    kValues,
    kDeltas,
    kGradient,
    // A run of quads.
    kSum,
    kGradientSum,
    kCopy,
    kAdam,
  };
  struct Tile {
    QMatrix left;
    QMatrix right;
    QMatrix results;
    /// For deltas: the place of their neurons' values, with the strides of the results.
    int values;
  };
  /// Sums and copies read mailboxes, `stride` quads apart. Adam reads the gradient.
  struct Run {
    int from;
    int to;
    int quads;
    int stride;
    int weights;
    int first;
    int second;
  };

  union {
    Tile tile;
    Run run;
  };
  /// A product's atoms, or a sum's terms.
  std::uint32_t depth : 16;
  std::uint32_t kind : 3;
  /// To pass before it.
  std::uint32_t barriers : 4;
  /// Of a tile's atoms.
  std::uint32_t last_row : 2;
  std::uint32_t last_column : 2;
  std::uint32_t activation : 3;
  /// Whether its results go to a mailbox, and whether they count toward the gradient's norm.
  std::uint32_t sends : 1;
  std::uint32_t counts : 1;

  [[nodiscard]] constexpr bool is_wide() const { return last_row > 1; }
  /// 2 to this power lanes share each quad of a sum, so that one round of loads brings all terms.
  [[nodiscard]] BROOD_HD int sharing() const {
#ifdef __CUDA_ARCH__
    return 32 - __clz(static_cast<int>((depth - 1U) / kLoads));
#else
    return static_cast<int>(std::bit_width((depth - 1U) / kLoads));
#endif
  }
};

enum class QRoutine : std::uint8_t { act, forward, backward, descend };
inline constexpr int kQRoutines = 4;

/// Each warp's first job in each routine.
using QStarts = std::array<int, std::size_t{kQRoutines} * QTeam::kMaxWarps>;

struct QProgram {
  GpuQLayout layout;
  /// For each block of the team: its starts, and `block_jobs` jobs.
  std::vector<QStarts> starts;
  std::vector<QJob> jobs;
  int block_jobs = 0;
  /// Where a block copies its jobs, or -1 if shared memory has no room for them.
  int jobs_place = -1;
  /// Of the whole team. The first has a quad for each block.
  int mailbox_quads = 0;
};

/// What a GPU offers.
struct QHardware {
  int processors;
  /// Of a processor, and what each block there needs besides its arrays.
  int shared_bytes;
  int block_bytes;
  std::size_t cache_bytes;
};

struct QTask {
  QShape shape;
  QNeeds needs;
  std::size_t learners;
  QHardware hardware;

  /// The teams that divide the work evenly enough to be worth a look.
  [[nodiscard]] std::vector<QTeam> teams() const;
  /// A model's estimate of an update of all learners.
  [[nodiscard]] double cycles(QTeam team) const;
  /// It follows from the model and never from a timing, since another team rounds otherwise.
  [[nodiscard]] QTeam best_team() const;
  [[nodiscard]] QProgram compile(QTeam team) const;
};

}  // namespace brood::detail
