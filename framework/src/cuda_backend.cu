#include <algorithm>
#include <array>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <string>
#include <utility>

#include <brood/detail/cuda.cuh>

#include "backends.hpp"
#include "energy_meter.hpp"
#include "tile_sort.cuh"

namespace brood::detail {
namespace {

// Never launched: asking for its attributes shows whether this build has code for the card.
__global__ void probe_kernel() {}

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // The refusal is reported here; later checks must not see it again.
  if (status == cudaErrorInsufficientDriver) {
    throw InputError("no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) +
                     " is installed");
  }
  throw InputError(cudaGetErrorString(status));
}

constexpr std::size_t aligned(std::size_t bytes) { return ceil_div<std::size_t>(bytes, 256) * 256; }

/// Pinned host memory, which kernels reach at the same address.
class CudaMailbox final : public Mailbox {
 public:
  explicit CudaMailbox(const Backend& backend) : backend_(&backend) {
    void* memory = nullptr;
    cudaEvent_t event = nullptr;
    static_cast<void>(backend.stream());  // Makes its device current.
    check(cudaMallocHost(&memory, kBytes), "allocating pinned memory");
    memory_.reset(memory);
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
    event_.reset(event);
  }

  [[nodiscard]] void* address() override { return memory_.get(); }
  void seal() override {
    check(cudaEventRecord(event_.get(), static_cast<cudaStream_t>(backend_->stream())),
          "recording an event");
  }
  void wait() override { check(cudaEventSynchronize(event_.get()), "running a kernel"); }

 private:
  const Backend* backend_;
  std::unique_ptr<void, decltype(&cudaFreeHost)> memory_{nullptr, cudaFreeHost};
  std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> event_{nullptr, cudaEventDestroy};
};

/// Records the launches anew each time, and gives their arguments to the graph that it keeps.
class CudaGraph final : public LaunchGraph {
 public:
  explicit CudaGraph(const Backend& backend) : backend_(&backend) {}

  void run(const std::function<void()>& launches) override {
    // Making the graph takes longer than it saves in a short run.
    constexpr std::uint64_t kPlainRuns = 32;
    if (++runs_ <= kPlainRuns) return launches();
    auto* stream = static_cast<cudaStream_t>(backend_->stream());
    adopt(record(stream, launches).get());
    check(cudaGraphLaunch(kept_.get(), stream), "launching a graph");
  }

 private:
  using Recording = std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)>;

