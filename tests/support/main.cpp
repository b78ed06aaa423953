// brood_tests [--device cpu|cuda] [Catch2's options and tags]
//
// Exits with 77 if the device is missing, or if nothing failed but a test had to be skipped. ctest
// runs each test case by itself, so a skip hides no other.
#define CATCH_CONFIG_RUNNER

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <vector>

#include "support/catch.hpp"
#include "support/environment.hpp"

namespace {

namespace fs = std::filesystem;

constexpr int kSkipped = 77;

/// Takes out "--device NAME", which Catch2 does not know.
std::string take_device(std::vector<char*>& words) {
  const auto flag = std::ranges::find(words, std::string_view("--device"));
  if (words.end() - flag < 2) return "cpu";
  std::string name = flag[1];
  words.erase(flag, flag + 2);
  return name;
}

/// Lets shell commands find the source tree, and the `brood` that lies beside this program.
void export_locations() {
  const char* path = std::getenv("PATH");
  const std::string here = fs::read_symlink("/proc/self/exe").parent_path();
  setenv("BROOD_LIB", (here + "/../lib").c_str(), 1);
  setenv("PATH", (here + ":" + (path != nullptr ? path : "/usr/bin:/bin")).c_str(), 1);
  const char* source = std::getenv("BROOD_SOURCE_DIR");
  setenv("BROOD_SOURCE_DIR", fs::absolute(source != nullptr ? source : BROOD_SOURCE_DIR).c_str(),
         1);
}

}  // namespace

int main(int argc, char** argv) try {
  export_locations();
  std::vector<char*> words(argv, argv + argc);
  const std::string device = take_device(words);
  std::optional<brood::test::Environment> environment;
  try {
    environment.emplace(device);
  } catch (const brood::InputError& error) {
    std::cout << "Cannot test: " << error.what() << '\n';
    return device.starts_with("cuda") ? kSkipped : EXIT_FAILURE;
  }
  // Standard output may be a list of test cases, for ctest.
  std::cerr << "Testing on " << environment->device.description() << '\n';
  // Catch2 2 returns the number of failures, which might be 77.
  if (Catch::Session().run(static_cast<int>(words.size()), words.data()) != 0) return EXIT_FAILURE;
  return environment->skipped ? kSkipped : EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return EXIT_FAILURE;
}
