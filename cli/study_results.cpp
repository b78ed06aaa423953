#include "study_results.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include <brood/detail/files.hpp>
#include <brood/detail/text.hpp>
#include <brood/version.hpp>

#include "statistics.hpp"

namespace brood::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kStudyFormat = 1;
constexpr std::array kMeasures{"best_fitness", "validation", "evaluations", "seconds"};

Json run_row(const StudyPlan& plan, std::size_t run, const fs::path& study) {
  const fs::path folder = study / plan.folder_of(run);
  Json result = finished_result(folder);
  const bool failed = result.is_null() && fs::exists(failure_file(folder));
  const char* status = failed ? "failed" : "unfinished";
  Json row{{"setting", plan.variant_of(run) + 1},
           {"label", plan.variants()[plan.variant_of(run)].label},
           {"seed", plan.seed_of(run)},
           {"status", result.is_null() ? status : "finished"}};
  for (const char* key : {"solved", "direction", "stop_reason", "generations"})
    row[key] = result[key];
  for (const char* key : kMeasures) row[key] = result[key];
  row["folder"] = plan.folder_of(run).string();
  row["error"] = failed ? detail::trim(detail::read_file(failure_file(folder))) : "";
  return row;
}

/// The finished runs of one setting.
struct Group {
  Json runs = Json::array();
  std::size_t failed = 0;

  [[nodiscard]] Sample sample(const char* measure, bool only_solved = false) const {
    Sample values;
    for (const Json& run : runs) {
      if (run[measure].is_number() && (!only_solved || run["solved"] == true))
        values.push_back(run[measure]);
    }
    return values;
  }
};

Json setting_row(std::size_t index, const std::string& label, const Group& group) {
  const Sample successes = group.sample("evaluations", true);
  const Interval interval = wilson_interval(successes.size(), group.runs.size());
  Json row{{"setting", index + 1},
           {"label", label},
           {"finished", group.runs.size()},
           {"failed", group.failed},
           {"solved", successes.size()},
           {"success_rate",
            static_cast<double>(successes.size()) / static_cast<double>(group.runs.size())},
           {"success_low", interval.low},
           {"success_high", interval.high},
           {"effort", computational_effort(successes, group.runs.size()).value_or(NAN)}};
  for (const std::string measure : kMeasures) {
    const Sample values = group.sample(measure.c_str());
    row[measure + "_q1"] = quantile(values, 0.25);
    row[measure + "_median"] = quantile(values, 0.5);
    row[measure + "_q3"] = quantile(values, 0.75);
  }
  return row;
}

/// Of each two settings, with the correction for their number.
void add_comparisons(const std::vector<Group>& groups, const char* measure, Json& rows) {
  std::vector<Sample> samples;
  samples.reserve(groups.size());
  for (const Group& group : groups) samples.push_back(group.sample(measure));
  std::size_t row = rows.size();
  Sample p_values;
  for (std::size_t a = 0; a < groups.size(); ++a) {
    for (std::size_t b = a + 1; b < groups.size(); ++b) {
      if (samples[a].empty() || samples[b].empty()) continue;
      const RankSum test = rank_sum_test(samples[a], samples[b]);
      p_values.push_back(test.p);
      rows.push_back({{"measure", measure},
                      {"first", a + 1},
                      {"second", b + 1},
                      {"u", test.u},
                      {"effect", test.effect},
                      {"p", test.p}});
    }
  }
  for (const double adjusted : holm(p_values)) rows[row++]["p_holm"] = adjusted;
}

std::string csv_cell(const Json& value) {
  if (!value.is_string()) return value.dump() == "null" ? "" : value.dump();
  std::string text = value;
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// Empty for NaN.
std::string digits(const Json& number, int count = 4) {
  if (number.dump() == "null") return {};
  const double value = number;
  const bool is_count = std::abs(value) >= 1e3 && std::abs(value) < 1e9;
  return is_count ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, count);
}

