#include "result.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <brood/version.hpp>

#include "json.hpp"

namespace brood::cli {
namespace {

constexpr int kResultFormat = 1;

Json json_of(const Origin& origin) {
  return {{"format", kResultFormat},
          {"version", kVersion},
          {"problem", origin.problem},
          {"device", origin.context->device()},
          {"hardware", origin.context->description()},
          {"seed", origin.seed}};
}

void add_verdict(Json& json, const std::optional<Verdict>& verdict) {
  json["validation"] = verdict && verdict->held_out ? Json(verdict->fitness) : Json();
  json["solved"] = verdict && verdict->solved;
  json["evidence"] = verdict ? verdict->evidence : "";
  if (!verdict) return;
  for (const auto& [name, figure] : verdict->figures) json[name] = figure;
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

std::string outcome(const std::optional<Verdict>& verdict) {
  if (!verdict) return line("champion", "none: every fitness was NaN");
  std::string answer = verdict->solved ? "yes" : "no";
  if (!verdict->evidence.empty()) answer += ": " + verdict->evidence;
  return verdict->details + (answer == "no" ? "" : line("solved", answer));
}

}  // namespace

std::string to_json(const RunResult& result) {
  Json json = json_of(result.origin);
  json["generations"] = result.progress.generation;
  json["evaluations"] = result.progress.evaluations;
  json["seconds"] = result.progress.seconds;
  const Timings& timings = result.progress.timings;
  json["phase_seconds"] = {{"breeding", timings.breeding},
                           {"evaluation", timings.evaluation},
                           {"review", timings.review}};
  json["stop_reason"] = to_string(result.stop_reason);
  json["direction"] = result.direction == Direction::maximize ? "maximize" : "minimize";
  json["best_fitness"] = result.progress.best_fitness;
  add_verdict(json, result.verdict);
  for (const auto& [name, count] : result.counts) json[name] = count;
  json["population_digest"] = fmt::format("{:016x}", result.population_digest);
  json["throughput"] = throughput(result);
  if (result.joules) json["energy_joules"] = *result.joules;
  json["buffer_bytes"] = result.origin.context->peak_bytes();
  json["folder"] = result.folder;
  return dump(json);
}

std::string to_summary(const RunResult& result) {
  const Progress& progress = result.progress;
  std::string text = outcome(result.verdict);
  if (result.verdict) text += line("fitness", fmt::format("{:.8g}", progress.best_fitness));
  if (result.verdict && result.verdict->held_out) {
    text += line("validation", fmt::format("{:.8g}", result.verdict->fitness));
  }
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

std::string to_json(const Evaluation& evaluation) {
  Json json = json_of(evaluation.origin);
  json["best_fitness"] = evaluation.verdict.fitness;
  add_verdict(json, evaluation.verdict);
  return dump(json);
}

std::string to_summary(const Evaluation& evaluation) {
  return outcome(evaluation.verdict) + line(evaluation.verdict.held_out ? "validation" : "fitness",
                                            fmt::format("{:.8g}", evaluation.verdict.fitness));
}

}  // namespace brood::cli
