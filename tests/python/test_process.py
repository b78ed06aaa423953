"""Signals, threads and forks."""

import os
import signal
import threading
from pathlib import Path

import pytest
from conftest import python_prints, sphere, start_python

import brood

BOX = "[(-1, 1)] * 3"


@pytest.mark.parametrize(
    "call",
    [
        "brood.run('onemax', generations=10**9, stop_when_solved=False, out='run')",
        "brood.study('rastrigin', generations=10**9, strategy='ga', out='run')",
        f"brood.minimize(lambda x: time.sleep(600), {BOX}, out='run')",
        f"brood.minimize(lambda x: time.sleep(600), {BOX}, workers=2, out='run')",
    ],
)
def test_ctrl_c_raises_and_leaves_a_checkpoint(call):
    process = start_python(f"""
        import pathlib, threading, time, brood

        def announce():  # It could not, if Brood kept the GIL.
            while not any(pathlib.Path().rglob("history.csv")):
                time.sleep(0.01)
            time.sleep(0.2)
            print("working", flush=True)

        threading.Thread(target=announce).start()
        try:
            {call}
        except KeyboardInterrupt as stop:
            print(type(stop.brood_result).__name__)
    """)
    with process:
        assert process.stdout.readline() == "working\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60)[0].strip() in ("Run", "Study", "Result")
    assert any(Path("run").rglob("checkpoint.brood"))


def test_workers_end_with_a_parent_that_is_killed():
    with start_python(f"""
        import time, brood
        brood.minimize(lambda x: print(flush=True) or time.sleep(600), {BOX}, workers=2)
    """) as process:
        process.stdout.readline()
        process.kill()
        assert process.communicate(timeout=60)[0].strip() == ""  # No worker holds the pipe.


def test_a_fork_works_with_what_it_inherits_and_with_new_runs():
    output = python_prints("""
        import os, sys, brood
        run = brood.run("multiplexer", bits=6, threads=4, device="cpu")
        text = run.export()
        if os.fork() == 0:
            print(run.evaluate().solved, brood.run("multiplexer", bits=6).export() == text)
            sys.exit()
        os.wait()
        print(run.result.solved)
    """)
    assert output.split() == ["True"] * 3


def test_python_ends_while_a_daemon_thread_works():
    assert python_prints(f"""
        import threading, time, brood
        for work in (
            lambda: brood.minimize(sum, {BOX}, time_limit=100, strategy="de", max_trials=0),
            lambda: brood.run("onemax", generations=10**9, stop_when_solved=False, out="run"),
        ):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.5)
        print("ending")
    """)


def test_threads_and_functions_may_start_searches_of_their_own():
    def nested(x):
        return brood.minimize(lambda y: sphere(x) + sphere(y), [(-1, 1)], budget=5).fun

    results = []
    threads = [
        threading.Thread(target=lambda: results.append(brood.minimize(nested, [(-1, 1)], budget=9)))
        for _ in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [result.fun for result in results] == [results[0].fun] * 3


def test_importing_it_loads_no_optional_library():
    loaded = python_prints("import sys, brood; print(*sys.modules)").split()
    assert not {"gymnasium", "pandas", "scipy", "sklearn", "sympy"} & set(loaded)
