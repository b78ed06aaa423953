// Data that a problem owns, placed where its fitness function runs.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <brood/buffer.hpp>
#include <brood/portable.hpp>

namespace brood {

/// A read-only view that works on the host and in a kernel alike. Data::place() makes one.
template <class T>
class Array {
 public:
  constexpr Array() = default;

  [[nodiscard]] BROOD_HD std::size_t size() const { return size_; }
  [[nodiscard]] BROOD_HD const T* begin() const { return detail::kOnGpu ? device_ : host_; }
  [[nodiscard]] BROOD_HD const T* end() const { return begin() + size_; }
  BROOD_HD const T& operator[](std::size_t index) const { return begin()[index]; }
  /// The same items as a matrix, row after row.
  [[nodiscard]] BROOD_HD Rows<const T> rows(std::size_t width) const {
    return {begin(), size_ / width, width};
  }

 private:
  friend class Data;
  Array(const T* host, const T* device, std::size_t size)
      : host_(host), device_(device), size_(size) {}

  const T* host_ = nullptr;
  const T* device_ = nullptr;
  std::size_t size_ = 0;
};

/// Keeps what it places for as long as it lives.
class Data {
 public:
  /// For the host alone.
  Data() = default;
  explicit Data(Context& context) : context_(&context) {}

  template <class T>
  Array<T> place(std::vector<T> values) {
    struct Copies {
      std::vector<T> host;
      Buffer<T> device;
    };
    const auto copies = std::make_shared<Copies>();
    copies->host = std::move(values);
    if (context_ != nullptr && context_->on_gpu())
      copies->device = Buffer<T>(*context_, copies->host);
    kept_.push_back(copies);
    return {copies->host.data(), copies->device.span().data(), copies->host.size()};
  }

 private:
  Context* context_ = nullptr;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace brood
