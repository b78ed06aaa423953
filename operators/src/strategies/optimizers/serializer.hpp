#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <brood/archive.hpp>

namespace brood::detail {

/// Saves or loads, so that a class lists its state once for both.
class Serializer {
 public:
  static Serializer saving(Archive& archive) { return {&archive, &archive, ""}; }
  static Serializer loading(const Archive& archive) { return {nullptr, &archive, ""}; }

  [[nodiscard]] bool loading() const { return to_ == nullptr; }
  [[nodiscard]] Serializer within(std::string_view name) const {
    return {to_, from_, section(name) + '.'};
  }
  /// For what a load must be able to rely on.
  static void require(bool condition) {
    detail::require(condition, "the saved search does not fit these settings");
  }

  template <class T>
    requires std::is_arithmetic_v<T>
  void operator()(std::string_view name, T& value) const {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
    if (!loading()) return to_->put<Stored>(section(name), value);
    value = static_cast<T>(from_->get<Stored>(section(name)));
  }

  /// Values whose number the settings decide.
  void array(std::string_view name, std::span<double> values) const {
    std::vector<double> copy(values.begin(), values.end());
    list(name, copy);
    require(copy.size() == values.size());
    std::ranges::copy(copy, values.begin());
  }

  void list(std::string_view name, std::vector<double>& values) const {
    if (!loading()) return to_->put(section(name), std::span(values));
    const auto saved = from_->array<double>(section(name));
    values.assign(saved.begin(), saved.end());
  }

 private:
  Serializer(Archive* to, const Archive* from, std::string prefix)
      : to_(to), from_(from), prefix_(std::move(prefix)) {}

  [[nodiscard]] std::string section(std::string_view name) const {
    return prefix_ + std::string(name);
  }

  Archive* to_;
  const Archive* from_;
  std::string prefix_;
};

}  // namespace brood::detail
