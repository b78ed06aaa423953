"""The listings of the docs, and the examples."""

import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import pytest
from conftest import HAS_GPU

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_a_pages_listings_run_in_turn(page):
    listings = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    names = {}
    for listing in listings:
        modules = re.findall(r"^import (\w+)", listing, re.MULTILINE)
        if all(map(find_spec, modules)) and (HAS_GPU or '"cuda"' not in listing):
            exec(listing, names)
    assert "brood" in names


@pytest.mark.parametrize(
    ("name", "needs", "holds"),
    [
        ("kepler", "sympy", lambda names: names["model"].result_.r2 > 0.9999),
        ("own_environment", "gymnasium", lambda names: names["run"].result.validation > -6),
        ("tune_forest", "sklearn", lambda names: names["result"].fun < 0.3),
    ],
)
def test_an_example_runs(name, needs, holds):
    pytest.importorskip(needs)
    assert holds(runpy.run_path(str(ROOT / "examples/python" / f"{name}.py")))
