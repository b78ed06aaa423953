#include "study_results.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include <brood/internal/files.hpp>
#include <brood/internal/run_options.hpp>
#include <brood/internal/text.hpp>
#include <brood/version.hpp>

#include "run/hypervolume.hpp"
#include "statistics.hpp"

namespace brood::experiment {
namespace {

namespace fs = std::filesystem;

constexpr int kStudyFormat = 1;
constexpr std::array kMeasures{"best_fitness", "validation", "evaluations", "seconds",
                               "hypervolume"};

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
  // What an infeasible point scores must not count for a setting.
  if (result.contains("violation") && result["feasible"] == false)
    row["best_fitness"] = row["validation"] = nullptr;
  row["folder"] = plan.folder_of(run).string();
  row["device"] = result["device"];
  row["success"] = row["solved"] == true || row["stop_reason"] == "target_fitness";
  if (failed) refuse_links(folder, failure_file({}));
  row["error"] = failed ? detail::trim(detail::read_file(failure_file(folder))) : "";
  row["violation"] = result["violation"];
  return row;
}

/// Each objective's sign, with which smaller is better, and the front with those signs.
std::pair<std::vector<double>, Front> front_in(const fs::path& folder) {
  const Json result = finished_result(folder);
  if (result.is_null() || !fs::exists(folder / "champion.brood") ||
      (result.contains("directions") ? result["directions"].size() == 1
                                     : !fs::exists(folder / "front.csv")))
    return {};
  const Archive champion = Archive::read(folder / "champion.brood");
  const auto values = champion.array<double>("champion.fitness");
  const std::size_t width =
      values.size() / std::max<std::size_t>(Population::saved_size(champion, "champion"), 1);
  const Json directions = result.value("directions", Json::array());
  std::vector<double> signs(directions.empty() ? width : std::min(directions.size(), width));
  for (std::size_t k = 0; k < signs.size(); ++k)
    signs[k] =
        (k < directions.size() ? directions[k] : result.value("direction", Json())) == "maximize"
            ? -1
            : 1;
  Front front;
  for (std::size_t i = 0;
       i < rows(values, width).count && result.value("feasible", Json()) != false; ++i)
    front.push_back(with_signs(rows(values, width)[i], signs));
  return {signs, front};
}

/// With several objectives, a run is as good as its front, and not as its first objective's best.
/// Returns the reference point that all runs share.
std::vector<double> add_hypervolumes(Json& runs, const fs::path& study, const FrontOptions& given) {
  std::vector<Front> fronts;
  std::vector<double> signs;
  for (const Json& run : runs) {
    auto [own_signs, front] = front_in(study / run["folder"].get<std::string>());
    if (own_signs.size() > signs.size()) signs = own_signs;
    fronts.push_back(std::move(front));
  }
  const std::vector<double> reference = given.reference && !signs.empty()
                                            ? with_signs(given.reference_point(signs.size()), signs)
                                            : reference_point(fronts);
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (fronts[run].empty()) continue;
    runs[run]["hypervolume"] = hypervolume(fronts[run], reference);
    runs[run]["best_fitness"] = runs[run]["validation"] = nullptr;
  }
  return with_signs(reference, signs);
}

/// The finished runs of one setting.
struct Group {
  Json runs = Json::array();
  std::size_t failed = 0;

  [[nodiscard]] Sample sample(const char* measure, bool only_successes = false) const {
    Sample values;
    for (const Json& run : runs) {
      const double value = number_of(run[measure]);
      if (!std::isnan(value) && (!only_successes || run["success"] == true))
        values.push_back(value);
    }
    return values;
  }

