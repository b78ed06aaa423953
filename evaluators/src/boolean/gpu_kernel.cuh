// The Boolean interpreter's kernel.
//
// A block takes one tile of one table, and copies its inputs to shared memory. Each warp then runs
// one program after another on it, so nothing ever diverges. Shared memory's bandwidth is the
// bound: each leaf loads a row.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstddef>
#include <cstdint>

#include <brood/detail/prefetch.hpp>

#include "gpu_machine.cuh"
#include "interpreter.hpp"

namespace brood::detail::gpu {

/// The most warps in a block that the register file allows.
BROOD_HD constexpr std::uint32_t most_warps(std::uint32_t words) {
  return words == 8 ? 16 : words == 4 ? 24 : 32;
}

struct Job {
  Branches branches;
  BooleanBatch batch;
  std::uint32_t tiles;
  /// Rows in shared memory: the block's, and each warp's.
  std::uint32_t near_inputs;
  std::uint32_t own_rows;
  /// Room in global memory for the rest of each resident warp's stack.
  std::uint32_t* spill;
  std::uint32_t spill_rows;
  /// A work item is one of `shares` parts of a table's programs, on one tile.
  std::uint32_t shares = 1;
  std::size_t items = 0;
};

extern __shared__ uint4 shared_memory[];

template <int kWords>
class Warp {
 public:
  __device__ Warp(const Job& job, BooleanCases table, std::uint32_t tile)
      : job_(&job),
        table_(table),
        first_word_(tile * kWords * kWarpThreads),
        reader_(job.branches, job.near_inputs,
                (job.near_inputs + number() * job.own_rows) * row_bytes(kWords)),
        shared_(static_cast<std::uint32_t>(__cvta_generic_to_shared(shared_memory)) +
                Row::place(0) * sizeof(std::uint32_t)) {
    asm("" : "+r"(shared_));  // Keeps the compiler from working it out at each use.
  }

  /// Runs program `index` of the batch on this tile.
  __device__ void run(std::size_t index) {
    std::uint32_t errors = 0;
    for (std::uint32_t output = 0; output < table_.outputs; ++output) {
      reader_.open(job_->batch.genomes[index].data(), output);
      const Memory memory{shared_, own_part(table_.input(0)), table_.row_words(), spill()};
      errors += compare(Machine<kWords>(reader_, memory).run(), index, output);
    }
    errors = Team().sum(errors);
    if (Team().rank() == 0) atomicAdd(&job_->batch.errors[index], errors);
  }

  [[nodiscard]] __device__ std::uint64_t executed() const { return reader_.executed(); }

 private:
  using Row = Bits<kWords>;

  /// This warp's number, computed so that the compiler knows it is warp-uniform.
  __device__ static std::uint32_t number() { return Team().from(0, threadIdx.x / kWarpThreads); }
  [[nodiscard]] __device__ const std::uint32_t* own_part(std::span<std::uint32_t> row) const {
    return &row[first_word_ + Row::place(0)];
  }
  [[nodiscard]] __device__ std::uint32_t* spill() const {
    const std::uint32_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / kWarpThreads;
    return job_->spill + (warp * job_->spill_rows * kWords * kWarpThreads + Row::place(0));
  }

  /// This lane's errors on one output.
  __device__ std::uint32_t compare(Row result, std::size_t index, std::uint32_t output) const {
    Row target;
    Row care;
    target.load(own_part(table_.target(output)));
    care.load(own_part(table_.care(output)));
    const std::span<std::uint32_t> misses = job_->batch.misses[index];
    std::uint32_t errors = 0;
    for (int i = 0; i < kWords; ++i) {
      const std::uint32_t wrong = (result[i] ^ target[i]) & care[i];
      errors += __popc(wrong);
      const std::uint32_t word = first_word_ + Row::place(i);
      if (!misses.empty() && word < table_.used_words()) {
        misses[std::size_t{output} * table_.used_words() + word] = wrong;
      }
    }
    return errors;
  }

  const Job* job_;
  BooleanCases table_;
  std::uint32_t first_word_;
  Reader<row_bytes(kWords)> reader_;
  std::uint32_t shared_;
};

template <int kWords>
__global__ void __launch_bounds__(most_warps(kWords) * kWarpThreads, 1)
    interpret(const __grid_constant__ Job job) {
  constexpr std::uint32_t kRowUnits = row_bytes(kWords) / sizeof(uint4);
  __shared__ std::uint32_t taken;  // Programs differ in length, so warps help themselves.
  const std::size_t cohort = job.batch.cohort;
  for (std::size_t item = blockIdx.x; item < job.items; item += gridDim.x) {
    const auto tile = static_cast<std::uint32_t>(item % job.tiles);
    const std::size_t share = item / job.tiles % job.shares;
    const std::size_t table_index = item / job.tiles / job.shares;
    const BooleanCases table = job.batch.cases.table(table_index);

    __syncthreads();
    if (threadIdx.x == 0) taken = 0;
    for (std::uint32_t i = threadIdx.x; i < job.near_inputs * kRowUnits; i += blockDim.x) {
      const auto* row = reinterpret_cast<const uint4*>(table.input(i / kRowUnits).data());
      __pipeline_memcpy_async(&shared_memory[i], &row[tile * kRowUnits + i % kRowUnits],
                              sizeof(uint4));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    const std::size_t begin = table_index * cohort + share;
    const std::size_t end = std::min(job.batch.genomes.count, (table_index + 1) * cohort);
    Warp<kWords> warp(job, table, tile);
    while (true) {
      // Every lane does this: inside a branch, the compiler would guard all that follows against
      // divergence.
      const std::uint32_t turn = atomicAdd(&taken, Team().rank() == 0 ? 1 : 0);
      const std::size_t index = begin + std::size_t{Team().from(0, turn)} * job.shares;
      if (index >= end) break;
      // Prefetches a genome that some warp of the block will soon take.
      if (const std::size_t later = index + blockDim.x / kWarpThreads * job.shares; later < end)
        prefetch(Team(), job.batch.genomes[later]);
      warp.run(index);
    }
    if (tile == 0 && Team().rank() == 0) atomic_add(*job.batch.executed_nodes, warp.executed());
  }
}

}  // namespace brood::detail::gpu
