import math
import os
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.optimize
from conftest import command, sphere

import brood

BOX = [(-5, 5)] * 4
SPACE = {
    "rate": brood.Real(1e-5, 1e-1, log=True),
    "layers": brood.Int(1, 8),
    "kind": brood.Choice(["a", "=1+1", 'x,"y"', 7, None]),
}


def tuned(point):
    return abs(math.log10(point["rate"]) + 3) + point["layers"] + (point["kind"] != 7)


def test_it_finds_the_minimum_and_keeps_every_call():
    calls = []

    def shifted(x, centre):
        calls.append(x.copy())
        x -= centre  # Its argument is its own.
        return sphere(x)

    result = brood.minimize(shifted, bounds=BOX, args=(1.5,), budget=2000)
    assert result.x == pytest.approx([1.5] * 4)
    assert result.fun == sphere(result.x - 1.5)
    assert result.success and result.feasible
    assert result.nfev == len(calls) <= 2000
    trials = result.trials.to_pandas()
    assert np.array_equal(trials[["x0", "x1", "x2", "x3"]], calls)
    assert trials["fitness"].min() == result.fun


def test_named_variables_keep_their_types_with_and_without_a_folder():
    keywords = {"budget": 80, "constraints": [lambda point: 3 - point["layers"]]}
    result = brood.minimize(tuned, SPACE, **keywords)
    assert result.x == {"rate": pytest.approx(1e-3, rel=0.3), "layers": 3, "kind": 7}
    assert type(result.x["layers"]) is int
    assert set(result.trials["kind"]) == set(SPACE["kind"].choices)
    assert np.array_equal(result.trials["feasible"], result.trials["layers"] >= 3)
    stored = brood.minimize(tuned, SPACE, out="run", **keywords)
    assert stored.trials.tolist() == result.trials.tolist()
    assert "layers" in stored.run._repr_html_()


def test_a_variable_may_have_the_name_of_a_column():
    result = brood.minimize(lambda p: -p["fitness"], {"fitness": (0, 1)}, budget=20, out="run")
    assert np.array_equal(result.trials["fitness"], -result.trials["fitness_"])


def test_plain_and_vectorized_functions_take_one_course(device):
    keywords = {"budget": 600, "strategy": "de", "population": 20}
    plain = brood.minimize(lambda x: np.abs(x).max(), BOX, **keywords)
    whole = brood.minimize(
        lambda rows: np.abs(rows).max(axis=1), BOX, vectorized=True, device=device, **keywords
    )
    assert whole.trials.tolist() == plain.trials.tolist()


def test_a_vectorized_function_of_named_variables_gets_columns():
    space = {"n": brood.Int(0, 9), "sign": brood.Choice([1, -1])}
    result = brood.minimize(lambda p: p["n"] * p["sign"], space, vectorized=True, budget=50)
    assert result.x == {"n": 9, "sign": -1}


def test_it_takes_the_course_of_the_command():
    Path("worker.py").write_text(
        "import sys\n"
        "for line in sys.stdin: print(max(abs(float(w)) for w in line.split()), flush=True)"
    )
    flags = ("--size", 4, "--lower", -5, "--upper", 5, "--minimize", "--workers", 1, "--seed", 7)
    theirs = command(
        *("run", "external", "--command", f"{sys.executable} worker.py", *flags),
        *("--max-evaluations", 1500),
    )
    ours = brood.minimize(lambda x: np.abs(x).max(), BOX, budget=1500, seed=7)
    assert ours.population_digest == theirs["population_digest"]


def test_it_starts_from_x0():
    start = [0.123, -4, 5, 2]
    result = brood.minimize(lambda x: np.any(x != start), BOX, x0=start, budget=100)
    assert (result.x.tolist(), result.fun) == (start, 0)
    named = {"rate": 0.01, "layers": 2, "kind": None}
    assert brood.minimize(lambda p: p != named, SPACE, x0=named, budget=10).x == named


def test_several_objectives_give_the_front():
    result = brood.minimize(
        lambda x: (x[0], x[0] - x[1] ** 2),
        [(0, 1), (-1, 1)],
        objectives=["minimize", "maximize"],
        budget=4000,
    )
    assert len(result.x) == len(result.fun) > 50
    assert np.array_equal(result.fun[:, 0], result.x[:, 0])
    assert np.median(np.abs(result.x[:, 1])) < 0.05
    assert result.hypervolume > 0.45


