// The Simulator of brood/_environments.py, as the library sees it.
#include <cstring>

#include <brood/simulator.hpp>

#include "arrays.hpp"
#include "bindings.hpp"

namespace brood::python {
namespace {

/// As bytes, since DLPack would take as long as a step.
void read_observation(nb::handle given, std::span<float> observation) {
  const auto bytes = nb::cast<nb::bytes>(given);
  detail::require(bytes.size() == observation.size_bytes(),
                  "an observation has another size than the environment's observation_space");
  std::memcpy(observation.data(), bytes.data(), bytes.size());
}

class PythonSimulator final : public Simulator {
 public:
  PythonSimulator(Host& host, const Shared& make) : host_(&host) {
    host.call([&] { copies_ = share((*make)()); });
  }

  Description describe() override {
    Description described;
    host_->call([&] {
      described.threshold = nb::cast<std::optional<double>>(fact("threshold"));
      described.actions = nb::cast<std::uint32_t>(fact("actions"));
      described.observation_lows = floats("observation_lows");
      described.observation_highs = floats("observation_highs");
      described.action_lows = floats("action_lows");
      described.action_highs = floats("action_highs");
      described.first_action = nb::cast<int>(fact("first_action"));
    });
    return described;
  }

  void reset(std::uint32_t copy, std::uint32_t seed, std::span<float> observation) override {
    host_->call([&] { read_observation(copies_->attr("reset")(copy, seed), observation); });
  }

  void step(std::span<const std::uint32_t> copies, std::span<const Action> actions,
            Rows<float> observations, std::span<Outcome> outcomes) override {
    host_->call([&] {
      const nb::object steps = copies_->attr("step")(std::vector(copies.begin(), copies.end()),
                                                     std::vector(actions.begin(), actions.end()));
      for (std::size_t k = 0; k < copies.size(); ++k) {
        const auto [seen, reward, terminated, truncated] =
            nb::cast<std::tuple<nb::object, double, bool, bool>>(steps[k]);
        read_observation(seen, observations[k]);
        outcomes[k] = {reward, terminated, truncated};
      }
    });
  }

 private:
  [[nodiscard]] nb::object fact(const char* name) const {
    return copies_->attr("environment").attr(name);
  }
  [[nodiscard]] std::vector<float> floats(const char* name) const {
    return host_values<float>(nb::cast<AnyArray>(fact(name)));
  }

  Host* host_;
  Shared copies_;
};

}  // namespace

void bind_simulator(nb::module_& module) {
  module.def("add_simulator", [](Host& host, const std::string& name, nb::object make) {
    register_simulator(host.registry(), name, [&host, make = share(std::move(make))] {
      return std::make_unique<PythonSimulator>(host, make);
    });
  });
}

}  // namespace brood::python
