// Chooses the team of blocks for a learner, by a model of an update's time.
#include <algorithm>
#include <cmath>

#include "q_compiler.hpp"

#include "q_costs.hpp"

namespace brood::detail {
namespace q_team {

constexpr int kJobQuads = sizeof(QJob) / kQuadBytes;

/// How teams of one kind fill the GPU.
struct Seating {
  Seating(const QTask& task, QTeam team) {
    constexpr int kUsualJobs = 20;
    const QHardware& hardware = task.hardware;
    const std::size_t processors = hardware.processors;
    const std::size_t wanted = task.learners * team.blocks();
    sharing = static_cast<int>(
        std::min<std::size_t>(QTeam::kMaxWarps / team.warps, ceil_div(wanted, processors)));
    teams = std::min(task.learners, processors * sharing / team.blocks());
    room = (hardware.shared_bytes / sharing - hardware.block_bytes) / kQuadBytes;
    layout = GpuQLayout(task.shape, task.needs, team, room - team.warps * kUsualJobs * kJobQuads);

    // Each processor has a limit of its own, and they share the cache's.
    const auto blocks = static_cast<double>(teams * team.blocks());
    far_cycles = std::max(q_cost::kFarQuad,
                          q_cost::kCrowdedFarQuad * blocks / sharing / hardware.processors);
    const double beyond_cache = blocks * layout.workspace_quads * kQuadBytes -
                                q_cost::kUsableCache * static_cast<double>(hardware.cache_bytes);
    memory_cycles = std::max(beyond_cache, 0.0) / q_cost::kMemoryBytes;
  }

  /// Blocks on a processor, and teams at a time.
  int sharing;
  std::size_t teams;
  /// A block's shared memory, in quads.
  int room;
  GpuQLayout layout;
  /// For a quad of global memory, and for what an update moves past the cache.
  double far_cycles;
  double memory_cycles;
};

/// The numbers of parts, up to `most`, that leave no part of that many atoms empty.
std::vector<int> divisions_of(int floats, int most) {
  const int atoms = atoms_for(floats);
  std::vector<int> counts;
  for (int parts = 1; parts <= std::min(atoms, most); ++parts) {
    if (ceil_div(atoms, ceil_div(atoms, parts)) == parts) counts.push_back(parts);
  }
  return counts;
}

}  // namespace q_team

std::vector<QTeam> QTask::teams() const {
  const int most = std::min(hardware.processors, +QTeam::kMaxBlocks);
  std::vector<QTeam> all;
  for (int first = 0; first <= 1; ++first) {
    int widest = 1;
    for (int i = first; i + 1 < shape.count; i += 2)
      widest = std::max(widest, shape.layers[i].outputs);
    for (const int slices : q_team::divisions_of(widest, most)) {
      if (slices == 1 && first > 0) continue;
      for (const int groups : q_team::divisions_of(shape.batch, most / slices)) {
        for (int warps = QTeam::kMaxWarps; warps >= 2; warps /= 2) {
          const QTeam team{groups, slices, first, warps};
          const q_team::Seating seating(*this, team);
          // Only a block that shares its processor gains by fewer warps.
          if (warps < QTeam::kMaxWarps && (seating.sharing * warps < QTeam::kMaxWarps ||
                                           seating.layout.shared_quads > seating.room))
            break;
          all.push_back(team);
          if (seating.layout.workspace_quads > 0)
            all.push_back({groups, slices, first, warps, true});
        }
      }
    }
  }
  return all;
}

double QTask::cycles(QTeam team) const {
  const q_team::Seating seating(*this, team);
  const QCompiler compiler(seating.layout, 0, seating.far_cycles);
  QTime time = compiler.routine(QRoutine::backward).time();
  time.alone = std::hypot(time.alone, q_cost::kPlay);
  time += compiler.routine(QRoutine::forward).time();
  time += compiler.routine(QRoutine::descend).time();
  time += {q_cost::kStep + (team.blocks() > 1 ? q_cost::kTeamStep : 0),
           q_cost::kBusyStep + q_cost::kBusyWarp * team.warps};
  return static_cast<double>(ceil_div(learners, seating.teams)) *
         std::hypot(time.alone + (seating.sharing - 1) * time.busy * q_cost::kDelayByOthers,
                    (seating.sharing - 1) * time.busy * q_cost::kBoundByOthers,
                    seating.memory_cycles);
}

QTeam QTask::best_team() const {
  const std::vector<QTeam> all = teams();
  std::vector<double> times(all.size());
  std::ranges::transform(all, times.begin(), [this](QTeam team) { return cycles(team); });
  return all[std::ranges::min_element(times) - times.begin()];
}

QProgram QTask::compile(QTeam team) const {
  const q_team::Seating seating(*this, team);
  QProgram program;
  program.layout = seating.layout;
  std::vector<std::vector<QJob>> lists(team.blocks());
  for (int block = 0; block < team.blocks(); ++block) {
    const QCompiler compiler(program.layout, block, seating.far_cycles);
    const std::span<int> starts = program.starts.emplace_back();
    for (std::size_t i = 0; i < kQRoutines; ++i)
      compiler.routine(static_cast<QRoutine>(i))
          .write(lists[block], starts.subspan(i * QTeam::kMaxWarps));
    program.block_jobs = std::max(program.block_jobs, static_cast<int>(lists[block].size()));
    program.mailbox_quads = compiler.mailbox_quads();
  }
  for (std::vector<QJob>& list : lists) {
    list.resize(program.block_jobs);
    program.jobs.insert(program.jobs.end(), list.begin(), list.end());
  }
  int& used = program.layout.shared_quads;
  if (const int quads = program.block_jobs * q_team::kJobQuads; used + quads <= seating.room) {
    program.jobs_place = used;
    used += quads;
  }
  return program;
}

}  // namespace brood::detail
