import gc
import pickle

import numpy as np
import pytest

import brood

BOX = [(-5, 5)] * 6


def spheres(rows):
    return np.square(np.asarray(rows)).sum(axis=1)


def course(search, told=lambda fitness: fitness, generations=5):
    for _ in range(generations):
        search.tell(told(np.round(spheres(search.ask()))))
    return np.asarray(search.ask()).tolist()


def test_ask_and_tell_converges(device):
    search = brood.Search(BOX, strategy="cma-es", restarts="none", device=device)
    assert search.x is None
    while not search.converged:
        search.tell(spheres(search.ask()))
    assert search.fun == spheres([search.x])[0] < 1e-12
    assert search.nfev == 9 * search.nit


def test_the_default_batch_suits_a_function_in_python():
    assert brood.Search(BOX).ask().shape == (9, 6)


def unaligned(values):
    memory = np.zeros(values.nbytes + 1, np.uint8)[1:].view(np.float64)
    memory[:] = values
    return memory


@pytest.mark.parametrize(
    "told",
    [
        list,
        unaligned,
        lambda f: f[:, None],
        lambda f: np.repeat(f, 3)[::3],
        lambda f: f[::-1].copy()[::-1],
        lambda f: np.array(list(zip(f, f)), [("a", "f4"), ("b", "f8")])["b"],  # noqa: B905
        *(
            lambda f, t=t: f.astype(t)
            for t in ("f2", "f4", ">f8", "g", "i2", "i8", "u1", "u4", "O")
        ),
    ],
)
def test_fitness_of_any_layout_and_type_is_the_same(told, device):
    def make():
        return brood.Search(BOX, strategy="de", device=device)

    assert course(make(), told) == course(make())


def test_floats_stay_within_the_bounds(device):
    bounds = [(0.1, 0.7), (-0.3, 0.1)]
    search = brood.Search(bounds, strategy="sep-cma-es", dtype=np.float32, device=device)
    for _ in range(60):
        rows = np.asarray(search.ask())
        assert rows.dtype == np.float32
        search.tell(rows[:, 0] - rows[:, 1])
    assert 0.1 <= search.x[0] < 0.1001 and 0.0999 < search.x[1] <= 0.1


def test_named_variables_constraints_and_objectives():
    space = {"n": brood.Int(0, 9), "kind": brood.Choice(["a", "b"])}
    search = brood.Search(space, objectives=2, constraints=1)
    for _ in range(5):
        search.tell([(p["n"], (p["kind"] == "a") - p["n"], p["n"] - 3) for p in search.ask()])
    assert search.feasible
    assert sorted((p["n"], p["kind"]) for p in search.x) == [(n, "b") for n in range(4)]
    assert search.fun.shape == (4, 2)


@pytest.mark.parametrize("strategy", ["de", "cma-es", "l-shade", None])
@pytest.mark.parametrize("asked", [False, True])
def test_a_pickle_goes_on_alike(strategy, asked):
    search = brood.Search(BOX, strategy=strategy, x0=[1] * 6, seed=3)
    for _ in range(3):
        search.tell(spheres(search.ask()))
    if asked:
        assert np.array_equal(search.ask(), search.ask())
    assert course(pickle.loads(pickle.dumps(search))) == course(search)


def test_an_array_outlives_its_search(device):
    search = brood.Search(BOX, strategy="de", device=device)
    rows = search.ask()
    values = np.array(rows)
    del search
    gc.collect()
    course(brood.Search(BOX, strategy="de", seed=2, device=device))
    assert np.array_equal(np.asarray(rows), values)


def test_a_refused_tell_loses_nothing():
    search = brood.Search(BOX, strategy="de", population=10)
    with pytest.raises(ValueError, match="needs an ask"):
        search.tell([0] * 10)
    rows = search.ask()
    for wrong in (np.zeros(9), np.zeros((5, 2)), 1.0, np.zeros((10, 1, 1))):
        with pytest.raises(ValueError, match=r"shape \(10,\)"):
            search.tell(wrong)
    with pytest.raises(TypeError, match="real numbers"):
        search.tell(["1"] * 10)
    search.tell(spheres(rows))
    assert search.fun == spheres(rows).min()
    with pytest.raises(TypeError, match="time_limit"):
        brood.Search(BOX, time_limit=1)
