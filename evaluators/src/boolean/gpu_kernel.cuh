// The Boolean interpreter's kernel.
//
// A block takes one tile of one table, and copies its inputs to shared memory. Each warp then runs
// one program after another, every lane on `kWords` words of the tile, so nothing ever diverges.
// The latest result stays in registers. Each warp has, in shared memory, its temporaries and a
// cache of decoded instructions. Rows for which there is no room are "far", in global memory.
// Shared memory's bandwidth is the bound: a gate loads one row, and a waiting result costs two
// more.
#pragma once

#include <cstddef>
#include <cstdint>

#include <brood/detail/cuda.cuh>

#include "code.hpp"
#include "interpreter.hpp"

namespace brood::detail::gpu {

inline constexpr std::uint32_t kMostWarps = 32;
/// Instructions are decoded a line at a time, a lane to each.
inline constexpr std::uint32_t kLine = kWarpThreads;
/// The first lines, where the ADFs are, stay decoded. All later ones share one more place.
inline constexpr std::uint32_t kPinnedLines = 3;
/// A line ends with a mark, so the inner loop needs no count, and a gap for its read-ahead.
inline constexpr std::uint32_t kLinePitch = kLine + 2;

/// An instruction with its rows as shared-memory addresses, in units of 16 bytes.
struct alignas(8) Decoded {
  std::uint32_t operands;  // a, then b
  std::uint32_t control;   // flags, a byte for the opcode, then to
};
inline constexpr std::uint32_t kCacheBytes = (kPinnedLines + 1) * kLinePitch * sizeof(Decoded);

inline constexpr std::uint32_t kLoad = 1;
inline constexpr std::uint32_t kGate = 2;
inline constexpr std::uint32_t kStore = 4;
/// Leaves the inner loop. Such an instruction keeps its opcode, and its rows stay numbers.
inline constexpr std::uint32_t kOther = 8;
/// Each of these two is the top bit of a byte, which one instruction can spread into a mask.
inline constexpr std::uint32_t kOr = 0x80;
inline constexpr std::uint32_t kInvert = 0x8000;
inline constexpr std::uint32_t kOpcodeShift = 8;
inline constexpr std::uint32_t kOpcodeMask = 0x7F;
inline constexpr std::uint32_t kOpNextLine = kOpEnd + 1;

BROOD_HD constexpr std::uint32_t row_bytes(std::uint32_t words) {
  return words * kWarpThreads * static_cast<std::uint32_t>(sizeof(std::uint32_t));
}

struct Job {
  BooleanBatch batch;
  /// The code of the batch's programs from `first` on.
  Rows<const Instruction> code;
  std::size_t first;
  std::uint32_t tiles;
  std::uint32_t temporaries;
  /// Room for every resident warp's temporaries.
  std::uint32_t* spill;
  std::uint32_t near_inputs = 0;
  std::uint32_t near_temporaries = 0;
  /// A work item is one of `shares` parts of a table's programs, on one tile.
  std::uint32_t shares = 1;
  std::size_t items = 0;
};

/// One lane's part of a row. It moves in pieces of up to 16 bytes, next to its neighbours'.
template <int kWords>
struct Bits {
  static constexpr int kPieceWords = kWords < 4 ? kWords : 4;
  struct alignas(kPieceWords * 4) Piece {
    std::uint32_t words[kPieceWords];
  };
  static constexpr std::uint32_t kPieceBytes = sizeof(Piece) * kWarpThreads;
  Piece pieces[kWords / kPieceWords];

  __device__ std::uint32_t& operator[](int i) {
    return pieces[i / kPieceWords].words[i % kPieceWords];
  }
  /// Where word `i` of this lane is in the row.
  __device__ static std::uint32_t place(int i) {
    return (i / kPieceWords * kWarpThreads + Team().rank()) * kPieceWords + i % kPieceWords;
  }
  /// `own` points at this lane's first word of the row.
  __device__ void load(const void* own) {
    for (int p = 0; p < kWords / kPieceWords; ++p) {
      pieces[p] = static_cast<const Piece*>(own)[p * kWarpThreads];
    }
  }
  __device__ void store(void* own) const {
    for (int p = 0; p < kWords / kPieceWords; ++p) {
      static_cast<Piece*>(own)[p * kWarpThreads] = pieces[p];
    }
  }

  // The inner loop's forms are predicated. The compiler would branch, at twice the instructions.

