// Each parser of users' bytes, as libFuzzer and the seeded tests call it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace brood::test {

struct Reader {
  /// Inputs that it accepts, for mutations to start from.
  std::vector<std::string> examples;
  /// Also uses what it has read. Anything but returning or throwing InputError is a fault.
  std::function<void(std::string_view)> read;
};

std::map<std::string, Reader> readers();
/// These two read an archive's sections before compression, since no mutation would pass the
/// checksum.
Reader checkpoint_reader();
Reader champion_reader();

/// The path of a new file, which lasts as long as the process.
std::string file_in_memory(std::string_view content);

}  // namespace brood::test
