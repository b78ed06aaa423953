#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace brood::detail {

/// A truth table: a bit for each case of some inputs, of which input 0 is the lowest.
class CaseSet {
 public:
  explicit CaseSet(std::uint32_t inputs = 0)
      : inputs_(inputs), many_(inputs <= 6 ? 0 : 1U << (inputs - 6)) {}
  /// From a row of a table of cases.
  CaseSet(std::uint32_t inputs, std::span<const std::uint32_t> row);
  /// The cases on which `input` is 1.
  static CaseSet of_input(std::uint32_t inputs, std::uint32_t input);
  /// With one more input, which is 0 on the cases of `low` and 1 on those of `high`.
  static CaseSet joined(const CaseSet& low, const CaseSet& high);

  [[nodiscard]] std::uint32_t inputs() const { return inputs_; }
  [[nodiscard]] std::span<const std::uint64_t> words() const {
    return many_.empty() ? std::span(&one_, 1) : many_;
  }
  [[nodiscard]] bool empty() const { return !meets(*this); }
  [[nodiscard]] bool meets(const CaseSet& other) const;
  [[nodiscard]] bool within(const CaseSet& other) const;
  /// The cofactor where the last input is `value`.
  [[nodiscard]] CaseSet half(bool value) const;
  void swap_inputs(std::uint32_t first, std::uint32_t second);

  CaseSet operator~() const;
  CaseSet operator&(const CaseSet& other) const;
  CaseSet operator|(const CaseSet& other) const;
  CaseSet operator^(const CaseSet& other) const;
  bool operator==(const CaseSet&) const = default;

  struct Hash {
    std::size_t operator()(const CaseSet& cases) const;
  };

 private:
  /// The bits of a word that are cases. The others stay 0.
  [[nodiscard]] std::uint64_t used() const {
    return inputs_ >= 6 ? ~std::uint64_t{0} : (std::uint64_t{1} << (1U << inputs_)) - 1;
  }
  std::span<std::uint64_t> own() { return many_.empty() ? std::span(&one_, 1) : many_; }
  template <class Combine>
  CaseSet combined(const CaseSet& other, Combine combine) const;

  std::uint32_t inputs_;
  /// Most sets fit one word, which takes no allocation.
  std::uint64_t one_ = 0;
  std::vector<std::uint64_t> many_;
};

/// A function that is open where it is neither on nor off.
struct OnOff {
  CaseSet on;
  CaseSet off;

  [[nodiscard]] OnOff half(bool value) const { return {on.half(value), off.half(value)}; }
  OnOff operator!() const { return {off, on}; }
};

}  // namespace brood::detail
