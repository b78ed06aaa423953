#include "error_counts.hpp"

#include <fmt/format.h>

#include <brood/error.hpp>

namespace brood::detail {

double ErrorCounts::accuracy() const {
  if (bits == 0) return solved() ? 1 : 0;
  return static_cast<double>(bits - wrong_bits) / static_cast<double>(bits);
}

std::string ErrorCounts::shortfall() const {
  if (basis == Basis::counterexample)
    return fmt::format("wrong on at least one case, though on none of {} sampled", cases);
  if (wrong_cases == 0) return fmt::format("not proved, though right on {} sampled cases", cases);
  const bool exact = basis == Basis::every_case;
  return fmt::format("wrong on {} of {} {}cases{}{}", wrong_cases, cases, exact ? "" : "sampled ",
                     bits > cases ? fmt::format(" ({} of {} output bits)", wrong_bits, bits) : "",
                     exact ? "" : ", which is only an estimate");
}

void ErrorCounts::save(Archive& archive) const {
  archive.put("census.basis", static_cast<std::uint8_t>(basis));
  archive.put("census.cases", cases);
  archive.put("census.wrong_cases", wrong_cases);
  archive.put("census.bits", bits);
  archive.put("census.wrong_bits", wrong_bits);
}

ErrorCounts ErrorCounts::load(const Archive& archive) {
  const auto saved = static_cast<Basis>(archive.get<std::uint8_t>("census.basis"));
  require(saved <= Basis::proof, "the champion's count of errors is damaged");
  return {saved, archive.get<std::uint64_t>("census.cases"),
          archive.get<std::uint64_t>("census.wrong_cases"),
          archive.get<std::uint64_t>("census.bits"),
          archive.get<std::uint64_t>("census.wrong_bits")};
}

}  // namespace brood::detail
