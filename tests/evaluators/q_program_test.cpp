// What keeps a team of blocks from hanging or from leaving its memory, checked without a GPU.
#include <algorithm>
#include <set>

#include <brood/detail/q_program.hpp>
#include <brood/evaluators/neural.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

using namespace detail;

constexpr QHardware kHopper{132, 228 << 10, 2560, 50U << 20U};
constexpr QHardware kTuring{40, 64 << 10, 1536, 4U << 20U};

QTask task_of(const char* network, int batch, std::size_t learners, QHardware hardware = kHopper) {
  return {QShape::of(parse_network(network), batch),
          {.acting = false, .choice = true, .tf32 = true},
          learners,
          hardware};
}

/// Follows every warp of a team through a routine.
class Walk {
 public:
  Walk(const QProgram& program, QRoutine routine)
      : program_(&program), mail_(program.mailbox_quads) {
    const QTeam team = program.layout.team;
    const int warps = routine == QRoutine::backward ? team.backward_warps() : team.warps;
    for (int block = 0; block < team.blocks(); ++block) {
      for (int warp = 0; warp < warps; ++warp) {
        const int start =
            program.starts[block][static_cast<int>(routine) * QTeam::kMaxWarps + warp];
        int phase = 0;
        for (const QJob& job :
             std::span(program.jobs).subspan(block * program.block_jobs + start)) {
          phase += job.barriers;
          if (job.kind == QJob::kEnd) break;
          job.kind < QJob::kSum ? tile(job, phase) : run(job, phase);
        }
        phases.insert(phase);
      }
    }
  }

  /// Quads that are sent twice, or awaited before they are sent.
  [[nodiscard]] std::ptrdiff_t lost_mail() const {
    return std::ranges::count_if(mail_, [](const Letter& letter) {
      return letter.senders > 1 || (letter.awaited != kNever && letter.sent >= letter.awaited);
    });
  }

  std::set<int> phases;
  int strays = 0;

 private:
  static constexpr int kNever = 1000;
  struct Letter {
    int senders = 0;
    int sent = kNever;
    int awaited = kNever;
  };

  void touch(int place, int quads) {
    const GpuQLayout& layout = program_->layout;
    const int arrays = program_->jobs_place < 0 ? layout.shared_quads : program_->jobs_place;
    const int end = place < kWorkspace ? arrays : kWorkspace + layout.workspace_quads;
    strays += place < 0 || place + quads > end ? 1 : 0;
  }
  void write(const QJob& job, int place, int quads, int phase) {
    if (job.sends == 0) return touch(place, quads);
    for (int i = place; i < place + quads; ++i)
      mail_.at(i) = {mail_.at(i).senders + 1, phase, mail_.at(i).awaited};
  }
  void tile(const QJob& job, int phase) {
    const int last = job.depth - 1;
    touch(job.tile.left.from(job.last_row, last).place, kAtomQuads);
    touch(job.tile.right.from(last, job.last_column).place, kAtomQuads);
    for (std::uint32_t row = 0; row <= job.last_row; ++row) {
      for (std::uint32_t column = 0; column <= job.last_column; ++column)
        write(job, job.tile.results.from(row, column).place, kAtomQuads, phase);
    }
  }
  void run(const QJob& job, int phase) {
    const QJob::Run& own = job.run;
    write(job, own.to, own.quads, phase);
    if (job.kind == QJob::kAdam) {
      for (const int place : {own.from, own.weights, own.first, own.second})
        touch(place, own.quads);
      return;
    }
    for (int i = 0; i < job.depth * own.quads; ++i) {
      int& awaited = mail_.at(own.from + i / own.quads * own.stride + i % own.quads).awaited;
      awaited = std::min(awaited, phase);
    }
  }

  const QProgram* program_;
  std::vector<Letter> mail_;
};

TEST_CASE("A team's warps meet at each barrier, get their mail, and stay in their memory",
          "[evaluators]") {
  const QTask task = GENERATE(
      task_of("4-2", 1, 1), task_of("9-40:relu-33:tanh-20:relu-50:relu-9:relu-3", 41, 70, kTuring),
      task_of("4-200:relu-96:relu-40:relu-2", 64, 1));
  const std::vector<QTeam> teams = task.teams();
  for (std::size_t i = 0; i < teams.size(); i += teams.size() / 12 + 1) {
    const QTeam team = teams[i];
    CAPTURE(task.shape.count, team.groups, team.slices, team.first_sliced, team.warps,
            team.compact);
    const QProgram program = task.compile(team);
    CHECK(program.layout.shared_quads * kQuadBytes + task.hardware.block_bytes <=
          task.hardware.shared_bytes);
    for (int routine = 0; routine < kQRoutines; ++routine) {
      const Walk walk(program, static_cast<QRoutine>(routine));
      CHECK(walk.phases.size() == 1);
      CHECK(walk.lost_mail() == 0);
      CHECK(walk.strays == 0);
    }
  }
}

TEST_CASE("One large learner gets most of a GPU, and many small ones share its processors",
          "[evaluators]") {
  CHECK(task_of("4-256:relu-256:relu-2", 64, 1).best_team().blocks() > 64);
  const QTeam crowded = task_of("4-32:relu-2", 32, 4096).best_team();
  CHECK(crowded.blocks() == 1);
  CHECK(crowded.warps < QTeam::kMaxWarps);
  CHECK(task_of("4-120:relu-84:relu-2", 128, 132).best_team().compact);
}

}  // namespace
}  // namespace brood::test