  __device__ void load_shared_if(std::uint32_t wanted, std::uint32_t address) {
    for (int p = 0; p < kWords / kPieceWords; ++p) {
      std::uint32_t* w = pieces[p].words;
      if constexpr (kPieceWords == 4) {
        asm volatile(
            "{.reg .pred p; setp.ne.u32 p, %4, 0; @p ld.shared.v4.u32 {%0,%1,%2,%3}, [%5];}"
            : "+r"(w[0]), "+r"(w[1]), "+r"(w[2]), "+r"(w[3])
            : "r"(wanted), "r"(address + p * kPieceBytes)
            : "memory");
      } else {
        asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p ld.shared.v2.u32 {%0,%1}, [%3];}"
                     : "+r"(w[0]), "+r"(w[1])
                     : "r"(wanted), "r"(address)
                     : "memory");
      }
    }
  }
  __device__ void store_shared_if(std::uint32_t wanted, std::uint32_t address) const {
    for (int p = 0; p < kWords / kPieceWords; ++p) {
      const std::uint32_t* w = pieces[p].words;
      if constexpr (kPieceWords == 4) {
        asm volatile(
            "{.reg .pred p; setp.ne.u32 p, %4, 0; @p st.shared.v4.u32 [%5], {%0,%1,%2,%3};}" ::"r"(
                w[0]),
            "r"(w[1]), "r"(w[2]), "r"(w[3]), "r"(wanted), "r"(address + p * kPieceBytes)
            : "memory");
      } else {
        asm volatile(
            "{.reg .pred p; setp.ne.u32 p, %2, 0; @p st.shared.v2.u32 [%3], {%0,%1};}" ::"r"(w[0]),
            "r"(w[1]), "r"(wanted), "r"(address)
            : "memory");
      }
    }
  }

  /// The majority of two operands and a mask is their "and" or their "or", in one instruction.
  __device__ void apply_gate(std::uint32_t control, Bits& other) {
    std::uint32_t either = 0;
    std::uint32_t invert = 0;
    asm("prmt.b32 %0, %1, 0, 0x8888;" : "=r"(either) : "r"(control));
    asm("prmt.b32 %0, %1, 0, 0x9999;" : "=r"(invert) : "r"(control));
    for (int i = 0; i < kWords; ++i) {
      asm("lop3.b32 %0, %0, %1, %2, 0xE8;" : "+r"((*this)[i]) : "r"(other[i]), "r"(either));
      // ~x is -x - 1. The multiplier is idle here, and the logic unit is not.
      (*this)[i] = (*this)[i] * (invert | 1U) + invert;
    }
  }
};

extern __shared__ uint4 shared_memory[];
/// As much of a row of zeros as lane 0 reads.
inline constexpr std::uint32_t kZeroUnits = kWarpThreads + 1;
__device__ inline uint4* zero_row() {
  __shared__ uint4 row[kZeroUnits];
  return row;
}

template <int kWords>
class Warp {
 public:
  __device__ Warp(const Job& job, BooleanCases table, std::uint32_t tile)
      : job_(job), table_(table), first_word_(tile * kWords * kWarpThreads) {
    const std::uint32_t warp = threadIdx.x / kWarpThreads;
    const std::uint32_t own_units = job.near_temporaries * kRowUnits + kCacheBytes / 16;
    temporaries_ = job.near_inputs * kRowUnits + warp * own_units;
    cache_ =
        reinterpret_cast<Decoded*>(shared_memory + temporaries_ + job.near_temporaries * kRowUnits);
    base_ = static_cast<std::uint32_t>(__cvta_generic_to_shared(own_part(0)));
    zeros_ = static_cast<std::uint32_t>(__cvta_generic_to_shared(zero_row()));
    asm("" : "+r"(base_), "+r"(zeros_));  // Keeps the compiler from working them out at each use.
    if (lane() <= kPinnedLines) {
      cache_[lane() * kLinePitch + kLine] = {0, kOther | kOpNextLine << kOpcodeShift};
    }
  }

