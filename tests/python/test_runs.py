import gc
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import command

import brood

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("problem", "keywords", "flags"),
    [
        ("multiplexer", {"bits": 6}, ["--bits", 6]),
        ("rastrigin", {"strategy": "de", "de_weight": 0.7}, ["--strategy=de", "--de-weight=0.7"]),
        ("control", {"env": "Acrobot-v1"}, ["--env", "Acrobot-v1"]),
    ],
)
def test_one_seed_gives_the_digest_of_the_command(problem, keywords, flags, device):
    run = brood.run(problem, seed=5, generations=4, device=device, **keywords)
    theirs = command("run", problem, "--seed", 5, "--generations", 4, "--out", "run", *flags)
    assert run.result["population_digest"] == theirs["population_digest"]
    assert run.export() == brood.load("run").export()


def test_a_run_has_its_history_exports_and_report():
    run = brood.run("multiplexer", bits=6)
    history = run.history.to_pandas()
    assert list(history.generation) == list(range(1, run.result.generations + 1))
    assert history.best_fitness.iloc[-1] == 1
    assert run.evaluate().solved
    assert run.export("verilog", "mux.v") == Path("mux.v").read_text()
    assert "&lt;svg" in run._repr_html_()
    with pytest.raises(ValueError, match="^format must be .*verilog"):
        run.export("vhdl")


def test_a_temporary_folder_goes_with_its_run_unless_it_is_saved():
    run = brood.run("onemax", generations=3)
    folder, pickled = run.folder, pickle.dumps(run)
    run.save("kept")
    gc.collect()
    assert not folder.exists()
    whole = brood.run("onemax", generations=6).result.population_digest
    for again in (run, pickle.loads(pickled)):
        assert again.resume(generations=6).result.population_digest == whole


def test_a_saved_run_reads_its_inputs_from_the_new_folder():
    run = brood.run("regression", data={"x": [1, 2, 3], "y": [2, 4, 6]}, target="y", generations=2)
    formula = run.export()
    assert run.save("kept").evaluate().best_fitness == 0
    assert run.export() == formula


def test_a_folder_is_never_replaced_unasked():
    brood.run("onemax", generations=3, out="run")
    with pytest.raises(ValueError, match="overwrite"):
        brood.run("onemax", out="run")
    with pytest.raises(ValueError, match="size"):
        brood.load("run").resume(size=5)
    assert brood.load("run").result.generations == 3
    with pytest.raises(ValueError, match="holds no run"):
        brood.load("nothing")


def test_every_stored_folder_loads():
    shutil.copytree(ROOT / "tests/data/stored", "stored")
    configs = list(Path("stored").glob("*/*/config.toml"))
    assert configs
    for config in configs:
        run = brood.load(config.parent)
        assert run.history["generation"][-1] == run.result.generations


def test_data_in_memory_stands_for_files():
    x = np.linspace(1, 2, 40)
    table = pd.DataFrame({"x": x, "y": 3 * x + 1, "side": np.where(x > 1.5, "high", "low")})
    line = brood.run("regression", data=table, target="y", ignore=["side"], population=256)
    assert line.predict({"x": [10, np.inf]}) == pytest.approx([31, np.nan], nan_ok=True)
    assert line.evaluate(table).best_fitness < 1e-20
    sides = brood.run("classify", data=table, target="side")
    assert sides.predict(table.iloc[[0, -1]]).tolist() == ["low", "high"]

    truth = brood.TruthTable(["a", "b"], ["y"]).add("11", "1").add("0-", "0").add("10", "0")
    circuit = brood.run("circuit", table=truth)
    assert circuit.result.solved
    assert circuit.export("aiger").split(b"\n")[0].endswith(b" %d" % circuit.result.gates)
    assert brood.run("monte-carlo", map=brood.Map(["SF", "HG"]), generations=5).result.best_fitness


def test_a_folder_runs_no_command_without_consent(monkeypatch):
    worker = "while read line; do echo 1; done"
    flags = ("--size=1", "--lower=0", "--upper=1", "--generations=1", "--out=run")
    command("run", "external", "--command", worker, *flags)
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("stranger").absolute()))
    with pytest.raises(ValueError, match="command"):
        brood.load("run").resume(generations=2)
    assert brood.load("run", command=worker).resume(generations=2).result.generations == 2


def test_a_study_is_that_of_the_command():
    arms = {"de": {"strategy": "de", "de_weight": 0.7}, "usual": {}}
    study = brood.study("sphere", arms=arms, vary={"size": [2, 3]}, seeds=2, generations=3)
    theirs = command(
        *("study", "sphere", "--arm=de:strategy=de", "--arm=de:de-weight=0.7", "--arm=usual"),
        *("--vary=size=2,3", "--seeds=2", "--generations=3", "--out=study"),
    )
    assert len(study.runs) == len(theirs["runs"]) == 8
    assert study.runs["best_fitness"].tolist() == brood.load("study").runs["best_fitness"].tolist()
    assert "Rank-sum" in repr(study)
    assert len(brood.study("sphere", seeds=1, generations=1).comparisons) == 0
    with pytest.raises(TypeError, match="strategi"):
        brood.study("sphere", arms={"de": {"strategi": "de"}})


def test_docstrings_come_from_the_declarations():
    assert "time_limit: stop after this many seconds" in brood.run.__doc__
    assert "The problem multiplexer" in brood.run.__doc__
    assert "replay_size" in brood.dqn.__doc__ and "replay_size" not in brood.control.__doc__
    assert "de_weight: the factor F of a difference (a number from 0 to 2; 0.5" in brood.describe(
        "de"
    )


def test_only_long_work_shows_progress(capsys, monkeypatch):
    brood.run("onemax", generations=2)
    monkeypatch.setattr(brood._progress, "_FIRST_SECONDS", 0)
    brood.run("onemax", generations=2, quiet=True)
    assert capsys.readouterr().err == ""
    brood.run("onemax", generations=2)
    assert "50%" in capsys.readouterr().err
