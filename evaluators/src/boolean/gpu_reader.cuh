// A warp reads a program backwards, which meets operands before their function. It decodes a line
// of 32 nodes at a time, a lane to each, into masks that say what kind each node is.
#pragma once

#include <cstdint>
#include <span>

#include <brood/detail/cuda.cuh>
#include <brood/evaluators/boolean.hpp>

namespace brood::detail::gpu {

/// What the kernel needs to know of the space. A branch is its length, then its nodes.
struct Branches {
  std::uint32_t adfs;
  std::uint32_t arguments;
  /// The genes from one branch to the next.
  std::uint32_t adf_pitch;
  std::uint32_t output_pitch;

  explicit Branches(const Programs& space)
      : adfs(space.adfs),
        arguments(space.adf_arguments),
        adf_pitch(pitch(space.max_adf_size)),
        output_pitch(pitch(space.max_size)) {}

  /// The rows for ADF arguments that each warp has in shared memory. No ADF is recursive, so they
  /// need no stack.
  [[nodiscard]] BROOD_HD std::uint32_t argument_rows() const { return adfs * arguments; }

 private:
  static std::uint32_t pitch(std::uint32_t size) {
    return static_cast<std::uint32_t>(Programs{.max_size = size}.node_genes());
  }
};

/// A place is a row's byte offset in shared memory. The "near" inputs come first. From `own` on,
/// the warp has the ADFs' arguments and then, if some inputs are "far" in global memory, a "guest"
/// row that holds the one read last.
template <std::uint32_t kRowBytes>
class Reader {
 public:
  __device__ Reader(const Branches& branches, std::uint32_t near_inputs, std::uint32_t own)
      : branches_(&branches), near_inputs_(near_inputs), own_(own) {}

  __device__ void open(const Node* genome, std::uint32_t output) {
    genome_ = reinterpret_cast<const std::uint16_t*>(genome);
    output_at_ = branches_->adfs * branches_->adf_pitch + output * branches_->output_pitch;
    length_ = __ldg(genome_ + start_of(lane()));
    enter(branches_->adfs);
  }

  /// `kUse` keeps the compiler from merging equal tests, so that each overlaps with the work before
  /// it.
  template <int kUse>
  [[nodiscard]] __device__ bool at_leaf() const {
    std::uint32_t bit = 0;
    asm volatile("and.b32 %0, %1, %2; // %3" : "=r"(bit) : "r"(leaves_), "r"(cursor_), "n"(kUse));
    return bit != 0;
  }
  [[nodiscard]] __device__ bool at_plain_gate() const { return (plain_gates_ & cursor_) != 0; }
  [[nodiscard]] __device__ bool at_inverted_gate() const {
    return (inverted_gates_ & cursor_) != 0;
  }
  [[nodiscard]] __device__ bool at_end_of_line() const { return cursor_ == 0; }
  [[nodiscard]] __device__ Node node() const {
    return node_of(Team().from(last_of(cursor_), gene_));
  }

  /// Whether it is the mark that is read after a branch's root.
  __device__ static bool is_start(Node node) { return node == Node{kStart}; }

  __device__ void advance() { cursor_ >>= 1U; }
  /// Passes a gate, and returns whether it is an "or" or a "nor".
  __device__ bool take_gate() {
    const bool is_or = (ors_ & cursor_) != 0;
    advance();
    return is_or;
  }
  /// Passes a leaf, and returns its place plus `base`. The next one's is fetched meanwhile.
  __device__ std::uint32_t take_leaf(std::uint32_t base) {
    // A dot product takes the high half, scales it and adds the base, in one instruction.
    const std::uint32_t place = __dp2a_lo(next_leaf_, factors_, base);
    next_leaf_ = __shfl_sync(~0U, leaf_, static_cast<int>(next_leaf_));
    advance();
    return place;
  }
  /// Treats the far input at the cursor as a leaf, once its row has been copied to the guest row.
  __device__ void admit() { leaves_ |= cursor_; }

  __device__ void next_line() {
    unread_ -= kWarpThreads;
    gene_ = unread_ + static_cast<int>(lane()) < 0 ? bit_cast<std::uint16_t>(Node{kStart}) : ahead_;
    // Pins the value here. Recomputing it later would stall on the load below.
    asm volatile("" : "+r"(gene_));
    ahead_ = load(unread_ - kWarpThreads);
    const Node node = node_of(gene_);

    const bool is_leaf = node.arity() == 0;
    const bool is_far = !node.is_evolved() && node.index() >= near_inputs_;
    const std::uint32_t all_leaves = ballot(is_leaf);
    leaves_ = ballot(is_leaf && !is_far);
    plain_gates_ = ballot(node == Node{gates::kAnd} || node == Node{gates::kOr});
    inverted_gates_ = ballot(node == Node{gates::kNand} || node == Node{gates::kNor});
    ors_ = ballot(node.index() % 2 == 1);
    cursor_ = 1U << kLanes;

    const std::uint32_t first = node.is_evolved() ? arguments_ : 0;
    const std::uint32_t place = is_far ? guest_ : first + node.index() * kRowBytes;
    leaf_ = place * (0x10000 / kUnitBytes) | (last_of(all_leaves & ((1U << lane()) - 1)) & kLanes);
    next_leaf_ = __shfl_sync(~0U, leaf_, static_cast<int>(last_of(all_leaves)));
  }

