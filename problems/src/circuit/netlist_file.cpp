#include "netlist_file.hpp"

#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {

NetlistFile parse_netlist(std::string bytes, const std::string& file) {
  if (bytes.starts_with("aig ")) return parse_aiger(bytes, file);
  const std::string text = decode(std::move(bytes), file).utf8;
  const std::string_view word = trim(text).substr(0, 3);
  return word == "aag" || word == "aig" ? parse_aiger(text, file) : parse_blif(text, file);
}

NetlistFile read_netlist(const Source& source) {
  constexpr std::size_t kMaxBytes = 64'000'000;
  return parse_netlist(read_file(source.file(), kMaxBytes), source.path().string());
}

}  // namespace brood::detail
