// The CPU's schedule for episodes. A thread plays a tile of them, whose networks step together in
// vectors, as do the environments if the compiler can. A lane whose episode has ended takes the
// next job.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <brood/detail/environment.hpp>
#include <brood/detail/episode.hpp>
#include <brood/detail/network_tile.hpp>

namespace brood::detail {

template <class Env>
class EpisodeTile {
 public:
  EpisodeTile(const Env& env, const Rollouts& rollouts, bool shared)
      : rollouts_(&rollouts), networks_(rollouts.plan, shared), env_(env) {}

  /// Plays the jobs that `take()` hands out, until one is `end` or more.
  template <class Take>
  void play(std::size_t end, Take take) {
    std::uint64_t steps = 0;
    for (std::uint32_t lane = 0; lane < kTileLanes; ++lane) start(lane, take(), end);
    while (live_ != 0) {
      if (live_ == ~0U) {
        with_simd(simd_, [this](auto /*bytes*/) { step_all(); });
      } else {
        step_live();
      }
      for_each_live([&](std::uint32_t lane) {
        if (going_[lane] != 0) return;
        rollouts_->returns.data[jobs_[lane]] = totals_[lane];
        steps += steps_[lane];
        live_ &= ~(1U << lane);
        start(lane, take(), end);
      });
    }
    atomic_add(*rollouts_->steps, steps);
  }

 private:
  template <class T>
  using Lanes = std::array<T, kTileLanes>;

  void start(std::uint32_t lane, std::size_t job, std::size_t end) {
    if (job >= end) return;
    jobs_[lane] = job;
    rngs_[lane] = rollouts_->rng(job);
    states_[lane] = env_.reset(rngs_[lane]);
    totals_[lane] = 0;
    steps_[lane] = 0;
    networks_.load(lane, rollouts_->genome(job));
    live_ |= 1U << lane;
  }

  template <class Body>
  void for_each_live(Body body) const {
    for (std::uint32_t left = live_; left != 0; left &= left - 1) body(std::countr_zero(left));
  }

  void step_all() {
    Lanes<ObservationOf<Env>> seen;
    for (std::uint32_t lane = 0; lane < kTileLanes; ++lane)
      seen[lane] = env_.observe(states_[lane]);
    for (std::uint32_t i = 0; i < kObservations<Env>; ++i) {
      for (std::uint32_t lane = 0; lane < kTileLanes; ++lane) {
        inputs_[i].lanes[lane] = input_of(env_, seen[lane], i);
      }
    }
    networks_.step(live_, inputs_.data(), outputs_.data());
    for (std::uint32_t lane = 0; lane < kTileLanes; ++lane) act(lane);
  }

  /// The last jobs leave lanes whose state is past its end.
  void step_live() {
    for_each_live([this](std::uint32_t lane) {
      const auto seen = env_.observe(states_[lane]);
      for (std::uint32_t i = 0; i < kObservations<Env>; ++i) {
        inputs_[i].lanes[lane] = input_of(env_, seen, i);
      }
    });
    networks_.step(live_, inputs_.data(), outputs_.data());
    for_each_live([this](std::uint32_t lane) { act(lane); });
  }

  void act(std::uint32_t lane) {
    const auto output = [&](std::uint32_t i) { return outputs_[i].lanes[lane]; };
    going_[lane] = advance(env_, states_[lane], rngs_[lane], output, totals_[lane], steps_[lane]);
  }

  std::array<NetworkTile::Row<float>, kObservations<Env>> inputs_{};
  std::array<NetworkTile::Row<float>, Env::kActions> outputs_{};
  Lanes<typename Env::State> states_{};
  Lanes<double> totals_{};
  Lanes<int> steps_{};
  Lanes<int> going_{};
  Lanes<std::size_t> jobs_{};
  std::vector<Rng> rngs_{kTileLanes, Rng(0)};
  const Rollouts* rollouts_;
  NetworkTile networks_;
  Env env_;
  std::uint32_t live_ = 0;
  Simd simd_ = usable_simd();
};

template <class Env>
void play_on_cpu(Context& context, const Env& env, const Rollouts& rollouts) {
  // Beyond this, a copy of the weights in each lane would outgrow the cache.
  constexpr std::uint32_t kMaxGenesInLane = 4096;
  if (rollouts.plan.genes <= kMaxGenesInLane) {
    const auto threads = static_cast<std::size_t>(context.threads());
    const std::size_t tiles = std::min(threads, ceil_div<std::size_t>(rollouts.jobs(), kTileLanes));
    return Engine::parallel_for(context, tiles, 1, [&](std::size_t, std::size_t) {
      const auto tile = std::make_unique<EpisodeTile<Env>>(env, rollouts, false);
      tile->play(rollouts.jobs(), [&] { return atomic_add(*rollouts.jobs_taken, 1); });
    });
  }
  Engine::parallel_for(context, rollouts.genomes.count, 1, [&](std::size_t i, std::size_t end) {
    const auto tile = std::make_unique<EpisodeTile<Env>>(env, rollouts, true);
    for (; i < end; ++i) {
      std::size_t next = i * rollouts.returns.width;
      tile->play(next + rollouts.returns.width, [&next] { return next++; });
    }
  });
}

}  // namespace brood::detail
