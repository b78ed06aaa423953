// Users' circuits. Each reader throws InputError for a bad one, naming `file` and the line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <brood/netlist.hpp>
#include <brood/source.hpp>

#include "boolean/ports.hpp"

namespace brood::detail {

struct NetlistFile {
  Ports ports;
  Netlist circuit;
  /// What the reader passed over, for the user.
  std::vector<std::string> notes{};
};

/// Binary or ASCII, as its header says.
NetlistFile parse_aiger(std::string_view bytes, const std::string& file);
NetlistFile parse_blif(std::string_view text, const std::string& file);
/// Chooses the format by the file's first word.
NetlistFile parse_netlist(std::string bytes, const std::string& file);
NetlistFile read_netlist(const Source& source);

}  // namespace brood::detail