@pytest.mark.parametrize(
    "keywords",
    [
        {"constraints": lambda x: 1 - x[:2]},
        {"constraints": [{"type": "ineq", "fun": lambda x, a: x[:2] - a, "args": (1,)}]},
        {"constraints": scipy.optimize.LinearConstraint(np.eye(3)[:2], 1, 4)},
        {"constraints": scipy.optimize.NonlinearConstraint(lambda x: x[:2], 1, [1, np.inf])},
        {"equalities": [lambda x: x[0] - 1, lambda x: x[1] - 1]},
    ],
)
def test_constraints_hold_however_they_are_written(keywords):
    result = brood.minimize(sphere, [(-5, 5)] * 3, **keywords)
    assert result.feasible
    assert result.x == pytest.approx([1, 1, 0], abs=0.01)


def test_a_search_that_finds_nothing_says_so():
    result = brood.minimize(sphere, BOX, constraints=lambda x: 6 - x[0], budget=500)
    assert not result.feasible and not result.success
    assert result.violation == pytest.approx(1, abs=0.01)
    result = brood.minimize(lambda x: math.nan, BOX, budget=100)
    assert result.x is None and not result.success
    assert not brood.minimize(lambda x: math.inf, BOX, budget=10).success


def test_a_noisy_answer_is_validated_within_the_budget():
    noise = np.random.default_rng(1)
    result = brood.minimize(lambda x: sphere(x) + noise.normal(), BOX, noisy=True, budget=3000)
    assert result.nfev == len(result.trials) <= 3000
    assert result.fun == pytest.approx(result.trials["fitness"][-100:].mean())
    assert result.fun == pytest.approx(sphere(result.x), abs=0.4)


def test_scipy_takes_it_as_a_method():
    seen = []
    result = scipy.optimize.minimize(
        scipy.optimize.rosen,
        [0, 0, 0],
        method=brood.minimize,
        bounds=scipy.optimize.Bounds(-2, 2),
        callback=seen.append,
        tol=1e-9,
        options={"maxfev": 3000, "seed": 2},
    )
    assert result.x == pytest.approx([1, 1, 1], abs=1e-4)
    assert result.nfev <= 3000
    assert np.array_equal(seen[-1], result.x)


def test_a_callback_sees_each_generation_and_may_end_the_run():
    seen = []

    def watch(so_far):
        assert so_far.fun == sphere(so_far.x)
        seen.append(so_far.nit)
        return so_far.nit == 5

    result = brood.minimize(sphere, BOX, callback=watch, strategy="cma-es")
    assert seen == [1, 2, 3, 4, 5]
    assert result.nit == 5


@pytest.mark.parametrize("strategy", ["bayes", "cma-es"])
def test_workers_give_what_one_process_would(strategy):
    def logged(x):
        with open("calls", "a") as calls:
            calls.write(f"{os.getpid()}\n")
        return sphere(x)

    keywords = {"budget": 64, "workers": 3, "strategy": strategy}
    forked = brood.minimize(logged, BOX, **keywords)
    callers = Path("calls").read_text().split()
    assert len(callers) == forked.nfev == 64
    assert str(os.getpid()) not in callers
    with ThreadPoolExecutor(1) as executor:
        threaded = brood.minimize(sphere, BOX, executor=executor, **keywords)
    assert forked.trials.tolist() == threaded.trials.tolist()


