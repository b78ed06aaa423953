from pathlib import Path

import pytest
from conftest import command

import brood

SOURCE = """
#include <brood/plugin.hpp>
#include "goal.hpp"

struct Ones {
  int items = 8;
  void options(brood::Options& options) { options.add("items", items, "bits to choose from"); }
  brood::Bits space() const { return {items}; }
  BROOD_HD double fitness(brood::BitView bits) const { return kSign * bits.count(); }
};
BROOD_PLUGIN(registry) { registry.problem<Ones>("ones", "counts ones"); }
"""


def libraries():
    return {file: file.stat().st_mtime_ns for file in Path("cache").rglob("*.so")}


def test_a_source_is_built_once_until_a_header_changes(monkeypatch, device):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    Path("my ones.cpp").write_text(SOURCE)
    Path("goal.hpp").write_text("constexpr int kSign = 1;")
    plugin = brood.compile("my ones.cpp")
    built = libraries()
    assert len(built) == 1
    assert "items: bits to choose from" in brood.describe(plugin)

    run = brood.run(brood.compile("my ones.cpp"), items=20, generations=30, device=device)
    theirs = command("run", "ones", "--plugin", "my ones.cpp", "--items=20", "--generations=30")
    assert run.result.best_fitness == 20
    assert run.result.population_digest == theirs["population_digest"]
    assert run.resume(generations=31).evaluate().best_fitness == 20
    assert libraries() == built

    Path("goal.hpp").write_text("constexpr int kSign = oops;")
    with pytest.raises(ValueError, match=r"(?s)does not compile.*goal\.hpp.*oops"):
        brood.compile("my ones.cpp")


def test_a_string_is_a_source():
    with pytest.raises(ValueError, match="(?s)does not compile.*nothing"):
        brood.compile("int value = nothing;")
    with pytest.raises(ValueError, match="missing.cpp"):
        brood.compile("missing.cpp")