  /// Runs program `index` of the batch on this tile.
  __device__ void run(std::size_t index) {
    const Instruction* code = job_.code[index - job_.first].data();
    Bits<kWords> result{};
    std::uint32_t errors = 0;
    std::uint32_t counter = 0;
    std::uint32_t depth = 0;
    std::uint32_t return_to = 0;  // Lane d holds where the call at depth d returns to.
    std::uint32_t pinned = 0;     // A bit for each pinned line that is decoded.
    std::uint32_t window = 0;     // The other line that is.
    while (true) {
      const std::uint32_t line = counter / kLine;
      const std::uint32_t place = line < kPinnedLines ? line : kPinnedLines;
      Decoded* const cached = cache_ + place * kLinePitch;
      if (line < kPinnedLines ? (pinned >> line & 1U) == 0 : line != window) {
        decode(code + line * kLine, cached);
        pinned |= 1U << place;
        if (line >= kPinnedLines) window = line;
      }

      const Decoded* next = cached + counter % kLine;
      const Decoded step = run_plain(next, result);
      counter = line * kLine + static_cast<std::uint32_t>(next - cached);

      const std::uint32_t opcode = step.control >> kOpcodeShift & kOpcodeMask;
      if (opcode == kOpNextLine) {
        --counter;
      } else if (opcode == kOpCall) {
        if (lane() == depth) return_to = counter;
        ++depth;
        counter = step.operands;
      } else if (opcode == kOpReturn) {
        counter = __shfl_sync(~0U, return_to, static_cast<int>(--depth));
      } else if (opcode == kOpOutput) {
        errors += compare(result, index, step.operands >> 16U);
      } else if (opcode == kOpEnd) {
        break;
      } else {
        run_any(step, opcode, result);
      }
    }
    errors = Team().sum(errors);
    if (lane() == 0) atomicAdd(&job_.batch.errors[index], errors);
  }

 private:
  static constexpr std::uint32_t kRowUnits = row_bytes(kWords) / 16;
  static constexpr std::uint32_t kFar = 0xFFFF;

  __device__ static std::uint32_t lane() { return Team().rank(); }
  __device__ static void* own_part(std::uint32_t address) {
    return reinterpret_cast<std::uint32_t*>(shared_memory + address) + Bits<kWords>::place(0);
  }

  [[nodiscard]] __device__ std::uint32_t address_of(std::uint32_t row) const {
    if (row < table_.inputs) return row < job_.near_inputs ? row * kRowUnits : kFar;
    const std::uint32_t temporary = row - table_.inputs;
    return temporary < job_.near_temporaries ? temporaries_ + temporary * kRowUnits : kFar;
  }

