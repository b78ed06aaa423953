#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace brood::detail {

/// The named wires of a file, which may read one before the line that drives it.
class Nets {
 public:
  explicit Nets(std::string file) : file_(std::move(file)) {}

  [[noreturn]] void fail(std::size_t line, const std::string& fault) const;
  /// Fails unless a circuit may have so many.
  void check_ports(std::size_t line, std::size_t inputs, std::size_t outputs) const;
  void check_gates(std::size_t line, std::size_t gates) const;

  /// Each returns the net's number. They count from 0.
  std::uint32_t read(std::string_view name, std::size_t line);
  std::uint32_t drive(std::string_view name, std::size_t line, std::vector<std::uint32_t> operands);

  [[nodiscard]] std::size_t size() const { return nets_.size(); }
  [[nodiscard]] std::size_t line(std::uint32_t net) const { return nets_[net].line; }
  [[nodiscard]] std::span<const std::uint32_t> operands(std::uint32_t net) const {
    return nets_[net].operands;
  }
  /// All nets, each after its operands. Fails for a cycle, and for a net that nothing drives.
  [[nodiscard]] std::vector<std::uint32_t> in_order() const;

 private:
  struct Net {
    std::string name;
    /// Of its driver, or else of its first reader.
    std::size_t line;
    bool driven = false;
    std::vector<std::uint32_t> operands{};
  };

  std::string file_;
  std::vector<Net> nets_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
};

}  // namespace brood::detail
