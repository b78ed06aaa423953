#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <brood/buffer.hpp>

namespace brood {

/// Named arrays of numbers: the content of a checkpoint or a champion file.
class Archive {
 public:
  /// The format version that this release writes. It reads the earlier ones too.
  static constexpr std::uint32_t kVersion = 2;

  /// Reads a file. Throws InputError if it is missing, damaged or from a later release.
  static Archive read(const std::filesystem::path& file);
  /// Writes a compressed, checksummed, versioned file. A failure leaves an earlier one untouched.
  void write(const std::filesystem::path& file) const;

  /// The same content in memory. `name` stands for it in messages.
  static Archive from_bytes(std::string_view content, const std::string& name);
  [[nodiscard]] std::string to_bytes() const;

  /// Of the file that it was read from. Whoever reads a section migrates its older forms.
  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[nodiscard]] bool has(std::string_view name) const { return sections_.contains(name); }

  template <class T>
    requires std::is_arithmetic_v<T>
  void put(std::string_view name, T value) {
    put(name, std::span<const T>(&value, 1));
  }
  void put(std::string_view name, std::string_view text) { put(name, std::span(text)); }
  void put_texts(std::string_view name, std::span<const std::string> texts);
  template <class T>
  void put(std::string_view name, std::span<T> values) {
    const auto bytes = std::as_bytes(values);
    sections_[std::string(name)].assign(bytes.begin(), bytes.end());
  }
  template <class T>
  void put(std::string_view name, Context& context, std::span<T> on_device) {
    sections_[std::string(name)] = download(context, std::as_bytes(on_device));
  }

  // Each reader throws InputError if the section is missing or has the wrong size.

  template <class T>
    requires std::is_arithmetic_v<T>
  [[nodiscard]] T get(std::string_view name) const {
    T value;
    std::memcpy(&value, section(name, sizeof(T), 1).data(), sizeof(T));
    return value;
  }
  [[nodiscard]] std::string text(std::string_view name) const {
    const auto letters = array<char>(name);
    return {letters.begin(), letters.end()};
  }
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  template <class T>
  [[nodiscard]] std::span<const T> array(std::string_view name) const {
    const auto bytes = section(name, sizeof(T), std::dynamic_extent);
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <class T>
  void get(std::string_view name, Context& context, std::span<T> on_device) const {
    copy(context, std::as_writable_bytes(on_device), section(name, sizeof(T), on_device.size()));
  }

 private:
  void pour(const std::function<void(std::string_view)>& sink) const;
  [[nodiscard]] std::span<const std::byte> section(std::string_view name, std::size_t item_bytes,
                                                   std::size_t count) const;

  std::uint32_t version_ = kVersion;
  std::map<std::string, std::vector<std::byte>, std::less<>> sections_;
};

}  // namespace brood
