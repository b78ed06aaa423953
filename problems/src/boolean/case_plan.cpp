#include "case_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace brood::detail {
namespace case_plan {

constexpr double kChance = 0.5;
/// From this accuracy on, errors count as rare.
constexpr double kNearlyRight = 0.9;

/// The nearest power of 2, which fills the interpreters' tiles.
std::uint32_t size_near(double cases, std::uint32_t least, std::uint32_t most) {
  const double kept = std::clamp<double>(cases, least, most);
  return std::bit_floor(static_cast<std::uint32_t>(kept * 1.4));
}

}  // namespace case_plan

/// A step of a search tends to bring in one input, and so to gain about 1/inputs. Late, a step
/// changes few other cases, and a sample need only have some dozens that show its gain. Early it
/// changes half of them, and their noise must be below that gain.
void CasePlan::size_by_inputs() {
  constexpr double kCasesPerInput = 80;
  count = case_plan::size_near(kCasesPerInput * inputs, 1U << 11U, 1U << 15U);
  most = case_plan::size_near(1.0 * inputs * inputs, count, 1U << 17U);
}

Standing CasePlan::after(Standing standing, double accuracy) const {
  // Hard cases lower an accuracy by their share at most. Beyond that, the search has lost ground.
  const double reached = std::clamp(standing.reached, accuracy, accuracy / (1 - hard_share));
  const double standard_error = 0.5 / std::sqrt(count_at(standing));
  if (std::abs(reached - standing.mark) > standard_error) return {reached, reached, 0};
  return {reached, standing.mark, standing.idle + 1};
}

/// The sample's standard error keeps in proportion to the champion's lead over chance.
std::uint32_t CasePlan::count_at(const Standing& standing) const {
  constexpr double kMargin = 4;
  if (most == count) return count;
  const double lead = standing.reached - case_plan::kChance;
  return lead > 0 ? case_plan::size_near(kMargin * inputs / (lead * lead), count, most) : most;
}

bool CasePlan::holds_hard_cases(const Standing& standing) const {
  // In lifetimes. A stalled search takes turns with and without them.
  constexpr double kPatience = 0.5;
  constexpr double kTurns = 2.5;
  const bool stalled =
      std::fmod(static_cast<double>(standing.idle) / hard_lifetime, kTurns) >= kPatience;
  return hard_share > 0 && (!hard_waits || stalled || standing.reached >= case_plan::kNearlyRight);
}

}  // namespace brood::detail