def test_workers_draw_noise_of_their_own():
    result = brood.minimize(lambda x: np.random.random(), BOX, noisy=True, workers=2, budget=400)
    assert len(set(result.trials["fitness"])) == result.nfev


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exception_comes_out_whole_and_loses_no_trial(workers):
    def fragile(x):
        if Path("broken").exists() and sphere(x) < 1:
            raise ZeroDivisionError("mine")
        with open("calls", "a") as calls:
            calls.write("call\n")
        return sphere(x)

    keywords = {"budget": 400, "strategy": "cma-es", "workers": workers}
    Path("broken").touch()
    with pytest.raises(ZeroDivisionError, match="mine") as caught:
        brood.minimize(fragile, BOX, out="run", **keywords)
    assert "in fragile" in "".join(traceback.format_exception(caught.value))
    so_far = caught.value.brood_result
    assert 0 <= len(Path("calls").read_text().split()) - len(so_far.trials) <= 8 * (workers - 1)
    assert so_far.fun == so_far.trials["fitness"].min() >= 1

    Path("broken").unlink()
    Path("calls").unlink()
    resumed = brood.minimize(fragile, BOX, out="run", **keywords)
    assert len(Path("calls").read_text().split()) == resumed.nfev - len(so_far.trials)
    assert resumed.trials.tolist() == brood.minimize(sphere, BOX, **keywords).trials.tolist()


def test_a_worker_that_dies_is_an_error():
    with pytest.raises(RuntimeError, match="terminated abruptly"):
        brood.minimize(lambda x: os._exit(1), BOX, workers=2)


def test_a_folder_resumes_only_its_own_search():
    first = brood.minimize(sphere, BOX, budget=200, strategy="cma-es", out="run")
    longer = brood.minimize(sphere, BOX, budget=400, out="run")
    assert longer.trials[: first.nfev].tolist() == first.trials.tolist()
    assert longer.nfev == 400
    with pytest.raises(ValueError, match="space"):
        brood.minimize(sphere, [(-1, 1)] * 4, out="run")
    assert len(brood.load("run").trials) == 400
    assert brood.minimize(sphere, [(-1, 1)], budget=10, out="run", overwrite=True).nfev == 10


@pytest.mark.parametrize(
    ("keywords", "kind", "cause"),
    [
        ({"bounds": None}, ValueError, "needs its bounds"),
        ({"bounds": []}, ValueError, "at least one variable"),
        ({"bounds": (-5, 5)}, ValueError, r"x0 must be a \(lower, upper\)"),
        ({"bounds": [(0, 1), (math.nan, 1)]}, ValueError, "x1.*nan"),
        ({"bounds": [(0, math.inf)]}, ValueError, "x0.*inf"),
        ({"bounds": [(0, None)]}, TypeError, "bound of x0"),
        ({"bounds": [(2, 1)]}, ValueError, "above its upper"),
        ({"bounds": {"n": brood.Int(0, 1.5)}}, ValueError, "n.*whole"),
        ({"bounds": {"r": brood.Real(0, 1, log=True)}}, ValueError, "above 0"),
        ({"bounds": {"c": brood.Choice([])}}, ValueError, "nothing to choose"),
        ({"x0": [0, 0]}, ValueError, "x0 has the shape"),
        ({"x0": [0, 0, 0, 9]}, ValueError, "x3.*outside"),
        ({"budgett": 5}, TypeError, "budgett"),
        ({"time_limt": 5}, TypeError, "did you mean 'time_limit'"),
        ({"budget": -1}, ValueError, "at least 1"),
        ({"seed": object()}, TypeError, "seed"),
        ({"strategy": "cmaes"}, ValueError, "cma-es"),
        ({"strategy": "de", "de_weight": 3}, ValueError, "^de_weight"),
        ({"objectives": 0}, ValueError, "from 1 to 64"),
        ({"objectives": 2}, ValueError, "1 values in place of 2"),
        ({"fun": lambda x: x}, ValueError, "give objectives="),
        ({"fun": lambda x: None}, TypeError, "NoneType"),
        ({"fun": lambda x: "1"}, TypeError, "real numbers"),
        ({"fun": lambda x: 1j}, TypeError, "complex"),
        ({"fun": lambda rows: rows.sum(), "vectorized": True}, ValueError, "must return the shape"),
        ({"constraints": [lambda x: x[0] < 1]}, TypeError, "not a bool"),
        ({"constraints": [3]}, TypeError, "a constraint must be"),
        ({"workers": 0}, ValueError, "workers"),
        ({"device": "tpu"}, ValueError, "device must be"),
    ],
)
def test_a_mistake_names_its_cause(keywords, kind, cause):
    with pytest.raises(kind, match=cause):
        brood.minimize(**{"fun": sphere, "bounds": BOX, **keywords})