  static Recording record(cudaStream_t stream, const std::function<void()>& launches) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "recording a graph");
    try {
      launches();
    } catch (...) {
      if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    check(cudaStreamEndCapture(stream, &graph), "recording a graph");
    return {graph, cudaGraphDestroy};
  }

  void adopt(cudaGraph_t recording) {
    cudaGraphExecUpdateResultInfo why{};
    if (kept_ && cudaGraphExecUpdate(kept_.get(), recording, &why) == cudaSuccess) return;
    cudaGetLastError();  // Other kernels than last time are no fault.
    cudaGraphExec_t made = nullptr;
    check(cudaGraphInstantiate(&made, recording), "making a graph");
    kept_.reset(made);
  }

  const Backend* backend_;
  std::uint64_t runs_ = 0;
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> kept_{nullptr,
                                                                         cudaGraphExecDestroy};
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int ordinal) : ordinal_(ordinal) {
    require(cudaSetDevice(ordinal));
    cudaFuncAttributes attributes{};
    require(cudaFuncGetAttributes(&attributes, probe_kernel));
    require(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  // A destructor cannot report a fault, and the next checked call would meet it anyway.
  ~CudaBackend() override { cudaStreamDestroy(stream_); }

  [[nodiscard]] std::string hardware() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal_), "reading the GPU's name");
    return properties.name;
  }
  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    activate();
    check(cudaMemGetInfo(&free, &total), "reading the GPU's free memory");
    return free;
  }
  std::optional<double> joules() override {
    if (!meter_) {
      std::array<char, 32> bus{};
      check(cudaDeviceGetPCIBusId(bus.data(), bus.size(), ordinal_), "finding the GPU's slot");
      meter_.emplace(bus.data());
    }
    return meter_->joules();
  }
  [[nodiscard]] void* stream() const override { return activate(); }

  [[nodiscard]] bool holds(const void* memory) const override {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory), "finding where memory is");
    return attributes.type == cudaMemoryTypeDevice && attributes.device == ordinal_;
  }
  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    activate();
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status, "allocating memory");
    return memory;
  }
  void release(void* memory) noexcept override { cudaFree(memory); }
  void zero(void* memory, std::size_t bytes) override {
    check(cudaMemsetAsync(memory, 0, bytes, activate()), "clearing memory");
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, activate()), "copying memory");
  }
  void synchronize() override { check(cudaStreamSynchronize(activate()), "running a kernel"); }
  std::unique_ptr<Mailbox> make_mailbox() override { return std::make_unique<CudaMailbox>(*this); }
  std::unique_ptr<LaunchGraph> make_graph() override { return std::make_unique<CudaGraph>(*this); }

  [[nodiscard]] std::size_t scratch_bytes(std::size_t count) const override {
    std::size_t for_sort = 0;
    std::size_t for_sum = 0;
    cub::DoubleBuffer<std::uint64_t> keys;
    cub::DoubleBuffer<std::uint32_t> values;
    const auto items = static_cast<int>(count);
    activate();
    check(cub::DeviceRadixSort::SortPairs(nullptr, for_sort, keys, values, items), "sizing a sort");
    check(cub::DeviceScan::InclusiveSum(nullptr, for_sum, keys.Current(), keys.Current(), items),
          "sizing a sum");
    return std::max(for_sum, for_sort + aligned(count * sizeof(std::uint64_t)) +
                                 aligned(count * sizeof(std::uint32_t)));
  }
  void sort(std::span<std::uint64_t> keys, std::span<std::uint32_t> values,
            std::span<std::byte> scratch) override {
    const auto take = [&scratch](std::size_t bytes) {
      return std::exchange(scratch, scratch.subspan(aligned(bytes))).data();
    };
    cub::DoubleBuffer key_buffers(keys.data(),
                                  reinterpret_cast<std::uint64_t*>(take(keys.size_bytes())));
    cub::DoubleBuffer value_buffers(values.data(),
                                    reinterpret_cast<std::uint32_t*>(take(values.size_bytes())));
    if (keys.size() <= kMaxTileSort) {
      return tile_sort({keys.data(), values.data()},
                       {key_buffers.Alternate(), value_buffers.Alternate()},
                       static_cast<unsigned>(keys.size()), activate());
    }
    std::size_t bytes = scratch.size();
    check(cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, key_buffers, value_buffers,
                                          static_cast<int>(keys.size()), 0, 64, activate()),
          "sorting");
    if (key_buffers.Current() != keys.data()) {
      copy(keys.data(), key_buffers.Current(), keys.size_bytes());
      copy(values.data(), value_buffers.Current(), values.size_bytes());
    }
  }
  void prefix_sum(std::span<std::uint64_t> values, std::span<std::byte> scratch) override {
    std::size_t bytes = scratch.size();
    check(cub::DeviceScan::InclusiveSum(scratch.data(), bytes, values.data(), values.data(),
                                        static_cast<int>(values.size()), activate()),
          "summing");
  }

 private:
  // The current device belongs to the calling thread, which may also use other contexts.
  cudaStream_t activate() const {
    check(cudaSetDevice(ordinal_), "selecting the GPU");
    return stream_;
  }

  int ordinal_;
  cudaStream_t stream_ = nullptr;
  std::optional<EnergyMeter> meter_;
};

}  // namespace

int count_gpus() {
  int count = 0;
  require(cudaGetDeviceCount(&count));
  return count;
}

bool is_exclusive(int ordinal) {
  int mode = 0;
  require(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, ordinal));
  return mode == cudaComputeModeExclusiveProcess;
}

std::unique_ptr<Backend> make_cuda_backend(int ordinal) {
  if (const int count = count_gpus(); ordinal >= count) {
    throw InputError("this machine has " + std::to_string(count) + ", numbered from 0");
  }
  return std::make_unique<CudaBackend>(ordinal);
}

}  // namespace brood::detail
