#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <brood/problem.hpp>

namespace brood::detail {

/// As a shell would find it.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// Runs a program to its end, with both of its outputs in `log`, and returns whether it succeeded.
/// On `stop` it kills it, and throws Interrupted.
bool run_program(std::vector<std::string> words, const std::filesystem::path& log,
                 const ShouldStop& stop);

}  // namespace brood::detail
