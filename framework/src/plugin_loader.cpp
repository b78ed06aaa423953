#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include <brood/detail/abi.hpp>
#include <brood/internal/plugin_compiler.hpp>
#include <brood/registry.hpp>

namespace brood {

void Registry::load(const std::filesystem::path& file) {
  const auto fail = [&file](std::string_view reason) {
    throw InputError(fmt::format("cannot load the plugin {}: {}", file.string(), reason));
  };
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(file, error);
  if (error) fail(error.message());
  if (std::ranges::find(plugins_, path) != plugins_.end()) return;

  // Lazily, so that another release's plugin gets as far as the check below. It is never closed:
  // its code is in use for as long as anything that it made.
  void* library = dlopen(detail::plugin_library(path).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    fail(fmt::format("{}; it must be a library built for " BROOD_ABI,
                     dlerror()));  // NOLINT(concurrency-mt-unsafe)
  }
  const auto abi = reinterpret_cast<const char* (*)()>(dlsym(library, "brood_plugin_abi"));
  const auto enter = reinterpret_cast<void (*)(Registry&)>(dlsym(library, "brood_plugin_register"));
  if (abi == nullptr || enter == nullptr) fail("it has no BROOD_PLUGIN");
  if (std::string_view(abi()) != BROOD_ABI) {
    fail(fmt::format("it was built for {}, and this is " BROOD_ABI "; build it again", abi()));
  }

  // A plugin that fails halfway leaves nothing behind.
  Registry extended = *this;
  try {
    enter(extended);
  } catch (const std::exception& failure) {
    fail(failure.what());
  }
  extended.plugins_.push_back(path);
  *this = std::move(extended);
}

}  // namespace brood