  [[nodiscard]] __device__ std::uint32_t arguments_of(std::uint32_t adf) const {
    return own_ + adf * branches_->arguments * kRowBytes;
  }
  [[nodiscard]] __device__ std::uint32_t guest() const { return guest_; }

  // After these two the reader is at the end of a line.

  __device__ void call(std::uint32_t adf) {
    if (lane() == calls_) caller_ = branch_ << 16U | (unread_ + last_of(cursor_));
    ++calls_;
    enter(adf);
  }
  /// Returns whether there is a caller to go back to.
  __device__ bool go_back() {
    if (calls_ == 0) return false;
    const std::uint32_t caller = __shfl_sync(~0U, caller_, static_cast<int>(--calls_));
    seek(caller >> 16U, static_cast<int>(caller & 0xFFFFU));
    return true;
  }

  /// The nodes of all the branches that it entered.
  [[nodiscard]] __device__ std::uint64_t executed() const { return executed_; }

 private:
  static constexpr Node kStart = Node::function(7, 2);
  static constexpr std::uint32_t kLanes = kWarpThreads - 1;
  static constexpr std::uint32_t kUnitBytes = 16;

  __device__ static std::uint32_t lane() { return Team().rank(); }
  __device__ static std::uint32_t ballot(bool vote) { return __ballot_sync(~0U, vote ? 1 : 0); }
  __device__ static std::uint32_t last_of(std::uint32_t lanes) {
    return kLanes - __clz(static_cast<int>(lanes));
  }
  __device__ static Node node_of(std::uint32_t gene) {
    return bit_cast<Node>(static_cast<std::uint16_t>(gene));
  }
  [[nodiscard]] __device__ std::uint32_t start_of(std::uint32_t branch) const {
    return branch < branches_->adfs ? branch * branches_->adf_pitch : output_at_;
  }
  /// This lane's gene of the line that begins at `first`.
  [[nodiscard]] __device__ std::uint32_t load(int first) const {
    const int place = first + static_cast<int>(lane());
    return __ldg(genome_ + (start_ + max(place + 1, 0)));
  }

  __device__ void enter(std::uint32_t branch) {
    const int length = Team().from(branch, length_);
    executed_ += length;
    seek(branch, length);
  }
  __device__ void seek(std::uint32_t branch, int unread) {
    branch_ = branch;
    start_ = start_of(branch);
    arguments_ = arguments_of(branch);
    unread_ = unread;
    ahead_ = load(unread - kWarpThreads);
    cursor_ = 0;
  }

  const Branches* branches_;
  std::uint32_t near_inputs_;
  std::uint32_t own_;
  std::uint32_t guest_ = Team().from(0, arguments_of(branches_->adfs));
  /// The "or" with 0 keeps this in a register. As a constant it would be reloaded for each leaf.
  std::uint32_t factors_ = kUnitBytes << 8U | near_inputs_ >> 31U;
  const std::uint16_t* genome_ = nullptr;
  std::uint32_t output_at_ = 0;
  /// An ADF's number, or the next for the output.
  std::uint32_t branch_ = 0;
  std::uint32_t start_ = 0;
  std::uint32_t arguments_ = 0;
  /// Lane n holds the length of branch n.
  int length_ = 0;
  /// The nodes before this line.
  int unread_ = 0;
  std::uint64_t executed_ = 0;

  // These have a bit for each lane.
  std::uint32_t cursor_ = 0;
  std::uint32_t leaves_ = 0;
  std::uint32_t plain_gates_ = 0;
  std::uint32_t inverted_gates_ = 0;
  std::uint32_t ors_ = 0;

  /// This lane's node, and the one that it gets in the next line.
  std::uint32_t gene_ = 0;
  std::uint32_t ahead_ = 0;
  /// High half: the place of this lane's row, in units. Low half: the lane of the next leaf.
  std::uint32_t leaf_ = 0;
  std::uint32_t next_leaf_ = 0;

  std::uint32_t calls_ = 0;
  /// Lane n holds the branch and the place of the nth call under way.
  std::uint32_t caller_ = 0;
};

}  // namespace brood::detail::gpu
