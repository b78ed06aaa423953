#pragma once

#include <filesystem>

#include <brood/problem.hpp>

namespace brood::detail {

/// `file` itself, unless it is a C++ source. That is compiled, for the GPU too if Brood was and
/// nvcc is there, and cached until it, a header that it includes, the compiler or Brood changes.
/// Throws InputError with the compiler's errors.
std::filesystem::path plugin_library(const std::filesystem::path& file,
                                     const ShouldStop& stop = {});

/// Keeps a source that has no file among the user's data, since run folders will name it.
std::filesystem::path plugin_source(std::string_view text);

}  // namespace brood::detail
