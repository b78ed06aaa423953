"""Arrays of PyTorch, JAX and CuPy, in a GPU's memory."""

import gc
import os

import numpy as np
import pytest
from conftest import needs_gpu

import brood

pytestmark = needs_gpu
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
BOX = [(-5, 5)] * 8


def course(fitness_of, device="cuda", **keywords):
    search = brood.Search(BOX, strategy="de", population=4096, device=device, **keywords)
    for _ in range(10):
        search.tell(fitness_of(search.ask()))
    return np.asarray(search.ask())


@pytest.mark.parametrize("name", ["torch", "cupy", "jax.numpy"])
def test_a_library_takes_the_candidates_and_gives_the_fitness(name):
    library = pytest.importorskip(name)
    ours = course(lambda rows: abs(library.from_dlpack(rows))[:, 3], dtype=np.float32)
    assert np.array_equal(ours, course(lambda rows: abs(rows[:, 3]), "cpu", dtype=np.float32))


def test_candidates_cross_in_place_and_outlive_their_search():
    torch = pytest.importorskip("torch")
    search = brood.Search(BOX, strategy="de", device="cuda")
    rows = search.ask()
    tensor = torch.from_dlpack(rows)
    assert tensor.data_ptr() == rows.__cuda_array_interface__["data"][0]
    values = np.array(rows)
    del search, rows
    gc.collect()
    course(lambda rows: np.asarray(rows)[:, 0], seed=2)
    assert np.array_equal(tensor.cpu(), values)


@pytest.mark.parametrize("own_stream", [False, True])
def test_tell_waits_for_the_stream_that_makes_the_fitness(own_stream):
    torch = pytest.importorskip("torch")

    def late(rows):
        fitness = torch.zeros(len(rows), dtype=torch.float64, device="cuda")
        torch.cuda._sleep(20_000_000)
        return fitness.copy_(torch.from_dlpack(rows)[:, 0])

    with torch.cuda.stream(torch.cuda.Stream() if own_stream else None):
        assert np.array_equal(course(late), course(lambda rows: rows[:, 0], "cpu"))


@pytest.mark.parametrize("kind", ["float16", "bfloat16", "float32", "int8", "int64"])
def test_a_tensor_of_any_type_is_fitness(kind):
    torch = pytest.importorskip("torch")

    def rounded(rows):
        tensor = torch.from_dlpack(rows).round().to(getattr(torch, kind))
        return tensor.requires_grad_(tensor.is_floating_point())[:, 1]

    assert np.array_equal(course(rounded), course(lambda rows: rows[:, 1].round() + 0, "cpu"))


def test_a_search_on_the_cpu_refuses_a_gpus_array():
    torch = pytest.importorskip("torch")
    with pytest.raises(ValueError, match="on a GPU"):
        course(lambda rows: torch.zeros(len(rows), device="cuda"), "cpu")


@pytest.mark.parametrize("network", ["5-40:tanh-3", "5-40:sign/byte-3/sign"])
def test_networks_run_on_tensors(network):
    torch = pytest.importorskip("torch")
    evaluator = brood.NetworkEvaluator(network)
    weights = torch.randn(evaluator.size, 70, device="cuda").T
    inputs = torch.randn(33, 5, device="cuda")
    outputs = torch.from_dlpack(evaluator.outputs(weights, inputs))
    on_cpu = brood.NetworkEvaluator(network, device="cpu").outputs(weights.cpu(), inputs.cpu())
    assert outputs.is_cuda
    assert np.array_equal(outputs.cpu(), on_cpu)


def test_programs_run_on_tensors():
    torch = pytest.importorskip("torch")
    X = torch.rand(300, 2, device="cuda")
    outputs = brood.RealEvaluator(X, X[:, 0]).outputs(["x0*x1"])
    assert torch.equal(torch.from_dlpack(outputs)[0], X[:, 0] * X[:, 1])
    bits = X > 0.5
    evaluator = brood.BooleanEvaluator(bits, bits[:, 0])
    genomes = torch.tensor(evaluator.encode(["x0", "not(x0)"]).astype(int), device="cuda")
    assert np.asarray(evaluator.errors(genomes)).tolist() == [0, 300]


def test_a_fork_is_told_why_it_cannot_use_the_gpu():
    search = brood.Search(BOX, strategy="de", device="cuda")
    if (child := os.fork()) == 0:
        try:
            search.ask()
        except RuntimeError as error:
            os._exit(0 if "spawn" in str(error) and brood.run("onemax").result.solved else 1)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
