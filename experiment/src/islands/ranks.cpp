#include <brood/experiment/ranks.hpp>

#include <algorithm>

namespace brood::experiment {

const Ranks& Ranks::alone() {
  static const Ranks kAlone;
  return kAlone;
}

std::string Ranks::from_leader(const std::string& message) const {
  return exchange(std::vector(size(), leads() ? message : "")).front();
}

int Ranks::largest(int value) const {
  for (const std::string& message : share({reinterpret_cast<const char*>(&value), sizeof value})) {
    int other = 0;
    message.copy(reinterpret_cast<char*>(&other), sizeof other);
    value = std::max(value, other);
  }
  return value;
}

}  // namespace brood::experiment
