"""Test problems for optimisers, by name. Run with a name, this is a worker for `external`.

All objectives are minimised. A problem answers with its objectives, its inequalities and its
equalities, as a worker does.
"""

import json
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Variable = dict[str, Any]
Values = Sequence[Any]


@dataclass
class Problem:
    variables: list[Variable]
    evaluate: Callable[[Values], list[float]]
    objectives: int = 1
    inequalities: int = 0
    equalities: int = 0
    optimum: float = math.nan

    def space_file(self) -> str:
        def table(variable: Variable) -> str:
            return ", ".join(f"{key} = {json.dumps(value)}" for key, value in variable.items())

        return "".join(f"x{i} = {{ {table(v)} }}\n" for i, v in enumerate(self.variables))


def real(lower: float, upper: float, log: bool = False) -> Variable:
    return {"real": [float(lower), float(upper)], "log": log}


def whole(lower: int, upper: int) -> Variable:
    return {"int": [lower, upper]}


def choice(*texts: str) -> Variable:
    return {"choice": list(texts)}


def bbob(function: str, instance: str, size: str) -> Problem:
    """COCO's noiseless functions, less their optimum."""
    import ioh

    f = ioh.get_problem(int(function), int(instance), int(size))
    least = f.optimum.y
    return Problem([real(-5, 5)] * int(size), lambda x: [f(x) - least], optimum=0)


def pymoo_problem(name: str, objectives: str = "") -> Any:
    from pymoo.problems import get_problem

    if not objectives:
        return get_problem(name)
    # The distance variables that Deb, Thiele, Laumanns and Zitzler suggest.
    distances = {"dtlz1": 5, "dtlz7": 20}.get(name, 10)
    return get_problem(name, n_obj=int(objectives), n_var=int(objectives) - 1 + distances)


def hypervolume(name: str, front: list[list[float]]) -> float:
    """As a share of a box that holds the true front, with a tenth more beyond its worst values."""
    import numpy as np
    from pymoo.indicators.hv import HV

    family, *rest = name.split("/")[1:]
    problem = pymoo_problem(family, *rest)
    count = problem.n_obj
    ideal, nadir = np.zeros(count), np.full(count, 0.5 if family == "dtlz1" else 1.0)
    if family == "dtlz7":
        # Its front is f = 2 count - sum(x (1 + sin(3 pi x))), for x up to 0.8594.
        ideal[-1], nadir[-1], nadir[:-1] = 2 * count - 1.693 * (count - 1), 2 * count, 0.8594
    elif family.startswith("zdt"):
        ideal, nadir = problem.pareto_front().min(0), problem.pareto_front().max(0)
    return float(HV(ref_point=np.ones(count))((np.array(front) - ideal) / (nadir - ideal) / 1.1))


def from_pymoo(*name: str) -> Problem:
    import numpy as np

    problem = pymoo_problem(*name)

    def evaluate(x: Values) -> list[float]:
        out: dict[str, Any] = {}
        problem._evaluate(np.array([x]), out)
        return [float(v) for key in "FGH" if key in out for v in np.ravel(out[key])]

    return Problem(
        [real(*bounds) for bounds in zip(problem.xl, problem.xu, strict=True)],
        evaluate,
        *(problem.n_obj, problem.n_ieq_constr, problem.n_eq_constr),
        float(problem.pareto_front().min()) if problem.n_obj == 1 else math.nan,
    )


def vessel() -> Problem:
    """Sandgren's pressure vessel, whose plates come in sixteenths of an inch."""

    def evaluate(x: Values) -> list[float]:
        shell, head, r, length = x[0] / 16, x[1] / 16, x[2], x[3]
        cost = 0.6224 * shell * r * length + 1.7781 * head * r**2
        cost += 3.1661 * shell**2 * length + 19.84 * shell**2 * r
        volume = math.pi * r**2 * length + 4 / 3 * math.pi * r**3
        return [cost, 0.0193 * r - shell, 0.00954 * r - head, 1296000 - volume]

    variables = [whole(1, 99), whole(1, 99), real(10, 200), real(10, 200)]
    return Problem(variables, evaluate, inequalities=3, optimum=6059.714)


def beam() -> Problem:
    """The welded beam, with a choice of metal and sizes in sixteenths of an inch."""
    # Young's and the shear modulus, the allowed stress, and the prices of the weld and the bar.
    metals = {
        "steel": (30e6, 12e6, 30e3, 0.1047, 0.0481),
        "iron": (14e6, 6e6, 8e3, 0.0489, 0.0224),
        "aluminium": (10e6, 4e6, 5e3, 0.5235, 0.2405),
        "brass": (16e6, 6e6, 8e3, 0.5584, 0.2566),
    }

    def evaluate(x: Values) -> list[float]:
        young, shear, allowed, weld_price, bar_price = metals[x[0]]
        weld, height, width, seam = x[1] / 16, x[2] / 16, x[3] / 16, x[4]
        load, span = 6000, 14
        direct = load / (math.sqrt(2) * weld * seam)
        radius = math.hypot(seam, weld + height) / 2
        polar = 2 * math.sqrt(2) * weld * seam * (seam**2 / 12 + (weld + height) ** 2 / 4)
        twist = load * (span + seam / 2) * radius / polar
        stress = math.sqrt(direct**2 + direct * twist * seam / radius + twist**2)
        buckling = 4.013 * math.sqrt(young * shear) * height * width**3 / (6 * span**2)
        buckling *= 1 - height / (2 * span) * math.sqrt(young / (4 * shear))
        return [
            (1 + weld_price) * weld**2 * seam + bar_price * height * width * (span + seam),
            stress / (0.577 * allowed) - 1,
            6 * load * span / (width * height**2 * allowed) - 1,
            1 - buckling / load,
            16 * load * span**3 / (young * height**3 * width) - 1,
        ]

    variables = [choice(*metals), whole(1, 32), whole(2, 320), whole(1, 32), real(0.1, 10)]
    return Problem(variables, evaluate, inequalities=4)


