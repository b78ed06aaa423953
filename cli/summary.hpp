// Results for people.
#pragma once

#include <set>
#include <string>

#include <brood/result.hpp>

namespace brood::cli {

std::string to_summary(const Result& result, const std::set<std::string>& notes_shown);
std::string to_summary(const Evaluation& evaluation);

}  // namespace brood::cli