Sheet settings_sheet(const Json& settings) {
  Sheet sheet{{{"setting", "solved (95% interval)", "effort"}}};
  for (const Json& row : settings) {
    sheet.rows.push_back(
        {fmt::format("{} {}", row["setting"].dump(), row["label"].get<std::string>()),
         fmt::format("{} of {} ({:.0f}% to {:.0f}%)", row["solved"].dump(), row["finished"].dump(),
                     100 * row["success_low"].get<double>(),
                     100 * row["success_high"].get<double>()),
         digits(row["effort"])});
  }
  for (const std::string measure : kMeasures) {
    std::vector<std::string> column{measure};
    for (const Json& row : settings) {
      const std::string median = digits(row[measure + "_median"]);
      column.push_back(median.empty()
                           ? ""
                           : fmt::format("{} ({} to {})", median, digits(row[measure + "_q1"]),
                                         digits(row[measure + "_q3"])));
    }
    if (std::ranges::count(column, "") == std::ssize(settings)) continue;
    for (std::size_t i = 0; i < column.size(); ++i) sheet.rows[i].push_back(column[i]);
  }
  return sheet;
}

}  // namespace

Json finished_result(const fs::path& folder) {
  if (!fs::exists(folder / "result.json")) return {};
  Json result = Json::parse(detail::read_file(folder / "result.json"), nullptr, false);
  return result.is_object() && result["stop_reason"] != "interrupted" ? result : Json();
}

Json study_results(const StudyPlan& plan, const fs::path& folder) {
  Json runs = Json::array();
  std::vector<Group> groups(plan.variants().size());
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    runs.push_back(run_row(plan, run, folder));
    Group& group = groups[plan.variant_of(run)];
    if (runs.back()["status"] == "finished") group.runs.push_back(runs.back());
    if (runs.back()["status"] == "failed") ++group.failed;
  }
  Json settings = Json::array();
  for (std::size_t i = 0; i < groups.size(); ++i)
    settings.push_back(setting_row(i, plan.variants()[i].label, groups[i]));
  Json comparisons = Json::array();
  for (const char* measure : kMeasures) add_comparisons(groups, measure, comparisons);
  return {
      {"format", kStudyFormat},   {"version", kVersion},        {"problem", plan.request().problem},
      {"settings", settings},     {"comparisons", comparisons}, {"runs", runs},
      {"folder", folder.string()}};
}

std::string to_csv(const Json& rows) {
  std::string header;
  std::string body;
  for (const Json& row : rows) {
    std::vector<std::string> names;
    std::vector<std::string> cells;
    for (const auto& item : row.items()) {
      names.push_back(item.key());
      cells.push_back(csv_cell(item.value()));
    }
    header = fmt::format("{}\n", fmt::join(names, ","));
    body += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return header + body;
}

std::vector<Figure> study_sheets(const Json& results) {
  constexpr std::size_t kMostShownInPairs = 4;
  std::vector<Figure> sheets{{"Medians and quartiles", settings_sheet(results["settings"])}};
  const bool all_pairs = results["settings"].size() <= kMostShownInPairs;
  Sheet tests{{{"measure", "settings", "first is larger", "p", "p (Holm)"}}};
  for (const Json& row : results["comparisons"]) {
    if (!all_pairs && row["first"] != 1) continue;
    tests.rows.push_back({row["measure"],
                          fmt::format("{} and {}", row["first"].dump(), row["second"].dump()),
                          fmt::format("{:.0f}%", 100 * row["effect"].get<double>()),
                          digits(row["p"], 2), digits(row["p_holm"], 2)});
  }
  if (tests.rows.size() > 1) sheets.push_back({"Rank-sum tests", tests});

  Sheet failures{{{"run", "error"}}};
  for (const Json& run : results["runs"]) {
    if (run["status"] == "failed") failures.rows.push_back({run["folder"], run["error"]});
  }
  if (failures.rows.size() > 1) sheets.push_back({"Failed runs", failures});
  return sheets;
}

}  // namespace brood::cli
