import json
import subprocess
import sys
import textwrap

import pytest

import brood

HAS_GPU = any(line.startswith("cuda") for line in brood.devices())
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path_factory.getbasetemp() / name))


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    return request.param


def sphere(x):
    return float(x @ x)


def command(*words):
    """The JSON that the package's own command prints."""
    ended = subprocess.run(
        [sys.executable, "-m", "brood", *map(str, words), "--json", "--quiet"],
        check=True,
        stdout=subprocess.PIPE,
    )
    return json.loads(ended.stdout)


def start_python(code):
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(code)],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def python_prints(code):
    with start_python(code) as process:
        output = process.communicate(timeout=120)[0]
    assert process.returncode == 0
    return output
