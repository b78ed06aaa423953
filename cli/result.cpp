#include "result.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <brood/detail/files.hpp>
#include <brood/version.hpp>

namespace brood::cli {
namespace {

constexpr int kResultFormat = 1;

Json head_of(const Origin& origin) {
  return {{"format", kResultFormat},
          {"version", kVersion},
          {"problem", origin.problem},
          {"device", origin.context->device()},
          {"hardware", origin.context->description()},
          {"seed", origin.seed}};
}

void add_verdict(Json& json, const std::optional<Verdict>& verdict) {
  json["validation"] = verdict && verdict->held_out ? json_of(verdict->fitness) : Json();
  json["solved"] = verdict && verdict->solved;
  json["evidence"] = verdict ? verdict->evidence : "";
  if (!verdict) return;
  for (const auto& [name, figure] : verdict->figures) json[name] = json_of(figure);
  if (!verdict->details.empty()) json["details"] = verdict->details;
}

std::map<std::string, double> throughput(const RunResult& result) {
  std::map<std::string, double> rates = result.work;
  for (auto& [name, rate] : rates) rate /= result.progress.seconds;
  return rates;
}

std::string line(std::string_view label, const std::string& text) {
  return fmt::format("{:<11} {}\n", label, text);
}

std::string solved_line(const Verdict& verdict) {
  if (!verdict.solved && verdict.evidence.empty()) return {};
  return line("solved", fmt::format("{}{}{}", verdict.solved ? "yes" : "no",
                                    verdict.evidence.empty() ? "" : ": ", verdict.evidence));
}

std::string outcome(const RunResult& result) {
  if (!result.verdict) {
    const bool scored = result.progress.evaluations > 0;
    const char* cut = result.stop_reason == StopReason::interrupted ? "interrupted" : "out of time";
    return line("champion", scored ? "none: every fitness was NaN"
                                   : fmt::format("none: {} before the first fitness", cut));
  }
  const Verdict& verdict = *result.verdict;
  const std::string fitness = fmt::format("{:.8g}", result.progress.best_fitness);
  const std::string validation =
      verdict.held_out ? line("validation", fmt::format("{:.8g}", verdict.fitness)) : "";
  if (!result.noisy)
    return verdict.details + solved_line(verdict) + line("fitness", fitness) + validation;
  // The best of many noisy scores is partly luck.
  return validation + verdict.details + solved_line(verdict) +
         line("fitness", fitness + ", the best of its generation's noisy scores");
}

}  // namespace

std::string to_json(const RunResult& result) {
  Json json = head_of(result.origin);
  json["generations"] = result.progress.generation;
  json["evaluations"] = result.progress.evaluations;
  json["seconds"] = result.progress.seconds;
  const Timings& timings = result.progress.timings;
  json["phase_seconds"] = {{"breeding", timings.breeding},
                           {"evaluation", timings.evaluation},
                           {"review", timings.review}};
  json["stop_reason"] = to_string(result.stop_reason);
  for (const Direction direction : result.directions)
    json["directions"].push_back(direction == Direction::maximize ? "maximize" : "minimize");
  json["direction"] = Json(json["directions"][0]);
  json["best_fitness"] = json_of(result.progress.best_fitness);
  add_verdict(json, result.verdict);
  for (const auto& [name, count] : result.counts) json[name] = count;
  if (!result.notes.empty()) json["notes"] = result.notes;
  json["population_digest"] = fmt::format("{:016x}", result.population_digest);
  json["throughput"] = throughput(result);
  if (result.joules) json["energy_joules"] = *result.joules;
  json["buffer_bytes"] = result.origin.context->peak_bytes();
  json["folder"] = result.folder;
  return dump(json);
}

std::string to_summary(const RunResult& result, std::size_t notes_shown) {
  const Progress& progress = result.progress;
  std::string text = outcome(result);
  for (const std::string& note : std::span(result.notes).subspan(notes_shown))
    text += line("note", note);
  text += line("stopped", fmt::format("{}, after {} generations, {} evaluations and {:.2f} s",
                                      to_string(result.stop_reason), progress.generation,
                                      progress.evaluations, progress.seconds));
  for (const auto& [name, count] : result.counts) {
    if (count > 0) text += line(name, std::to_string(count));
  }
  std::vector<std::string> rates;
  for (const auto& [name, rate] : throughput(result)) {
    rates.push_back(fmt::format("{:.3g} {}/s", rate, name));
  }
  text += line("speed",
               fmt::format("{} on {}", fmt::join(rates, ", "), result.origin.context->device()));
  if (result.joules) text += line("energy", fmt::format("{:.0f} J", *result.joules));
  return text + line("saved in", result.folder);
}

Json finished_result(const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / "result.json")) return {};
  Json result = Json::parse(detail::read_file(folder / "result.json"), nullptr, false);
  return result.is_object() && result["stop_reason"] != "interrupted" ? result : Json();
}

std::string to_json(const Evaluation& evaluation) {
  Json json = head_of(evaluation.origin);
  json["best_fitness"] = json_of(evaluation.verdict.fitness);
  add_verdict(json, evaluation.verdict);
  return dump(json);
}

std::string to_summary(const Evaluation& evaluation) {
  return evaluation.verdict.details + solved_line(evaluation.verdict) +
         line(evaluation.verdict.held_out ? "validation" : "fitness",
              fmt::format("{:.8g}", evaluation.verdict.fitness));
}

}  // namespace brood::cli
