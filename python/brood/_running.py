"""The ways to start a run, and to open one again."""

import os
from pathlib import Path
from typing import Any

from . import _core
from ._environments import Environment, environment_of
from ._folders import Folder
from ._options import documented, host_for
from ._plugins import Plugin, problem_of
from ._run import Run
from ._study import Study


@documented("*")
def run(
    problem: str | Plugin,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Run:
    """Evolves a solution to a built-in problem or a plugin's, as `brood run` does.

    Each flag of the command is a keyword. A DataFrame, a dict of columns, a TruthTable or a Map may
    stand for an input file. Without `out`, the folder is temporary: Run.save() keeps it. After
    Ctrl-C, the exception's brood_result is the run so far.
    """
    name = problem_of(problem, options)
    plugins = {"plugin": options.get("plugin")}
    host = host_for(options)
    made = Run(Folder(out), plugins, environment_of(options, host))
    if_exists = _core.IfExists.overwrite if overwrite else _core.IfExists.refuse
    return made._carry_out(host, name, options, if_exists, quiet)


@documented("control")
def control(env: Any, **options: Any) -> Run:
    """Evolves a policy. The run's act(observation) gives its action.

    `env` is a function that makes a Gymnasium environment, such an environment, or a name. One of
    Brood's own names runs on the device, and any other is Gymnasium's. The rest is as for run().
    """
    return run("control", env=env, **options)


@documented("dqn")
def dqn(env: Any, **options: Any) -> Run:
    """Trains a policy by deep Q-learning. It takes and returns what control() does."""
    return run("dqn", env=env, **options)


def load(
    folder: str | os.PathLike[str],
    *,
    env: Any = None,
    plugin: Any = None,
    command: str | None = None,
    device: str = "cpu",
) -> Any:
    """The Run or the Study in a folder, whether Python or the command wrote it.

    A folder is data: a plugin or a command that it names runs only if you have run it here before,
    or name it again. A run in a Python environment needs that `env` to be evaluated or resumed.
    """
    path = Path(folder).absolute()
    options = {"plugin": plugin, "device": device}
    if command is not None:
        _core.allow_command(command)
    if _core.holds_study(path):
        return Study(path, options)
    if not (path / "config.toml").is_file():
        raise ValueError(f"{folder} holds no run and no study")
    return Run(path, options, None if env is None else Environment(env))
