#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include <brood/buffer.hpp>

namespace brood::detail {

/// Lets an evaluator take arrays in host or device memory. One on the device is used as it is; for
/// another, this keeps a stand-in there.
template <class T>
class Staged {
 public:
  explicit Staged(Context& context) : context_(&context) {}

  /// The same values on the device.
  std::span<T> in(std::span<T> values) {
    const std::span<Item> place = stand_in(values);
    if (place.empty()) return values;
    copy(*context_, place, values);
    return place;
  }

  /// Where the device is to write what finish() then brings to `values`.
  std::span<T> out(std::span<T> values) {
    const std::span<Item> place = stand_in(values);
    destination_ = place.empty() ? std::span<T>() : values;
    return place.empty() ? values : place;
  }
  void finish() {
    if (!destination_.empty())
      copy(*context_, destination_, buffer_.span().first(destination_.size()));
  }

 private:
  using Item = std::remove_const_t<T>;

  std::span<Item> stand_in(std::span<T> values) {
    if (values.empty() || Engine::backend(*context_).holds(values.data())) return {};
    if (buffer_.size() < values.size()) buffer_ = Buffer<Item>(*context_, values.size());
    return buffer_.span().first(values.size());
  }

  Context* context_;
  Buffer<Item> buffer_;
  std::span<T> destination_;
};

}  // namespace brood::detail
