#pragma once

#include <cstdint>
#include <memory>

namespace brood::detail {

/// The registers of the trainer in hardware/rtl, by their offsets in bytes.
class RegisterBus {
 public:
  RegisterBus() = default;
  RegisterBus(const RegisterBus&) = delete;
  RegisterBus& operator=(const RegisterBus&) = delete;
  virtual ~RegisterBus() = default;

  virtual std::uint32_t read(std::uint32_t offset) = 0;
  virtual void write(std::uint32_t offset, std::uint32_t value) = 0;
};

/// The design under Verilator, fresh from a reset. Throws InputError if Brood was built without.
std::unique_ptr<RegisterBus> simulate_trainer();

}  // namespace brood::detail
