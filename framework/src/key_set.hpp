#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace brood::detail {

/// Hashes in the order of their coming. It probes one flat table, since a node for each would cost
/// a cheap fitness a tenth of its time.
class KeySet {
 public:
  /// Long enough that no two genomes will ever share one.
  using Key = std::array<std::uint64_t, 2>;

  [[nodiscard]] std::span<const Key> keys() const { return keys_; }

  [[nodiscard]] std::optional<std::size_t> place_of(const Key& key) const {
    const std::size_t held = slots_[slot_of(key)];
    return held == 0 ? std::nullopt : std::optional(held - 1);
  }

  /// Returns false if it is there already.
  bool insert(const Key& key) {
    std::size_t& held = slots_[slot_of(key)];
    if (held != 0) return false;
    keys_.push_back(key);
    held = keys_.size();
    if (2 * keys_.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), 0);
      for (std::size_t place = 0; place < keys_.size(); ++place)
        slots_[slot_of(keys_[place])] = place + 1;
    }
    return true;
  }

 private:
  /// The one that holds `key`, or else the empty one that would.
  [[nodiscard]] std::size_t slot_of(const Key& key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = key[0] & mask;
    while (slots_[slot] != 0 && keys_[slots_[slot] - 1] != key) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<Key> keys_;
  /// A key's place from 1, or 0. Their number is a power of two.
  std::vector<std::size_t> slots_ = std::vector<std::size_t>(64);
};

}  // namespace brood::detail
