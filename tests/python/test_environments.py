import numpy as np
import pytest

import brood

gymnasium = pytest.importorskip("gymnasium")
spaces = gymnasium.spaces


class Echo(gymnasium.Env):
    """Pays 1 for each of four actions that answers the sign it has shown."""

    observation_space = spaces.Dict({"sign": spaces.Discrete(2), "step": spaces.Box(0, 4, ())})

    def __init__(self, action_space, answers, steps=4):
        self.action_space, self.answers, self.steps = action_space, answers, steps

    def show(self):
        self.sign = int(self.np_random.integers(2))
        return {"sign": self.sign, "step": np.array(self.time % 4, np.float32)}

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self.show(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        reward = np.allclose(action, self.answers[self.sign], atol=0.3)
        self.time += 1
        return self.show(), reward, False, self.time == self.steps, {}


DISCRETE = Echo(spaces.Discrete(3, start=-1), [1, -1])


@pytest.mark.parametrize(
    ("train", "env"),
    [
        (brood.control, DISCRETE),
        (brood.control, Echo(spaces.Box(0.1, 0.9, (1,), np.float64), [0.9, 0.1])),
        (brood.dqn, DISCRETE),
        (brood.dqn, Echo(spaces.MultiDiscrete([2, 3], start=[1, 0]), [[1, 2], [2, 0]])),
    ],
)
def test_a_policy_learns_any_spaces(train, env):
    run = train(env, threshold=3.9, generations=100)
    assert run.result.solved
    again = brood.load(run.folder, env=env)
    assert again.evaluate(seed=9).best_fitness >= 3.9
    for sign, answer in enumerate(env.answers):
        assert again.act({"sign": sign, "step": 1}) == pytest.approx(answer, abs=0.3)
    assert "<svg" in brood.load(run.folder).report().read_text()


def test_a_policy_keeps_its_return_in_gymnasium():
    env = gymnasium.make("CartPole-v1")
    for run in (brood.control("CartPole-v1"), brood.control("gymnasium:CartPole-v1")):
        observation, _ = env.reset(seed=1)
        for _ in range(300):
            observation, _, ended, _, _ = env.step(run.act(observation))
            assert not ended
    assert run.config["env"] == "custom"


@pytest.mark.parametrize("train", [brood.control, brood.dqn])
def test_a_run_resumes_from_an_exception_in_its_environment(train):
    class Fragile(gymnasium.Wrapper):
        left = 1234

        def step(self, action):
            Fragile.left -= 1
            if Fragile.left == 0:
                raise KeyError("mine")
            return super().step(action)

    def make():
        return Fragile(Echo(spaces.Discrete(2), [0, 1], steps=7))

    with pytest.raises(KeyError, match="mine") as caught:
        train(make, generations=4)
    assert caught.value.brood_result.result.stop_reason == "interrupted"
    resumed = caught.value.brood_result.resume().result
    assert resumed.generations == 4
    if train is brood.control:
        assert resumed.population_digest == train(make, generations=4).result.population_digest


@pytest.mark.parametrize(
    ("train", "env", "kind", "cause"),
    [
        (brood.control, lambda: 3, TypeError, "not int"),
        (brood.control, "Nothing-v1", ValueError, "Nothing-v1"),
        (brood.control, lambda: DISCRETE, ValueError, "a new environment each time"),
        (brood.control, Echo(spaces.Text(3), []), ValueError, "actions must be"),
        (brood.dqn, "gymnasium:Pendulum-v1", ValueError, "discrete"),
    ],
)
def test_a_mistake_names_its_cause(train, env, kind, cause):
    with pytest.raises(kind, match=cause):
        train(env)


def test_an_endless_episode_is_an_error(monkeypatch):
    monkeypatch.setattr(brood._environments, "_MAX_EPISODE_STEPS", 50)
    with pytest.raises(ValueError, match="TimeLimit"):
        brood.control(Echo(spaces.Discrete(2), [0, 1], steps=None))
