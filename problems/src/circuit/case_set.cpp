#include "case_set.hpp"

#include <algorithm>
#include <functional>

#include <brood/portable.hpp>

namespace brood::detail {
namespace {

/// The cases of a word on which one of the first six inputs is 1.
std::uint64_t ones_of(std::uint32_t input) {
  const std::uint32_t run = 1U << input;
  return ~std::uint64_t{0} / ((std::uint64_t{1} << run) + 1) << run;
}

}  // namespace

CaseSet::CaseSet(std::uint32_t inputs, std::span<const std::uint32_t> row) : CaseSet(inputs) {
  for (std::size_t i = 0; i < own().size(); ++i)
    own()[i] = (row[2 * i] | std::uint64_t{row[2 * i + 1]} << 32U) & used();
}

CaseSet CaseSet::of_input(std::uint32_t inputs, std::uint32_t input) {
  CaseSet made(inputs);
  for (std::size_t i = 0; i < made.own().size(); ++i)
    made.own()[i] = made.used() & (input < 6 ? ones_of(input) : 0 - (i >> (input - 6) & 1U));
  return made;
}

CaseSet CaseSet::joined(const CaseSet& low, const CaseSet& high) {
  CaseSet made(low.inputs_ + 1);
  if (low.inputs_ < 6) {
    made.one_ = low.one_ | high.one_ << (1U << low.inputs_);
  } else {
    std::ranges::copy(high.words(), std::ranges::copy(low.words(), made.own().data()).out);
  }
  return made;
}

CaseSet CaseSet::half(bool value) const {
  CaseSet made(inputs_ - 1);
  if (inputs_ <= 6) {
    made.one_ = one_ >> (value ? 1U << made.inputs_ : 0) & made.used();
  } else {
    const std::size_t count = made.own().size();
    std::ranges::copy(words().subspan(value ? count : 0, count), made.own().data());
  }
  return made;
}

bool CaseSet::meets(const CaseSet& other) const {
  return !std::ranges::equal(words(), other.words(), [](auto a, auto b) { return (a & b) == 0; });
}

bool CaseSet::within(const CaseSet& other) const {
  return std::ranges::equal(words(), other.words(), [](auto a, auto b) { return (a & ~b) == 0; });
}

void CaseSet::swap_inputs(std::uint32_t first, std::uint32_t second) {
  const auto [low, high] = std::minmax(first, second);
  if (low == high) return;
  // The cases with `low` 1 and `high` 0 change places with those that have the reverse.
  const auto word_step = [](std::uint32_t input) {
    return input < 6 ? 0 : std::size_t{1} << (input - 6);
  };
  const std::uint64_t moving =
      (low < 6 ? ones_of(low) : ~std::uint64_t{0}) & ~(high < 6 ? ones_of(high) : 0);
  const std::uint32_t down = low < 6 ? 1U << low : 0;
  const std::uint32_t up = high < 6 ? 1U << high : 0;
  for (std::size_t i = 0; i < own().size(); ++i) {
    if ((i & word_step(low)) != word_step(low) || (i & word_step(high)) != 0) continue;
    std::uint64_t& there = own()[i - word_step(low) + word_step(high)];
    const std::uint64_t differing = (own()[i] ^ there >> up << down) & moving;
    own()[i] ^= differing;
    there ^= differing >> down << up;
  }
}

template <class Combine>
CaseSet CaseSet::combined(const CaseSet& other, Combine combine) const {
  CaseSet made(inputs_);
  std::ranges::transform(words(), other.words(), made.own().data(), combine);
  return made;
}

CaseSet CaseSet::operator~() const {
  return combined(*this, [all = used()](std::uint64_t word, std::uint64_t) { return word ^ all; });
}
CaseSet CaseSet::operator&(const CaseSet& other) const { return combined(other, std::bit_and()); }
CaseSet CaseSet::operator|(const CaseSet& other) const { return combined(other, std::bit_or()); }
CaseSet CaseSet::operator^(const CaseSet& other) const { return combined(other, std::bit_xor()); }

std::size_t CaseSet::Hash::operator()(const CaseSet& cases) const {
  std::uint64_t hash = cases.inputs_;
  for (const std::uint64_t word : cases.words()) hash = mix(hash + 1) ^ word;
  return mix(hash);
}

}  // namespace brood::detail
