#include <brood/report.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <brood/champion.hpp>
#include <brood/internal/run_options.hpp>
#include <brood/study.hpp>

#include "curves.hpp"
#include "page.hpp"
#include "run/run_folder.hpp"
#include "study/study_results.hpp"

namespace brood::experiment {
namespace {

namespace fs = std::filesystem;

constexpr std::array kPhases{"evaluation", "breeding", "review"};

std::string shown(const Json& value) {
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void add_champion(Page& page, Registry& registry, const fs::path& folder,
                  const std::optional<ProblemSource>& problem = {}) {
  constexpr std::size_t kMaxListingLength = 20'000;
  try {
    Context context("cpu");
    Champion champion(context, registry, folder, problem);
    const std::vector<Figure> figures = champion.figures();
    if (!figures.empty() || champion.model().formats().empty()) return page.figures(figures);
    page.listing(champion.export_as().substr(0, kMaxListingLength));
  } catch (const Error& error) {
    page.paragraph(fmt::format("It cannot be shown: {}", error.what()));
  }
}

/// `phases` has the seconds of each, or is null.
void add_timings(Page& page, const Json& phases) {
  constexpr double kBarLength = 40;
  double total = 0;
  for (const Json& seconds : phases) total += seconds.get<double>();
  if (total <= 0) return;
  Sheet sheet{{{"phase", "seconds", "share", ""}}};
  for (const auto& phase : phases.items()) {
    const double share = phase.value().get<double>() / total;
    std::string bar;
    for (auto left = std::lround(kBarLength * share); left > 0; --left) bar += "█";
    sheet.rows.push_back({phase.key(), fmt::format("{:.3g}", share * total),
                          fmt::format("{:.0f}%", 100 * share), bar});
  }
  page.heading("Where the time went");
  page.figures({{{"", sheet}}});
  page.paragraph(
      "Breeding includes selection and statistics, and review is proofs and trials. The first two "
      "are estimated from every 16th generation.");
}

Json phases_so_far(const fs::path& checkpoint) {
  Json phases;
  if (!fs::exists(checkpoint)) return phases;
  const Archive archive = Archive::read(checkpoint);
  for (const std::string phase : kPhases) {
    if (archive.has("seconds." + phase)) phases[phase] = archive.get<double>("seconds." + phase);
  }
  return phases;
}

Sheet outcome_sheet(const Json& result) {
  Sheet sheet{{{}, {}}};
  for (const char* key : {"validation", "best_fitness", "violation", "hypervolume", "generations",
                          "evaluations", "seconds", "stop_reason", "hardware"}) {
    if (!result.contains(key) || result[key].is_null()) continue;
    std::string name = key;
    std::ranges::replace(name, '_', ' ');
    sheet.rows[0].push_back(name);
    sheet.rows[1].push_back(shown(result[key]));
  }
  return sheet;
}

Page run_page(Registry& registry, const RunFolder& folder,
              const std::optional<ProblemSource>& problem) {
  constexpr std::size_t kMaxRows = 1500;
  Page page(read_config(folder.config()).problem);
  HistoryColumns history = read_history(folder.history(), kMaxRows);
  const auto latest = [&](const char* name) {
    return history[name].empty() ? 0 : history[name].back();
  };
  Json result = finished_result(folder.path());
  // A resumed run still has the result of its earlier part.
  if (result.is_null() || result.value("generations", 0.0) < latest("generation")) {
    page.paragraph("This run has not ended. The champion is that of its latest checkpoint.");
    result = {{"generations", std::llround(latest("generation"))},
              {"evaluations", std::llround(latest("evaluations"))},
              {"seconds", latest("seconds")},
              {"phase_seconds", phases_so_far(folder.checkpoint())}};
    if (latest("generation") > 0) result["best_fitness"] = latest("best_fitness");
  } else {
    const std::string evidence = result.value("evidence", "");
    page.paragraph(fmt::format(
        "{}{}{}.",
        result.value("solved", false)
            ? "Solved"
            : (number_of(result["violation"]) > 0 ? "No feasible point was found" : "Not solved"),
        evidence.empty() ? "" : ": ", evidence));
  }
  page.figures({{{"", outcome_sheet(result)}}});
  page.heading("Progress");
  page.figures(run_curves(history, result["direction"] != "maximize"));
  page.heading("Champion");
  add_champion(page, registry, folder.path(), problem);
  add_timings(page, result["phase_seconds"]);
  page.heading("Settings");
  page.listing(detail::read_file(folder.config()));
  return page;
}

/// Solved first, then by the training fitness, so that the validation stays a fair score.
auto merit_of_run(const Json& run) {
  const double sign = run["direction"] == "maximize" ? 1 : -1;
  const double merit = run["hypervolume"].is_null() ? sign * number_of(run["best_fitness"])
                                                    : number_of(run["hypervolume"]);
  return std::tuple(run["solved"] == true, std::isnan(merit) ? -HUGE_VAL : merit);
}

Page study_page(Registry& registry, const fs::path& folder) {
  constexpr std::size_t kMaxRows = 400;
  const StudyPlan plan = plan_of(open_study(registry, folder), registry);
  const Json results = study_results(plan, folder);
  std::vector<Histories> settings;
  for (const StudyPlan::Variant& variant : plan.variants()) settings.push_back({variant.label, {}});
  std::vector<Histories> records = settings;
  Direction direction = Direction::minimize;
  Json phases;
  std::size_t finished = 0;
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    Json result = finished_result(folder / plan.folder_of(run));
    if (result.is_null()) continue;
    ++finished;
    settings[plan.variant_of(run)].runs.push_back(
        read_history(folder / plan.folder_of(run) / "history.csv", kMaxRows));
    direction = result["direction"] == "maximize" ? Direction::maximize : Direction::minimize;
    if (results["reference_point"].is_null())
      records[plan.variant_of(run)].runs.push_back(
          read_records(folder / plan.folder_of(run) / "history.csv", direction));
    for (const char* phase : kPhases) {
      const double before = phases.contains(phase) ? phases[phase].get<double>() : 0;
      phases[phase] = before + result.value("phase_seconds", Json::object()).value(phase, 0.0);
    }
  }
  const Json& best = *std::max_element(
      results["runs"].begin(), results["runs"].end(),
      [](const Json& a, const Json& b) { return merit_of_run(a) < merit_of_run(b); });

  Page page("A study of " + plan.request().problem);
  page.paragraph(fmt::format("{} of {} runs have finished.", finished, plan.runs()));
  page.figures(study_sheets(results));
  page.figures(target_curves(records, direction,
                             read<LimitOptions>(plan.request().settings).limits.target_fitness));
  page.heading("Progress: medians and quartiles over the seeds");
  page.figures(study_curves(settings, best["direction"] != "maximize"));
  page.heading("The champion of " + best["folder"].get<std::string>());
  add_champion(page, registry, folder / best["folder"].get<std::string>());
  add_timings(page, phases);
  page.heading("Settings");
  page.listing(detail::read_file(StudyPlan::file_in(folder)));
  return page;
}

}  // namespace

}  // namespace brood::experiment

std::filesystem::path brood::write_report(Registry& registry, const std::filesystem::path& folder,
                                          const std::optional<ProblemSource>& problem) {
  using namespace experiment;
  const Page page = holds_study(folder) ? study_page(registry, folder)
                                        : run_page(registry, RunFolder::open(folder), problem);
  detail::replace_file(folder / "report.html", page.html());
  return folder / "report.html";
}
