// Gymnasium's classic control tasks, in floats.
#pragma once

#include <algorithm>
#include <array>
#include <numbers>

#include <brood/math.hpp>
#include <brood/options.hpp>
#include <brood/rng.hpp>
#include <brood/transition.hpp>

namespace brood::detail::classic {

inline constexpr float kPi = std::numbers::pi_v<float>;

BROOD_HD inline float within(float value, float limit) {
  return std::min(std::max(value, -limit), limit);
}

/// Barto, Sutton and Anderson, 1983.
struct CartPole {
  struct State {
    float position;
    float speed;
    float angle;
    float spin;
  };
  static constexpr int kActions = 2;
  static constexpr int max_steps = 500;
  static constexpr double threshold = 475;

  BROOD_HD State reset(Rng& rng) const {
    const auto draw = [&rng] { return rng.uniform(-0.05F, 0.05F); };
    return {draw(), draw(), draw(), draw()};
  }

  BROOD_HD std::array<float, 4> observe(const State& s) const {
    return {s.position, s.speed, s.angle, s.spin};
  }

  BROOD_HD Transition step(State& s, int action) const {
    constexpr float kGravity = 9.8F;
    constexpr float kMass = 1.1F;
    constexpr float kPoleShare = 0.1F / kMass;
    constexpr float kHalfPole = 0.5F;
    constexpr float kPush = 10 / kMass;
    constexpr float kSeconds = 0.02F;
    constexpr float kUpright = 1 / (kHalfPole * 4 / 3 - kHalfPole * kPoleShare);
    constexpr float kLean = kHalfPole * kPoleShare * kUpright;

    // An episode ends beyond 12 degrees, and up to there these series are within 1e-6.
    const float square = s.angle * s.angle;
    const float sine = s.angle + s.angle * square * (square * (1 / 120.F) - 1 / 6.F);
    const float cosine = 1 + square * (square * (1 / 24.F) - 1 / 2.F);
    // kUpright / (1 + kLean sine^2).
    const float agility =
        kUpright + square * (square * (kUpright * kLean * (kLean + 1 / 3.F)) - kUpright * kLean);
    const float drive =
        (action == 1 ? kPush : -kPush) + kPoleShare * kHalfPole * s.spin * s.spin * sine;
    const float turning = (kGravity * sine - cosine * drive) * agility;
    const float speeding = drive - kPoleShare * kHalfPole * turning * cosine;
    s = {s.position + kSeconds * s.speed, s.speed + kSeconds * speeding,
         s.angle + kSeconds * s.spin, s.spin + kSeconds * turning};
    return {1, std::max(std::fabs(s.position) - 2.4F, std::fabs(s.angle) - 12 * kPi / 180) > 0};
  }
};

/// Only a network that remembers can tell which way things move.
struct CartPoleWithoutVelocities : CartPole {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): nothing calls it as a CartPole.
  BROOD_HD std::array<float, 2> observe(const State& s) const { return {s.position, s.angle}; }
  BROOD_HD std::array<float, 2> scales() const { return {1, 15 / kPi}; }
  Settings defaults() const { return {{"network", "in-h=8-out,h~h"}}; }
};

/// Sutton, 1996, with the equations of Sutton and Barto's book.
struct Acrobot {
  /// The angles of the shoulder and the elbow, then their speeds.
  using State = std::array<float, 4>;
  static constexpr int kActions = 3;
  static constexpr int max_steps = 500;
  static constexpr double threshold = -100;

  BROOD_HD State reset(Rng& rng) const {
    const auto draw = [&rng] { return rng.uniform(-0.1F, 0.1F); };
    return {draw(), draw(), draw(), draw()};
  }

  BROOD_HD std::array<float, 6> observe(const State& s) const {
    return {math::cos(s[0]), math::sin(s[0]), math::cos(s[1]), math::sin(s[1]), s[2], s[3]};
  }

  /// One Runge-Kutta step.
  BROOD_HD Transition step(State& s, int action) const {
    constexpr float kSeconds = 0.2F;
    const auto torque = static_cast<float>(action - 1);
    const State k1 = slope(s, torque);
    const State k2 = slope(plus(s, kSeconds / 2, k1), torque);
    const State k3 = slope(plus(s, kSeconds / 2, k2), torque);
    const State k4 = slope(plus(s, kSeconds, k3), torque);
    s = plus(s, kSeconds / 6, plus(plus(k1, 1, k4), 2, plus(k2, 1, k3)));
    s = {math::wrap_angle(s[0]), math::wrap_angle(s[1]), within(s[2], 4 * kPi),
         within(s[3], 9 * kPi)};
    const bool high = -math::cos(s[0]) - math::cos(s[0] + s[1]) > 1;
    return {high ? 0.F : -1.F, high};
  }

