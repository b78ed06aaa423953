import itertools

import numpy as np
import pandas as pd
import pytest

import brood

RANDOM = np.random.default_rng(1)
BITS = np.array(list(itertools.product([0, 1], repeat=6)))


def test_boolean_programs_count_their_wrong_bits(device):
    targets = np.stack([BITS[:, 0] ^ BITS[:, 1], BITS[:, 2]], axis=1).astype(float)
    targets[BITS[:, 3] == 1, 1] = np.nan
    evaluator = brood.BooleanEvaluator(BITS, targets, device=device)
    programs = ["xor(x0, x1)\nx2", "or(x0, x1)\nx2", "xor(x0, x1)\nor(x2, x3)", "x0\nnot(x2)"]
    assert evaluator.errors(programs).tolist() == [0, 16, 0, 64]
    genomes = evaluator.encode(programs)
    assert evaluator.errors(genomes[::-1].astype(int)).tolist() == [64, 0, 16, 0]
    assert evaluator.decode(genomes)[0] == "y0 = xor(x0, x1)\ny1 = x2"
    assert evaluator.errors([]).shape == (0,)


def test_circuits_count_their_wrong_bits_and_their_depth(device):
    targets = (BITS[:, 0] ^ BITS[:, 1]).astype(float)
    targets[BITS[:, 5] == 1] = np.nan
    evaluator = brood.CircuitEvaluator(BITS, targets, max_gates=3, device=device)
    of_ands = [("and", 2, 4), ("and", 3, 5), ("and", 15, 17)]
    circuits = [([("xor", 2, 4)], [14]), (of_ands, [18]), (of_ands, [17]), ([], [1])]
    assert evaluator.errors(circuits).tolist() == [0, 0, 8, 16]
    assert evaluator.depths(evaluator.encode(circuits)).tolist() == [1, 2, 1, 0]
    assert evaluator.errors([]).shape == (0,)
    for circuit, cause in [
        (([("and", 2, 14)], [14]), "circuit 0: a gate must come after its operands"),
        (([("or", 2, 4)], [14]), '"and" or "xor"'),
        (([], [2, 2]), "1 outputs"),
        (([], [-1]), "whole number"),
    ]:
        with pytest.raises(ValueError, match=cause):
            evaluator.errors([circuit])


def test_formulas_agree_with_numpy_and_fit_their_constants(device):
    X = pd.DataFrame(RANDOM.uniform(1, 2, (500, 2)), columns=["mass", "speed"])
    y = 0.5 * X.mass * X.speed**2 + 3
    evaluator = brood.RealEvaluator(X, y, device=device)
    formulas = ["mass + sin(speed)", "log(-mass)"]
    expected = (X.mass + np.sin(X.speed)).to_numpy()
    assert evaluator.outputs(formulas)[0] == pytest.approx(expected, rel=1e-6)
    losses = evaluator.losses(formulas)
    assert losses[0] == pytest.approx(np.mean((expected - y) ** 2), rel=1e-5)
    assert np.isnan(losses[1])
    for fitter, start in (
        (evaluator, "2*mass*speed^2 + 1"),
        (brood.RealEvaluator(X, -y, linear_scaling=True, device=device), "mass*speed^2"),
    ):
        texts, losses = fitter.fit([start])
        assert losses[0] < 1e-9
        assert abs(evaluator.outputs(texts)[0]) == pytest.approx(y.to_numpy(), rel=1e-5)


@pytest.mark.parametrize(
    ("network", "stored"),
    [("3-40:tanh-2", lambda w: w), ("3-40:tanh/byte-2/byte", lambda w: np.round(w * 32) / 32)],
)
def test_networks_agree_with_numpy(network, stored, device):
    evaluator = brood.NetworkEvaluator(network, device=device)
    weights = RANDOM.uniform(-1, 1, (5, evaluator.size))
    inputs = np.asfortranarray(RANDOM.normal(size=(50, 3)))
    for row, outputs in zip(weights, evaluator.outputs(weights, inputs), strict=True):
        parts, first = {}, 0
        for source, layer, shape in evaluator.layout:
            parts[source, layer] = row[first : (first := first + np.prod(shape))].reshape(shape)
        hidden = np.tanh(inputs @ stored(parts[0, 1]) - parts[None, 1])
        assert outputs == pytest.approx(hidden @ stored(parts[1, 2]) - parts[None, 2], abs=1e-4)


@pytest.mark.parametrize("kind", [brood.BooleanEvaluator, brood.RealEvaluator])
def test_no_genome_harms_an_evaluator(kind, device):
    evaluator = kind(BITS, BITS[:, 0], max_size=7, device=device)
    score = evaluator.errors if kind is brood.BooleanEvaluator else evaluator.losses
    good = evaluator.encode(["and(x0, x1)" if kind is brood.BooleanEvaluator else "x0*2"])
    refused = 0
    for _ in range(1000):
        genomes = good.copy()
        genomes[0, RANDOM.integers(8)] ^= 1 << int(RANDOM.integers(16))
        try:
            assert len(score(genomes)) == len(evaluator.decode(genomes)) == 1
        except ValueError as error:
            refused += "program 0" in str(error)
    assert 500 < refused < 1000


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: brood.BooleanEvaluator(BITS * 2, BITS), "0 or 1"),
        (lambda: brood.BooleanEvaluator(BITS, BITS[1:]), "a row for every case"),
        (lambda: brood.BooleanEvaluator(BITS, BITS[:, 0]).errors(["x0", "x9"]), "program 1"),
        (lambda: brood.BooleanEvaluator(BITS, BITS).errors(np.zeros((1, 3))), "shape"),
        (lambda: brood.RealEvaluator(BITS * np.nan, BITS[:, 0]), "finite"),
        (lambda: brood.RealEvaluator(BITS, BITS[:, 0], names=["a"]), "6 different names"),
        (lambda: brood.NetworkEvaluator("2-1").outputs(np.zeros((1, 4)), BITS), r"\(networks, 3\)"),
        (lambda: brood.NetworkEvaluator("6-1").outputs(np.zeros((1, 7)), BITS, steps=5), "sequen"),
    ],
)
def test_a_mistake_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
