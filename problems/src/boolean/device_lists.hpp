#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/buffer.hpp>

namespace brood::detail {

/// Lists of different lengths, end to end in a device's memory.
template <class T>
class DeviceLists {
 public:
  struct View {
    std::span<const T> items;
    std::span<const std::uint32_t> starts;

    [[nodiscard]] constexpr std::uint32_t size() const {
      return static_cast<std::uint32_t>(starts.size() - 1);
    }
    constexpr std::span<const T> operator[](std::size_t list) const {
      return items.subspan(starts[list], starts[list + 1] - starts[list]);
    }
  };

  DeviceLists() = default;
  /// List i runs from `starts[i]` to `starts[i + 1]`.
  DeviceLists(Context& context, std::span<const T> items, std::span<const std::uint32_t> starts)
      : items_(context, items), starts_(context, starts) {}
  DeviceLists(Context& context, const std::vector<std::vector<T>>& lists) {
    std::vector<T> items;
    std::vector<std::uint32_t> starts{0};
    for (const std::vector<T>& list : lists) {
      items.insert(items.end(), list.begin(), list.end());
      starts.push_back(static_cast<std::uint32_t>(items.size()));
    }
    *this = DeviceLists(context, items, starts);
  }

  [[nodiscard]] View view() const { return {items_.span(), starts_.span()}; }

 private:
  Buffer<T> items_;
  Buffer<std::uint32_t> starts_;
};

}  // namespace brood::detail
