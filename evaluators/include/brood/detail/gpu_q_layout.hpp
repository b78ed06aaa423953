// How a team of blocks divides a learner, and where each block keeps its part.
#pragma once

#include <array>
#include <cstdint>

#include <brood/detail/q_networks.hpp>

namespace brood::detail {

/// Matrices are made of atoms of 8 by 8 floats, and those of quads of 2 by 2.
inline constexpr int kAtomSide = 8;
inline constexpr int kAtomQuads = 16;
inline constexpr int kQuadBytes = 16;

constexpr int atoms_for(int floats) { return ceil_div(floats, kAtomSide); }

/// A place counts quads. Those below this are in shared memory, and the others in a workspace.
inline constexpr int kWorkspace = 1 << 30;

/// The blocks that train one learner. Each has one group of the batch and one slice of the network.
struct QTeam {
  static constexpr int kMaxBlocks = 256;
  static constexpr int kMaxWarps = 16;

  int groups = 1;
  int slices = 1;
  /// Slices take the layers in pairs, from this one on: 0 or 1.
  int first_sliced = 0;
  /// In each block.
  int warps = kMaxWarps;
  /// Whether the passes and the deltas take turns in one place. That leaves shared memory to the
  /// weights, but takes more barriers.
  bool compact = false;

  [[nodiscard]] constexpr int blocks() const { return groups * slices; }
  /// During the backward pass the other warps play a step, and draw the next one's samples.
  [[nodiscard]] constexpr int backward_warps() const { return warps - (warps < 8 ? 1 : 2); }
};

/// What a slice has of a layer. As in Megatron-LM (Shoeybi and others, 2019), the neurons between
/// two sliced layers never leave their block.
enum class Slicing : std::uint8_t {
  /// All of it, and the whole gradient.
  none,
  /// All of a first layer, and only the part of its gradient that passes through this slice.
  gradient,
  /// Some neurons. The slices add up the deltas that they pass back.
  outputs,
  /// Some inputs. The slices add up their sums.
  inputs,
};

struct QuadRange {
  int first;
  int end;
};

/// Some blocks of a team, evenly spaced, and this one's place among them.
struct Peers {
  int first;
  int stride;
  int count;
  int rank;

  /// Whether each should add up only its share of that many quads, and then pass on the sums.
  [[nodiscard]] constexpr bool share(int quads) const {
    constexpr std::int64_t kWorthAnExchange = 4096;
    return quads >= count && std::int64_t{count - 1} * quads > kWorthAnExchange;
  }
  [[nodiscard]] constexpr QuadRange own(int quads) const {
    const auto edge = [&](std::int64_t peer) { return static_cast<int>(quads * peer / count); };
    return share(quads) ? QuadRange{edge(rank), edge(rank + 1)} : QuadRange{0, quads};
  }
};

/// The options of a learner that shape its work.
struct QNeeds {
  /// Whether there is an acting network, and a pass for Double DQN's choice.
  bool acting;
  bool choice;
  bool tf32;
};

/// A block's part is a narrower network with a smaller batch. Its layers are padded to whole atoms
/// with dead neurons, whose weights and gradients stay 0.
struct GpuQLayout {
  /// Earlier arrays get shared memory first. Where blocks share the sum of a gradient, each has
  /// only its share of that and of the moments, as in ZeRO (Rajbhandari and others, 2020).
  enum Array : std::uint8_t { kOnline, kTarget, kGradient, kFirst, kSecond, kActing, kArrays };

  /// Weights have a row for each input, and one for the thresholds, whose input is -1.
  struct Layer {
    Slicing slicing = Slicing::none;
    Activation activation = Activation::identity;
    int inputs = 0;
    /// In atoms.
    int rows = 0;
    int columns = 0;
    std::array<int, kArrays> places{};

    [[nodiscard]] constexpr int quads() const { return rows * columns * kAtomQuads; }
  };

  /// A row for each sample of each pass. The passes that use the online network are neighbours.
  struct Values {
    int place = 0;
    /// In atoms: a row's length, and the first row of each Pass.
    int width = 0;
    std::array<int, 4> rows{};

    [[nodiscard]] constexpr int row_of(Pass pass) const {
      return rows[static_cast<std::size_t>(pass)];
    }
  };

  QTeam team;
  QNeeds needs{};
  int count = 0;
  int batch = 0;
  /// The atoms of a group's samples.
  int samples = 0;
  std::array<Layer, QShape::kMaxLayers> layers{};
  /// Each layer's inputs. The choice reads the target's first ones, and a hidden layer's deltas
  /// take the place of the target's values.
  std::array<Values, QShape::kMaxLayers> inputs{};
  Values outputs;
  int output_deltas = 0;
  /// They start with a quad for each sample, for the learner's own use.
  int shared_quads = 0;
  int workspace_quads = 0;

  GpuQLayout() = default;
  /// `room` is in quads of shared memory.
  GpuQLayout(const QShape& shape, QNeeds wanted, QTeam blocks, int room);

  [[nodiscard]] constexpr Peers everyone(int block) const { return {0, 1, team.blocks(), block}; }
  [[nodiscard]] constexpr Peers slices(int block) const {
    return {block - block % team.slices, 1, team.slices, block % team.slices};
  }
  /// The blocks that add to a layer's gradient.
  [[nodiscard]] constexpr Peers contributors(int layer, int block) const {
    if (layers[layer].slicing == Slicing::gradient) return everyone(block);
    return {block % team.slices, team.slices, team.groups, block / team.slices};
  }
};

}  // namespace brood::detail