  /// This lane's part of a row, near or far.
  [[nodiscard]] __device__ void* locate(std::uint32_t row) const {
    if (const std::uint32_t address = address_of(row); address != kFar) return own_part(address);
    if (row < table_.inputs) return &table_.input(row)[first_word_ + Bits<kWords>::place(0)];
    const std::size_t warp = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) / kWarpThreads;
    return job_.spill + (warp * job_.temporaries + row - table_.inputs) * kWords * kWarpThreads +
           Bits<kWords>::place(0);
  }

  __device__ void decode(const Instruction* line, Decoded* to) const {
    const Instruction own = line[lane()];
    const bool stored = !line[lane() + 1].chained;
    // The next line is wanted soon, and would otherwise come from device memory.
    asm volatile("prefetch.global.L1 [%0];" ::"l"(line + kLine + lane()));

    const bool moves = own.opcode == kOpMove;
    const std::uint32_t gate = kGate | own.opcode % 2 * kOr | own.opcode / 2 % 2 * kInvert;
    const std::uint32_t flags =
        (own.chained ? 0 : kLoad) | (stored ? kStore : 0) | (moves ? kOr : gate);
    const std::uint32_t a = own.chained ? 0 : address_of(own.a);
    const std::uint32_t b = moves ? 0 : address_of(own.b);
    const std::uint32_t result = stored ? address_of(own.to) : 0;
    const bool plain = (own.opcode < kOpXor || moves) && a != kFar && b != kFar && result != kFar;
    __syncwarp();
    to[lane()] = plain ? Decoded{a | b << 16U, flags | result << 16U}
                       : Decoded{own.callee(), flags | kOther | own.opcode << kOpcodeShift |
                                                   std::uint32_t{own.to} << 16U};
    __syncwarp();
  }

  /// The inner loop. Returns the first other instruction, with `next` past it.
  __device__ Decoded run_plain(const Decoded*& next, Bits<kWords>& result) const {
    // A dot product takes half of a word, scales it and adds the base, in one instruction.
    constexpr std::uint32_t kLowHalf = 16;
    constexpr std::uint32_t kHighHalf = 16 << 8;
    const auto execute = [&](Decoded step) {
      result.load_shared_if(step.control & kLoad, __dp2a_lo(step.operands, kLowHalf, base_));
      // A move is an "or" with the zero row. All lanes read the same part of it, which is cheap.
      const std::uint32_t b_base = (step.control & kGate) != 0 ? base_ : zeros_;
      Bits<kWords> b;
      b.load(__cvta_shared_to_generic(__dp2a_lo(step.operands, kHighHalf, b_base)));
      result.apply_gate(step.control, b);
      result.store_shared_if(step.control & kStore, __dp2a_lo(step.control, kHighHalf, base_));
    };
    // Each instruction is read while the one before it runs. Two to a turn need no copying.
    for (Decoded even = *next++;; next += 2) {
      if ((even.control & kOther) != 0) return even;
      const Decoded odd = next[0];
      execute(even);
      if ((odd.control & kOther) != 0) return *next++;
      even = next[1];
      execute(odd);
    }
  }

  /// An xor, or any gate or move with a far row.
  __device__ void run_any(Decoded step, std::uint32_t opcode, Bits<kWords>& result) const {
    if ((step.control & kLoad) != 0) result.load(locate(step.operands & 0xFFFFU));
    if ((step.control & kGate) != 0) {
      Bits<kWords> b;
      b.load(locate(step.operands >> 16U));
      if (opcode == kOpXor) {
        for (int i = 0; i < kWords; ++i) result[i] ^= b[i];
      } else {
        result.apply_gate(step.control, b);
      }
    }
    if ((step.control & kStore) != 0) result.store(locate(step.control >> 16U));
  }

  /// This lane's errors on one output.
  __device__ std::uint32_t compare(Bits<kWords>& result, std::size_t index,
                                   std::uint32_t output) const {
    Bits<kWords> target;
    Bits<kWords> care;
    target.load(&table_.target(output)[first_word_ + Bits<kWords>::place(0)]);
    care.load(&table_.care(output)[first_word_ + Bits<kWords>::place(0)]);
    const std::span<std::uint32_t> misses = job_.batch.misses[index];
    std::uint32_t errors = 0;
    for (int i = 0; i < kWords; ++i) {
      const std::uint32_t wrong = (result[i] ^ target[i]) & care[i];
      errors += __popc(wrong);
      const std::uint32_t word = first_word_ + Bits<kWords>::place(i);
      if (!misses.empty() && word < table_.used_words()) {
        misses[std::size_t{output} * table_.used_words() + word] = wrong;
      }
    }
    return errors;
  }

  const Job& job_;
  BooleanCases table_;
  std::uint32_t first_word_;
  /// The address of this warp's first temporary.
  std::uint32_t temporaries_;
  /// The shared-memory address of this lane's part of row 0.
  std::uint32_t base_;
  std::uint32_t zeros_;
  Decoded* cache_;
};

template <int kWords>
__global__ void __launch_bounds__(kMostWarps* kWarpThreads, 1)
    interpret(const __grid_constant__ Job job) {
  constexpr std::uint32_t kRowUnits = row_bytes(kWords) / 16;
  __shared__ std::uint32_t taken;  // Programs differ in length, so warps help themselves.
  if (threadIdx.x == 0) zero_row()[0] = zero_row()[kZeroUnits - 1] = {};
  const std::size_t cohort = job.batch.cohort;
  for (std::size_t item = blockIdx.x; item < job.items; item += gridDim.x) {
    const auto tile = static_cast<std::uint32_t>(item % job.tiles);
    const std::size_t share = item / job.tiles % job.shares;
    const std::size_t table_index = job.first / cohort + item / job.tiles / job.shares;
    const BooleanCases table = job.batch.cases.table(table_index);

    __syncthreads();
    if (threadIdx.x == 0) taken = 0;
    for (std::uint32_t i = threadIdx.x; i < job.near_inputs * kRowUnits; i += blockDim.x) {
      const auto* row = reinterpret_cast<const uint4*>(table.input(i / kRowUnits).data());
      shared_memory[i] = row[tile * kRowUnits + i % kRowUnits];
    }
    __syncthreads();

    const std::size_t begin = std::max(job.first, table_index * cohort) + share;
    const std::size_t end = std::min(job.first + job.code.count, (table_index + 1) * cohort);
    Warp<kWords> warp(job, table, tile);
    while (true) {
      const std::uint32_t turn = Team().rank() == 0 ? atomicAdd(&taken, 1) : 0;
      const std::size_t index = begin + std::size_t{__shfl_sync(~0U, turn, 0)} * job.shares;
      if (index >= end) break;
      warp.run(index);
    }
  }
}

}  // namespace brood::detail::gpu
