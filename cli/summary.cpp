#include "summary.hpp"

#include <fmt/format.h>

#include <vector>

namespace brood::cli {
namespace {

std::string line(std::string_view label, const std::string& text) {
  return fmt::format("{:<11} {}\n", label, text);
}

std::string feasible_line(const Verdict& verdict) {
  if (!verdict.violation) return {};
  return line("feasible", verdict.feasible()
                              ? "yes"
                              : fmt::format("no: the least violation of the constraints is {:.6g}",
                                            *verdict.violation));
}

std::string solved_line(const Verdict& verdict) {
  if (!verdict.solved && verdict.evidence.empty()) return feasible_line(verdict);
  return feasible_line(verdict) +
         line("solved", fmt::format("{}{}{}", verdict.solved ? "yes" : "no",
                                    verdict.evidence.empty() ? "" : ": ", verdict.evidence));
}

std::string outcome(const Result& result) {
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

std::string to_summary(const Result& result, const std::set<std::string>& notes_shown) {
  const Progress& progress = result.progress;
  std::string text = outcome(result);
  if (result.hypervolume) {
    text += line("hypervolume", fmt::format("{:.8g}, up to {:.6g}", *result.hypervolume,
                                            fmt::join(result.reference_point, ", ")));
  }
  for (const std::string& note : result.notes) {
    if (!notes_shown.contains(note)) text += line("note", note);
  }
  text += line("stopped", fmt::format("{}, after {} generations, {} evaluations and {:.2f} s",
                                      to_string(result.stop_reason), progress.generation,
                                      progress.evaluations, progress.seconds));
  for (const auto& [name, count] : result.counts) {
    if (count > 0) text += line(name, std::to_string(count));
  }
  std::vector<std::string> rates;
  rates.reserve(result.throughput.size());
  for (const auto& [name, rate] : result.throughput) {
    rates.push_back(fmt::format("{:.3g} {}/s", rate, name));
  }
  text += line("speed", fmt::format("{} on {}", fmt::join(rates, ", "), result.origin.device));
  if (result.joules) text += line("energy", fmt::format("{:.0f} J", *result.joules));
  return text + line("saved in", result.folder);
}

std::string to_summary(const Evaluation& evaluation) {
  return evaluation.verdict.details + solved_line(evaluation.verdict) +
         line(evaluation.verdict.held_out ? "validation" : "fitness",
              fmt::format("{:.8g}", evaluation.verdict.fitness));
}

}  // namespace brood::cli
