// Neuroevolution in any registered environment.
#include "catalog.hpp"
#include "episode_problem.hpp"
#include "policy_model.hpp"

namespace brood::detail {
namespace {

class Control final : public EpisodeProblem {
 public:
  Control() : EpisodeProblem({"episodes", "env_steps"}, 8, 200) {}

  void options(Options& options) override {
    environment_options(options, name_);
    EpisodeProblem::options(options);
    options.add("fast-math", fast_math_,
                "lets a GPU approximate small tanh networks, which changes the run");
  }

  Task setup(Context& context, Assembly& assembly) override {
    auto& environment = assembly.make<Environment>(name_);
    Environment::Traits traits = environment.setup(context);
    traits.defaults.insert({{"generations", "1000"}, {"weight-sigma", "0.4"}});
    // The environment's defaults reach this problem's options too.
    assembly.prefer(traits.defaults);
    assembly.configure(*this);
    Task task = episode_task(context, {&environment, &environment}, traits, "in-16-out");
    if (traits.simulated && space_.alias()) {
      // It needs fewer steps than ga. Its mean starts at 0, where no neuron is saturated.
      task.defaults.insert({{"strategy", "sep-cma-es"}, {"sigma", "0.04"}});
      task.starts.emplace_back(task.space.genome_bytes());
    }
    return task;
  }

  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override {
    return std::make_unique<PolicyModel>(DescribedNetwork::load(champion), context, nullptr);
  }

 private:
  std::string name_ = "CartPole-v1";
};

}  // namespace

void register_control(Registry& registry) {
  registry.problem<Control>("control", "a network that acts in an environment");
}

}  // namespace brood::detail
