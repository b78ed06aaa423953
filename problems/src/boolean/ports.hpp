#pragma once

#include <string>
#include <vector>

#include <brood/archive.hpp>

#include "truth_table.hpp"

namespace brood::detail {

/// What a circuit's inputs and outputs are called: all that a champion needs of its table.
struct Ports {
  struct Side {
    std::vector<std::string> names;
    /// Whether the names were given, rather than made up.
    bool named = false;
  };

  Side inputs;
  Side outputs;

  static Ports of(const Cover& table);
  static Ports load(const Archive& archive);
  void save(Archive& archive) const;

  /// Puts the columns of another table in the order of these ports: by name, or by position where
  /// one side has no names. Throws InputError, naming `file`, if they do not match.
  void align(Cover& table, const std::string& file) const;
};

/// For each of a file's ports, its place among the champion's. Equal names pair up in order.
std::vector<std::size_t> match_ports(const Ports::Side& theirs, const Ports::Side& ours,
                                     std::string_view kind, const std::string& file);

}  // namespace brood::detail
