#pragma once

#include <brood/internal/files.hpp>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace brood::experiment {

using Json = nlohmann::ordered_json;

/// JSON has no infinite number, so that is the text "inf" or "-inf".
inline Json json_of(double number) {
  if (std::isinf(number)) return number > 0 ? "inf" : "-inf";
  return number;
}

/// The reverse; NaN for anything else.
inline double number_of(const Json& json) {
  if (json.is_number()) return json.get<double>();
  return json == "inf" ? HUGE_VAL : (json == "-inf" ? -HUGE_VAL : NAN);
}

/// The result.json of the run in `folder`; null unless that has ended.
inline Json finished_result(const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / "result.json")) return {};
  Json result = Json::parse(detail::read_file(folder / "result.json"), nullptr, false);
  return result.is_object() && result["stop_reason"] != "interrupted" ? result : Json();
}

inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace brood::experiment
