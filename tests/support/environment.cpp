#include "support/environment.hpp"

#include <cstdlib>
#include <iostream>

namespace brood::test {
namespace {

Environment* current = nullptr;

}  // namespace

Environment::Environment(std::string_view device_name) : device(device_name) { current = this; }

Context& device() { return current->device; }

Context& cpu() { return current->cpu; }

std::filesystem::path source_folder() { return std::getenv("BROOD_SOURCE_DIR"); }

void skip(std::string_view reason) {
  std::cout << "Skipped: " << reason << '\n';
  current->skipped = true;
}

}  // namespace brood::test
