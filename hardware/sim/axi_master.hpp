#pragma once

#include <verilated.h>

#include <cstdint>
#include <functional>

#include <brood/error.hpp>
#include <brood/internal/register_bus.hpp>

namespace brood::detail {

/// Clocks a Verilated brood_dqn, and touches nothing of it but its ports.
template <class Design>
class AxiMaster final : public RegisterBus {
 public:
  /// With a `scramble` other than 0, all that has no reset starts with random bits from that seed.
  explicit AxiMaster(int scramble = 0) : design_(prepared(context_, scramble)) {
    constexpr int kPowerUpCycles = 16;
    reset(kPowerUpCycles);
  }

  std::uint32_t read(std::uint32_t offset) override {
    design_.s_axi_araddr = address_of(offset);
    offer({{design_.s_axi_arvalid, design_.s_axi_arready}});
    std::uint32_t answer = 0;
    await(design_.s_axi_rvalid, design_.s_axi_rready, [&] { answer = design_.s_axi_rdata; });
    return answer;
  }
  void write(std::uint32_t offset, std::uint32_t value) override {
    write(offset, value, kAllBytes);
  }
  void write(std::uint32_t offset, std::uint32_t value, std::uint8_t strobes) {
    design_.s_axi_awaddr = address_of(offset);
    design_.s_axi_wdata = value;
    design_.s_axi_wstrb = strobes;
    offer({{design_.s_axi_awvalid, design_.s_axi_awready},
           {design_.s_axi_wvalid, design_.s_axi_wready}});
    await(design_.s_axi_bvalid, design_.s_axi_bready, [] {});
  }

  void idle(std::uint64_t cycles) {
    for (; cycles > 0; --cycles) tick([] {});
  }
  void reset(std::uint64_t cycles) {
    design_.s_axi_awvalid = design_.s_axi_wvalid = design_.s_axi_arvalid = 0;
    design_.aresetn = 0;
    idle(cycles);
    design_.aresetn = 1;
  }

  /// If given, it says in each cycle whether to hold back a valid or a ready.
  std::function<bool()> stalls;

 private:
  static constexpr std::uint8_t kAllBytes = 0xF;

  struct Channel {
    CData& valid;
    const CData& ready;
    mutable bool done = false;
  };

  static VerilatedContext* prepared(VerilatedContext& context, int scramble) {
    context.threads(1);
    context.randReset(scramble != 0 ? 2 : 0);
    if (scramble != 0) context.randSeed(scramble);
    Verilated::threadContextp(&context);
    return &context;
  }
  static std::uint16_t address_of(std::uint32_t offset) {
    constexpr std::uint32_t kBytes = 0x4000;
    require(offset < kBytes && offset % 4 == 0,
            "a register's offset is a multiple of 4 below 0x4000");
    return static_cast<std::uint16_t>(offset);
  }
  [[nodiscard]] bool goes() const { return !stalls || !stalls(); }

  /// `sample()` sees the ports as the rising edge does.
  template <class Sample>
  void tick(Sample sample) {
    design_.aclk = 0;
    design_.eval();
    sample();
    design_.aclk = 1;
    design_.eval();
  }

  void offer(std::initializer_list<Channel> channels) {
    for (bool waiting = true; waiting;) {
      for (const Channel& channel : channels)
        channel.valid = !channel.done && (channel.valid != 0 || goes()) ? 1 : 0;
      waiting = false;
      tick([&] {
        for (const Channel& channel : channels) {
          channel.done = channel.done || (channel.valid != 0 && channel.ready != 0);
          waiting = waiting || !channel.done;
        }
      });
    }
    for (const Channel& channel : channels) channel.valid = 0;
  }

  template <class Take>
  void await(const CData& valid, CData& ready, Take take) {
    bool done = false;
    while (!done) {
      ready = goes() ? 1 : 0;
      tick([&] {
        done = valid != 0 && ready != 0;
        if (done) take();
      });
    }
    ready = 0;
  }

  VerilatedContext context_;
  Design design_;
};

}  // namespace brood::detail