 private:
  BROOD_HD static State plus(const State& a, float times, const State& b) {
    return {a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2], a[3] + times * b[3]};
  }

  /// Each link has mass, length and inertia 1, and its centre of mass in the middle.
  BROOD_HD static State slope(const State& s, float torque) {
    constexpr float kGravity = 9.8F;
    const auto [shoulder, elbow, shoulder_speed, elbow_speed] = s;
    const float sine = math::sin(elbow);
    const float cosine = math::cos(elbow);
    const float inertia = 3.5F + cosine;
    const float coupling = 1.25F + cosine / 2;
    const float lower_load = kGravity / 2 * math::sin(shoulder + elbow);
    const float upper_load = kGravity * 1.5F * math::sin(shoulder) + lower_load -
                             sine * elbow_speed * (elbow_speed / 2 + shoulder_speed);
    const float drive = torque - shoulder_speed * shoulder_speed * sine / 2 - lower_load;
    // Cramer's rule takes one division, where the book takes three.
    const float inverse = 1 / (1.25F * inertia - coupling * coupling);
    return {shoulder_speed, elbow_speed, -(1.25F * upper_load + coupling * drive) * inverse,
            (coupling * upper_load + inertia * drive) * inverse};
  }
};

/// What both mountain cars share (Moore, 1990).
struct MountainCarDynamics {
  struct State {
    float position;
    float speed;
  };
  static constexpr float kTopSpeed = 0.07F;

  BROOD_HD State reset(Rng& rng) const { return {rng.uniform(-0.6F, -0.4F), 0}; }
  BROOD_HD std::array<float, 2> observe(const State& s) const { return {s.position, s.speed}; }
  BROOD_HD std::array<float, 2> scales() const { return {1, 1 / kTopSpeed}; }

 protected:
  /// Returns whether the car has passed `goal`.
  BROOD_HD static bool drive(State& s, float push, float goal) {
    constexpr float kWall = -1.2F;
    s.speed = within(s.speed + (push - 0.0025F * math::cos(3 * s.position)), kTopSpeed);
    s.position = std::min(std::max(s.position + s.speed, +kWall), 0.6F);
    if (s.position == kWall && s.speed < 0) s.speed = 0;
    return s.position >= goal && s.speed >= 0;
  }
};

struct MountainCar : MountainCarDynamics {
  static constexpr int kActions = 3;
  static constexpr int max_steps = 200;
  static constexpr double threshold = -110;

  BROOD_HD Transition step(State& s, int action) const {
    return {-1, drive(s, 0.001F * static_cast<float>(action - 1), 0.5F)};
  }
};

struct MountainCarContinuous : MountainCarDynamics {
  static constexpr int kActions = 1;
  static constexpr float action_limit = 1;
  static constexpr int max_steps = 999;
  static constexpr double threshold = 90;

  BROOD_HD Transition step(State& s, std::array<float, 1> force) const {
    const bool arrived = drive(s, 0.0015F * within(force[0], action_limit), 0.45F);
    return {(arrived ? 100.F : 0.F) - 0.1F * force[0] * force[0], arrived};
  }
};

/// It never terminates, and Gymnasium sets it no threshold.
struct Pendulum {
  struct State {
    float angle;
    float spin;
  };
  static constexpr int kActions = 1;
  static constexpr float action_limit = 2;
  static constexpr int max_steps = 200;
  static constexpr float kTopSpin = 8;

  BROOD_HD State reset(Rng& rng) const { return {rng.uniform(-kPi, kPi), rng.uniform(-1, 1)}; }
  BROOD_HD std::array<float, 3> observe(const State& s) const {
    return {math::cos(s.angle), math::sin(s.angle), s.spin};
  }
  BROOD_HD std::array<float, 3> scales() const { return {1, 1, 2 / kTopSpin}; }

  BROOD_HD Transition step(State& s, std::array<float, 1> action) const {
    constexpr float kSeconds = 0.05F;
    const float torque = within(action[0], action_limit);
    const float lean = math::wrap_angle(s.angle);
    const float cost = lean * lean + 0.1F * s.spin * s.spin + 0.001F * torque * torque;
    s.spin = within(s.spin + (15 * math::sin(s.angle) + 3 * torque) * kSeconds, kTopSpin);
    s.angle += s.spin * kSeconds;
    return {-cost, false};
  }
};

}  // namespace brood::detail::classic
