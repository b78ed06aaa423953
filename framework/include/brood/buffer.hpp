#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <brood/context.hpp>
#include <brood/error.hpp>

namespace brood {

/// Copies between host and device memory, in any direction, and waits for it.
template <class T>
void copy(Context& context, std::span<T> to, std::span<const std::type_identity_t<T>> from) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (to.size() != from.size()) throw Error("a copy's source and destination differ in size");
  detail::Engine::backend(context).copy(to.data(), from.data(), from.size_bytes());
  context.synchronize();
}

/// A host copy of device memory.
template <class T>
std::vector<std::remove_const_t<T>> download(Context& context, std::span<T> from) {
  std::vector<std::remove_const_t<T>> values(from.size());
  brood::copy(context, std::span(values), from);
  return values;
}

/// An array in the memory of a context's device, zero at first.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Context& context, std::size_t size)
      : context_(&context),
        items_(static_cast<T*>(detail::Engine::allocate(context, size, sizeof(T))), size) {}
  Buffer(Context& context, std::span<const T> values) : Buffer(context, values.size()) {
    upload(values);
  }
  Buffer(Buffer&& other) noexcept
      : context_(other.context_), items_(std::exchange(other.items_, {})) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(items_, other.items_);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (!items_.empty()) detail::Engine::release(*context_, items_.data(), items_.size_bytes());
  }

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] std::span<T> span() { return items_; }
  [[nodiscard]] std::span<const T> span() const { return items_; }

  void zero() {
    if (!items_.empty())
      detail::Engine::backend(*context_).zero(items_.data(), items_.size_bytes());
  }
  void upload(std::span<const T> values) {
    if (!items_.empty() || !values.empty()) brood::copy(*context_, items_, values);
  }
  [[nodiscard]] std::vector<T> download() const {
    return items_.empty() ? std::vector<T>() : brood::download(*context_, items_);
  }

 private:
  Context* context_ = nullptr;
  std::span<T> items_;
};

/// Rows of equal width, one after another in memory.
template <class T>
struct Rows {
  T* data = nullptr;
  std::size_t count = 0;
  std::size_t width = 0;

  constexpr std::span<T> operator[](std::size_t row) const { return {data + row * width, width}; }
  [[nodiscard]] constexpr std::span<T> flat() const { return {data, count * width}; }
  /// `length` rows from `first` on.
  [[nodiscard]] constexpr Rows slice(std::size_t first, std::size_t length) const {
    return {data + first * width, length, width};
  }
  template <std::same_as<const T> Constant>
  constexpr operator Rows<Constant>() const {  // NOLINT(google-explicit-constructor): as std::span
    return {data, count, width};
  }
};

/// Views `items` as rows of `width`.
template <class T>
constexpr Rows<T> rows(std::span<T> items, std::size_t width) {
  return {items.data(), width == 0 ? 0 : items.size() / width, width};
}

}  // namespace brood