def reducer() -> Problem:
    """Golinski's speed reducer, whose pinion has a whole number of teeth."""

    def evaluate(x: Values) -> list[float]:
        b, m, z, l1, l2, d1, d2 = x
        weight = 0.7854 * b * m**2 * (3.3333 * z**2 + 14.9334 * z - 43.0934)
        weight += 7.4777 * (d1**3 + d2**3) - 1.508 * b * (d1**2 + d2**2)
        ratios = [
            *(27 / (b * m**2 * z), 397.5 / (b * m**2 * z**2)),
            *(1.93 * l1**3 / (m * z * d1**4), 1.93 * l2**3 / (m * z * d2**4)),
            math.sqrt((745 * l1 / (m * z)) ** 2 + 16.9e6) / (110 * d1**3),
            math.sqrt((745 * l2 / (m * z)) ** 2 + 157.5e6) / (85 * d2**3),
            *(m * z / 40, 5 * m / b, b / (12 * m), (1.5 * d1 + 1.9) / l1, (1.1 * d2 + 1.9) / l2),
        ]
        return [weight + 0.7854 * (l1 * d1**2 + l2 * d2**2), *(ratio - 1 for ratio in ratios)]

    shafts = [real(7.3, 8.3), real(7.3, 8.3), real(2.9, 3.9), real(5, 5.5)]
    variables = [real(2.6, 3.6), real(0.7, 0.8), whole(17, 28), *shafts]
    return Problem(variables, evaluate, inequalities=11)


def training() -> Problem:
    """The loss after 40 steps of gradient descent in Rosenbrock's valley, by its settings."""

    def evaluate(x: Values) -> list[float]:
        method, schedule, rate, momentum, warm_up, clip = x
        point, speed, squares = [-1.5, 2.0], [0.0, 0.0], [0.0, 0.0]
        for step in range(1, 41):
            a, b = point
            slopes = [2 * (a - 1) - 400 * a * (b - a * a), 200 * (b - a * a)]
            decay = {"flat": 1, "linear": 1 - step / 41, "root": step**-0.5}[schedule]
            for k, slope in enumerate(max(-clip, min(clip, s)) for s in slopes):
                squares[k] = 0.9 * squares[k] + 0.1 * slope**2
                scale = {"plain": 1, "rms": squares[k] ** 0.5, "sign": abs(slope)}[method]
                speed[k] = momentum * speed[k] + slope / (scale + 1e-8)
                point[k] -= rate * decay * min(1, step / warm_up) * speed[k]
        return [math.log10(1e-6 + (1 - point[0]) ** 2 + 100 * (point[1] - point[0] ** 2) ** 2)]

    kinds = [choice("plain", "rms", "sign"), choice("flat", "linear", "root")]
    sizes = [real(1e-5, 1, log=True), real(0, 0.99), whole(1, 20), real(0.01, 100, log=True)]
    return Problem(kinds + sizes, evaluate)


def ackley() -> Problem:
    """Ackley's function off centre, of three reals, three integers and two unordered choices."""
    levels = {"a": 3.0, "b": -1.0, "c": 0.0, "d": 5.0, "e": -4.0, "f": 2.0}

    def evaluate(x: Values) -> list[float]:
        z = [levels[v] if isinstance(v, str) else v - i for i, v in enumerate(x)]
        spread = math.sqrt(sum(v * v for v in z) / len(z))
        ripple = sum(math.cos(2 * math.pi * v) for v in z) / len(z)
        return [20 - 20 * math.exp(-0.2 * spread) + math.e - math.exp(ripple)]

    return Problem([real(-10, 10)] * 3 + [whole(-10, 10)] * 3 + [choice(*levels)] * 2, evaluate)


def penalized(*name: str) -> Problem:
    """The same problem as someone would write it for an optimiser without constraints."""
    inner = load("/".join(name))

    def evaluate(x: Values) -> list[float]:
        cost, *limits = inner.evaluate(x)
        return [cost + 1e6 * sum(max(0, limit) for limit in limits)]

    return Problem(inner.variables, evaluate, optimum=inner.optimum)


def load(name: str) -> Problem:
    """Such as "bbob/8/1/10", "pymoo/g6", "pymoo/dtlz2/3", "vessel" or "penalized/vessel"."""
    family, *rest = name.split("/")
    make: Callable[..., Problem] = from_pymoo if family == "pymoo" else globals()[family]
    return make(*rest)


def serve(problem: Problem) -> None:
    readers = [str if "choice" in variable else float for variable in problem.variables]
    for line in sys.stdin:
        values = [read(word) for read, word in zip(readers, line.split(), strict=True)]
        print(*problem.evaluate(values), flush=True)


if __name__ == "__main__":
    serve(load(sys.argv[1]))
