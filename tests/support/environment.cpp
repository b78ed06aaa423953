#include "support/environment.hpp"

#include <cstdlib>
#include <iostream>

namespace brood::test {
namespace {

Environment* current = nullptr;

int reference_threads(const Context& tested) {
  if (tested.on_gpu()) return 0;
  return tested.threads() == 1 ? 2 : 1;
}

}  // namespace

Environment::Environment(std::string_view device_name)
    : device(device_name), cpu("cpu", reference_threads(device)) {
  current = this;
}

Context& device() { return current->device; }

Context& cpu() { return current->cpu; }

std::filesystem::path source_folder() { return std::getenv("BROOD_SOURCE_DIR"); }

bool briefly() { return std::getenv("BROOD_TEST_BRIEFLY") != nullptr; }

SimdLimit::SimdLimit(const char* level) { setenv("BROOD_SIMD", level, 1); }

SimdLimit::~SimdLimit() { unsetenv("BROOD_SIMD"); }

void skip(std::string_view reason) {
  std::cout << "Skipped: " << reason << '\n';
  current->skipped = true;
}

}  // namespace brood::test
