"""The host's driver, on the simulated hardware."""

import numpy as np
import pytest
from test_environments import Echo, spaces

import brood
from brood import fpga


@pytest.fixture
def bus():
    try:
        return fpga.simulation()
    except brood.InputError as error:
        pytest.skip(str(error))


def values_of(layers, inputs):
    values = [np.asarray(inputs)]
    for layer in layers:
        sums = values[-1] @ layer[:-1] - layer[-1]
        values.append(sums if layer is layers[-1] else sums.clip(0))
    return values


def test_weights_come_back_and_choose_the_action(bus):
    trainer = fpga.Trainer(bus, [5, 19, 7, 3], seed=1)
    rng = np.random.default_rng(2)
    layers = [rng.integers(-4096, 4096, layer.shape) / 4096 for layer in trainer.weights()]
    trainer.set_weights(layers)
    for network in ("evaluation", "target", "action"):
        assert all(map(np.array_equal, trainer.weights(network), layers))
    actions = set()
    for seen in rng.normal(size=(60, 5)):
        q = values_of(layers, seen)[-1]
        action = trainer.act(seen)
        assert q[action] > q.max() - 0.05
        actions.add(action)
    assert len(actions) > 1


def test_an_update_is_a_step_of_sgd_in_floats(bus):
    trainer = fpga.Trainer(
        bus, [3, 20, 2], learning_rate=1 / 4, gamma=0.9, huber=False, batch=4, seed=3
    )
    layers = trainer.weights()
    before, after = np.array([0.5, -1, 0.25]), np.array([1, 0.75, -0.5])
    trainer.remember(before, 1, -0.75, after, terminated=False, truncated=True)
    trainer.update()

    _, hidden, q = values_of(layers, before)
    delta = np.array([0, 2 * (q[1] + 0.75 - 0.9 * values_of(layers, after)[-1].max())])
    gradients = [
        np.outer([*before, -1], (layers[1][:-1] @ delta) * (hidden > 0)),
        np.outer([*hidden, -1], delta),
    ]
    for old, new, gradient in zip(layers, trainer.weights(), gradients, strict=True):
        assert np.abs(gradient).max() > 0.1
        np.testing.assert_allclose(old - new, gradient / 4, atol=0.005)
    assert all(map(np.array_equal, trainer.weights("target"), layers))
    assert trainer.cycles > 0
    assert trainer.saturations == 0


def test_it_learns_in_an_environment(bus):
    from gymnasium.wrappers import FlattenObservation

    env = FlattenObservation(Echo(spaces.Discrete(2), [1, 0]))
    trainer = fpga.Trainer(bus, [3, 16, 2], gamma=0, n_step=1, batch=4, seed=4)
    returns = list(trainer.train(env, 300, warmup=20, epsilon_end=0, epsilon_steps=1000))
    assert returns[-20:] == [4] * 20


def test_bad_input_is_refused(bus):
    with pytest.raises(ValueError, match="Hidden = 300, not 256; ReplaySteps = 200000"):
        fpga.Trainer(bus, [4, 300, 2], replay_size=200_000)
    trainer = fpga.Trainer(bus, [4, 8, 2])
    with pytest.raises(RuntimeError, match="replay empty"):
        trainer.update()
    with pytest.raises(ValueError, match="4 numbers, not 3"):
        trainer.act([1, 2, 3])
    with pytest.raises(ValueError, match="NaN"):
        trainer.act([1, 2, 3, np.nan])
    with pytest.raises(ValueError, match="0 to 1, not 2"):
        trainer.remember([0] * 4, 2, 0, [0] * 4, False)
    with pytest.raises(brood.InputError, match="multiple of 4"):
        bus.read(0x4000)


@pytest.mark.usefixtures("bus")
def test_a_python_environment_trains_the_same_in_the_model_and_the_hardware():
    def export(arithmetic):
        env = Echo(spaces.Discrete(2), [1, 0])
        options = dict(warmup=20, steps=60, batch=4, generations=2, seed=5)
        return brood.dqn(env, arithmetic=arithmetic, **options).export("c")

    assert export("rtl") == export("fixed") != export("float")
