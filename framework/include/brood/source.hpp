// Where a problem's data comes from.
#pragma once

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

namespace brood {

/// Data that a program has built in memory, such as a Table. It stands wherever a file may.
class Input {
 public:
  virtual ~Input() = default;

  /// For messages. Its extension says what format text() has.
  [[nodiscard]] virtual std::string file_name() const = 0;
  /// A file with the same data, for a run folder to keep.
  [[nodiscard]] virtual std::string text() const = 0;
};

/// A file or an Input. Copies share the input.
class Source {
 public:
  Source() = default;
  // NOLINTBEGIN(google-explicit-constructor): either is passed as it is
  template <std::convertible_to<std::filesystem::path> Path>
  Source(Path file) : path_(std::move(file)) {}
  template <std::derived_from<Input> T>
  Source(T input) : path_(input.file_name()), input_(std::make_shared<const T>(std::move(input))) {}
  // NOLINTEND(google-explicit-constructor)

  /// The file's, or the input's file_name().
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Null for a file.
  [[nodiscard]] const Input* input() const { return input_.get(); }
  /// Its content as UTF-8. Throws InputError if it cannot be read, or has more than `limit` bytes.
  [[nodiscard]] std::string text(std::size_t limit) const;

  /// For a reader that takes only files. Throws InputError for an input.
  [[nodiscard]] const std::filesystem::path& file() const;
  bool operator==(const Source&) const = default;

 private:
  std::filesystem::path path_;
  std::shared_ptr<const Input> input_;
};

}  // namespace brood
