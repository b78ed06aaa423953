#include <brood/result.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <brood/version.hpp>

#include "json.hpp"

namespace brood {
namespace {

using experiment::dump;
using experiment::Json;
using experiment::json_of;

constexpr int kResultFormat = 1;

Json head_of(const Origin& origin) {
  return {{"format", kResultFormat}, {"version", kVersion},         {"problem", origin.problem},
          {"device", origin.device}, {"hardware", origin.hardware}, {"seed", origin.seed}};
}

void add_verdict(Json& json, const std::optional<Verdict>& verdict) {
  json["validation"] = verdict && verdict->held_out ? json_of(verdict->fitness) : Json();
  json["solved"] = verdict && verdict->solved;
  json["evidence"] = verdict ? verdict->evidence : "";
  json["feasible"] = verdict && verdict->feasible();
  if (!verdict) return;
  if (verdict->violation) json["violation"] = json_of(*verdict->violation);
  for (const auto& [name, value] : verdict->best)
    std::visit([&json, &name = name](const auto& typed) { json["best"][name] = typed; }, value);
  for (const auto& [name, figure] : verdict->figures) json[name] = json_of(figure);
  for (const auto& [name, count] : verdict->counts) json[name] = count;
  for (const Verdict::Alternative& answer : verdict->front) {
    Json row{{"text", answer.text}, {"size", answer.size}, {"chosen", answer.chosen}};
    if (std::ranges::any_of(verdict->front, &Verdict::Alternative::linear))
      row["linear"] = answer.linear;
    for (const auto& [name, score] : answer.scores) row[name] = json_of(score);
    json["front"].push_back(std::move(row));
  }
  if (!verdict->details.empty()) json["details"] = verdict->details;
}

}  // namespace

std::string Result::to_json() const {
  Json json = head_of(origin);
  json["generations"] = progress.generation;
  json["evaluations"] = progress.evaluations;
  json["seconds"] = progress.seconds;
  const Timings& timings = progress.timings;
  json["phase_seconds"] = {{"breeding", timings.breeding},
                           {"evaluation", timings.evaluation},
                           {"review", timings.review}};
  json["stop_reason"] = to_string(stop_reason);
  for (const Direction direction : directions)
    json["directions"].push_back(direction == Direction::maximize ? "maximize" : "minimize");
  json["direction"] = Json(json["directions"][0]);
  json["best_fitness"] = json_of(progress.best_fitness);
  add_verdict(json, verdict);
  if (hypervolume) {
    json["hypervolume"] = json_of(*hypervolume);
    json["reference_point"] = reference_point;
  }
  for (const auto& [name, count] : counts) json[name] = count;
  if (!notes.empty()) json["notes"] = notes;
  json["population_digest"] = fmt::format("{:016x}", population_digest);
  json["throughput"] = throughput;
  if (joules) json["energy_joules"] = *joules;
  json["buffer_bytes"] = buffer_bytes;
  json["folder"] = folder;
  return dump(json);
}

std::string Evaluation::to_json() const {
  Json json = head_of(origin);
  json["best_fitness"] = json_of(verdict.fitness);
  add_verdict(json, verdict);
  return dump(json);
}

}  // namespace brood
