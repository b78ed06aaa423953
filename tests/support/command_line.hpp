// The `brood` command, run in a sandbox.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <string>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"

namespace brood::test {

using Json = nlohmann::json;

inline std::string on_device() { return " --device " + device().device() + " "; }

struct CommandLine : Sandbox {
  /// A small search on sampled cases that never ends by being solved.
  static std::string search(const std::string& flags) {
    return "brood run multiplexer --bits 20 --population 64 --sample 64 --max-size 63 --seed 3 "
           "--stop-when-solved false --device " +
           device().device() + " " + flags;
  }

  /// The result of a command that must succeed.
  Json json(const std::string& command) const { return Json::parse(run(command + " --json")); }

  std::string digest(const std::string& command) const {
    return json(command).at("population_digest");
  }

  /// The rows of a history, without their times.
  std::string history(const std::string& folder) const {
    return run("cut -d, -f1,2,4- " + folder + "/history.csv");
  }

  /// Checks for exit status 2 and a short message that holds `text`.
  void check_refused(const std::string& command, const std::string& text) const {
    const Outcome outcome = attempt(command);
    INFO(command);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, mentions(text));
    CHECK(lines_of(outcome.err).size() <= 2);
    CHECK(outcome.out.empty());
  }
};

}  // namespace brood::test
