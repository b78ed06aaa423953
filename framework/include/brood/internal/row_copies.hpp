#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/buffer.hpp>

namespace brood::detail {

/// Copies the same rows of several columns, in as few launches as it can.
class RowCopies {
 public:
  using Indices = std::span<const std::uint32_t>;
  struct Column {
    Rows<std::byte> to;
    Rows<const std::byte> from;
  };

  /// Row `slots[i]` gets row `picks[i]`. Both are on the device, and an empty one stands for i.
  RowCopies(Context& context, std::size_t count, Indices slots, Indices picks)
      : context_(&context), count_(count), slots_(slots), picks_(picks) {}

  /// With no rows in `from`, it writes zeros.
  void add(Rows<std::byte> to, Rows<const std::byte> from);
  void launch();

 private:
  Context* context_;
  std::size_t count_;
  Indices slots_;
  Indices picks_;
  std::array<Column, 8> columns_{};
  std::size_t waiting_ = 0;
};

}  // namespace brood::detail