  /// Whether each run's `measure` is what its limits made it.
  [[nodiscard]] bool fixes(std::string_view measure) const {
    return std::ranges::all_of(runs, [measure](const Json& run) {
      const Json& reason = run["stop_reason"];
      if (measure == "seconds") return reason == "time_limit";
      return measure == "evaluations" &&
             (reason == "generations" || reason == "max_evaluations" || reason == "exhausted");
    });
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
    row[measure + "_q1"] = json_of(quantile(values, 0.25));
    row[measure + "_median"] = json_of(quantile(values, 0.5));
    row[measure + "_q3"] = json_of(quantile(values, 0.75));
  }
  row["infeasible"] = std::ranges::count_if(
      group.runs, [](const Json& run) { return number_of(run["violation"]) > 0; });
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
      if (groups[a].fixes(measure) && groups[b].fixes(measure)) continue;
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
  if (value.is_string()) return detail::csv_cell(value.get<std::string>());
  return value.dump() == "null" ? "" : value.dump();
}

/// Empty for NaN.
std::string digits(const Json& number, int count = 4) {
  const double value = number_of(number);
  if (std::isnan(value)) return {};
  const bool is_count = std::abs(value) >= 1e3 && std::abs(value) < 1e9;
  return is_count ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, count);
}

Sheet settings_sheet(const Json& settings) {
  Sheet sheet{{{"setting", "successes (95% interval)", "effort"}}};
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

Json study_results(const StudyPlan& plan, const fs::path& folder) {
  Json runs = Json::array();
  for (std::size_t run = 0; run < plan.runs(); ++run) runs.push_back(run_row(plan, run, folder));
  const std::vector<double> reference =
      add_hypervolumes(runs, folder, read<FrontOptions>(plan.request().settings));
  std::vector<Group> groups(plan.variants().size());
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    Group& group = groups[plan.variant_of(run)];
    if (runs[run]["status"] == "finished") group.runs.push_back(runs[run]);
    if (runs[run]["status"] == "failed") ++group.failed;
  }
  Json settings = Json::array();
  for (std::size_t i = 0; i < groups.size(); ++i)
    settings.push_back(setting_row(i, plan.variants()[i].label, groups[i]));
  Json comparisons = Json::array();
  for (const char* measure : kMeasures) add_comparisons(groups, measure, comparisons);
  return {{"format", kStudyFormat},
          {"version", kVersion},
          {"problem", plan.request().problem},
          {"settings", settings},
          {"comparisons", comparisons},
          {"runs", runs},
          {"folder", folder.string()},
          {"reference_point", reference.empty() ? Json() : Json(reference)}};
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
  constexpr std::size_t kMaxShownInPairs = 4;
  std::vector<Figure> sheets{{"Medians and quartiles", settings_sheet(results["settings"])}};
  const bool all_pairs = results["settings"].size() <= kMaxShownInPairs;
  Sheet tests{{{"measure", "settings", "first is larger", "p", "p (Holm)"}}};
  for (const Json& row : results["comparisons"]) {
    if (!all_pairs && row["first"] != 1) continue;
    tests.rows.push_back({row["measure"],
                          fmt::format("{} and {}", row["first"].dump(), row["second"].dump()),
                          fmt::format("{:.0f}%", 100 * row["effect"].get<double>()),
                          digits(row["p"], 2), digits(row["p_holm"], 2)});
  }
  if (tests.rows.size() > 1) sheets.push_back({"Rank-sum tests", tests});

  Sheet infeasible{{{"setting", "runs"}}};
  for (const Json& row : results["settings"]) {
    if (row["infeasible"] != 0)
      infeasible.rows.push_back({row["setting"].dump(), row["infeasible"].dump()});
  }
  if (infeasible.rows.size() > 1)
    sheets.push_back({"Runs with no feasible point, whose fitness is left out", infeasible});
  Sheet failures{{{"run", "error"}}};
  for (const Json& run : results["runs"]) {
    if (run["status"] == "failed") failures.rows.push_back({run["folder"], run["error"]});
  }
  if (failures.rows.size() > 1) sheets.push_back({"Failed runs", failures});
  return sheets;
}

}  // namespace brood::experiment
