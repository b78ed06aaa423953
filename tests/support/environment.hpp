// What the tests run on.
#pragma once

#include <filesystem>
#include <string_view>

#include <brood/context.hpp>

namespace brood::test {

/// Holds the contexts while the tests run. Static ones would outlive the CUDA runtime.
struct Environment {
  explicit Environment(std::string_view device_name);

  Context device;
  Context cpu;
  bool skipped = false;
};

/// The device that --device names, for tests tagged [device].
Context& device();
/// What such tests compare it with. If that is the CPU too, this has another number of threads.
Context& cpu();

/// The project's source tree: BROOD_SOURCE_DIR.
std::filesystem::path source_folder();

/// Whether to sweep over less, for a slow tool such as a sanitizer: BROOD_TEST_BRIEFLY is set.
bool briefly();

/// Sets BROOD_SIMD while it lives.
struct SimdLimit {
  explicit SimdLimit(const char* level);
  SimdLimit(const SimdLimit&) = delete;
  SimdLimit& operator=(const SimdLimit&) = delete;
  ~SimdLimit();
};

/// Says why a test cannot run. Unless another fails, the exit status is then that of a skip.
void skip(std::string_view reason);

}  // namespace brood::test
