"""The 100 laws from the Feynman Lectures that Udrescu and Tegmark's AI Feynman (2020) lists.

Each line has a law's number, its formula and the ranges of its variables that are not 1 to 5.
"""

import math
import random
import re
from dataclasses import dataclass
from pathlib import Path

TEXT = """
I.6.2a    exp(-t**2/2)/sqrt(2*pi) | t 1 3
I.6.2     exp(-(t/s)**2/2)/(sqrt(2*pi)*s) | t,s 1 3
I.6.2b    exp(-((t - u)/s)**2/2)/(sqrt(2*pi)*s) | t,u,s 1 3
I.8.14    sqrt((x2 - x1)**2 + (y2 - y1)**2)
I.9.18    g*m1*m2/((x2 - x1)**2 + (y2 - y1)**2 + (z2 - z1)**2) | g,m1,m2,x2,y2,z2 1 2 | x1,y1,z1 3 4
I.10.7    m/sqrt(1 - v**2/c**2) | v 1 2 | c 3 10
I.11.19   x1*y1 + x2*y2 + x3*y3
I.12.1    u*n
I.12.2    q1*q2*r/(4*pi*e*r**3)
I.12.4    q*r/(4*pi*e*r**3)
I.12.5    q*e
I.12.11   q*(e + b*v*sin(t))
I.13.4    m*(v**2 + u**2 + w**2)/2
I.13.12   g*m1*m2*(1/r2 - 1/r1)
I.14.3    m*g*z
I.14.4    k*x**2/2
I.15.3x   (x - u*t)/sqrt(1 - u**2/c**2) | x 5 10 | u,t 1 2 | c 3 20
I.15.3t   (t - u*x/c**2)/sqrt(1 - u**2/c**2) | u 1 2 | c 3 10
I.15.1    m*v/sqrt(1 - v**2/c**2) | v 1 2 | c 3 10
I.16.6    (u + v)/(1 + u*v/c**2)
I.18.4    (m1*r1 + m2*r2)/(m1 + m2)
I.18.12   r*f*sin(t) | t 0 5
I.18.14   m*r*v*sin(t)
I.24.6    m*(w**2 + w0**2)*x**2/4 | m,w,w0,x 1 3
I.25.13   q/c
I.26.2    asin(n*sin(t)) | n 0 1
I.27.6    1/(1/d1 + n/d2)
I.29.4    w/c | w,c 1 10
I.29.16   sqrt(x1**2 + x2**2 - 2*x1*x2*cos(t1 - t2))
I.30.3    i*sin(n*t/2)**2/sin(t/2)**2
I.30.5    asin(l/(n*d)) | l 1 2 | d 2 5
I.32.5    q**2*a**2/(6*pi*e*c**3)
I.32.17   e*c*f**2/2*(8*pi*r**2/3)*w**4/(w**2 - w0**2)**2 | e,c,f,r,w 1 2 | w0 3 5
I.34.8    q*v*b/p
I.34.1    w/(1 - v/c) | v 1 2 | c 3 10
I.34.14   (1 + v/c)/sqrt(1 - v**2/c**2)*w | v 1 2 | c 3 10
I.34.27   h/(2*pi)*w
I.37.4    i1 + i2 + 2*sqrt(i1*i2)*cos(d)
I.38.12   4*pi*e*(h/(2*pi))**2/(m*q**2)
I.39.1    3*p*v/2
I.39.11   p*v/(g - 1) | g 2 5
I.39.22   n*k*t/v
I.40.1    n*exp(-m*g*x/(k*t))
I.41.16   h/(2*pi)*w**3/(pi**2*c**2*(exp(h/(2*pi)*w/(k*t)) - 1))
I.43.16   u*q*v/d
I.43.31   u*k*t
I.43.43   k*v/((g - 1)*a) | g 2 5
I.44.4    n*k*t*log(v2/v1)
I.47.23   sqrt(g*p/r)
I.48.2    m*c**2/sqrt(1 - v**2/c**2) | v 1 2 | c 3 10
I.50.26   x*(cos(w*t) + a*cos(w*t)**2) | x,w,t,a 1 3
II.2.42   k*(t2 - t1)*a/d
II.3.24   p/(4*pi*r**2)
II.4.23   q/(4*pi*e*r)
II.6.11   p*cos(t)/(4*pi*e*r**2) | p,t,e,r 1 3
II.6.15a  p/(4*pi*e)*3*z/r**5*sqrt(x**2 + w**2) | p,e,z,r,x,w 1 3
II.6.15b  p/(4*pi*e)*3*cos(t)*sin(t)/r**3 | p,e,t,r 1 3
II.8.7    3*q**2/(5*4*pi*e*d)
II.8.31   e*f**2/2
II.10.9   s/e/(1 + x)
II.11.3   q*e/(m*(w0**2 - w**2)) | q,e,m 1 3 | w0 3 5 | w 1 2
II.11.17  n*(1 + p*e*cos(a)/(k*t)) | n,p,e,a,k,t 1 3
II.11.20  n*p**2*e/(3*k*t)
II.11.27  n*a/(1 - n*a/3)*e*f | n,a 0 1 | e,f 1 2
II.11.28  1 + n*a/(1 - n*a/3) | n,a 0 1
II.13.17  2*i/(4*pi*e*c**2*r)
II.13.23  r/sqrt(1 - v**2/c**2) | v 1 2 | c 3 10
II.13.34  r*v/sqrt(1 - v**2/c**2) | v 1 2 | c 3 10
II.15.4   -m*b*cos(t)
II.15.5   -p*e*cos(t)
II.21.32  q/(4*pi*e*r*(1 - v/c)) | v 1 2 | c 3 10
II.24.17  sqrt(w**2/c**2 - pi**2/d**2) | w 4 6 | c 1 2 | d 2 4
II.27.16  e*c*f**2
II.27.18  e*f**2
II.34.2a  q*v/(2*pi*r)
II.34.2   q*v*r/2
II.34.11  g*q*b/(2*m)
II.34.29a q*h/(4*pi*m)
II.34.29b g*u*b*j/(h/(2*pi))
II.35.18  n/(exp(u*b/(k*t)) + exp(-u*b/(k*t))) | n,u,b,k,t 1 3
II.35.21  n*u*tanh(u*b/(k*t))
II.36.38  u*h/(k*t) + u*a/(e*c**2*k*t)*m | u,h,k,t,a,e,c,m 1 3
II.37.1   u*(1 + x)*b
II.38.3   e*a*x/d
II.38.14  e/(2*(1 + s))
III.4.32  1/(exp(h/(2*pi)*w/(k*t)) - 1)
III.4.33  h/(2*pi)*w/(exp(h/(2*pi)*w/(k*t)) - 1)
III.7.38  2*u*b/(h/(2*pi))
III.8.54  sin(e*t/(h/(2*pi)))**2 | e,t 1 2 | h 1 4
III.9.52  p*e*t/(h/(2*pi))*sin((w - w0)*t/2)**2/((w - w0)*t/2)**2 | p,e,t,h 1 3
III.10.19 u*sqrt(b1**2 + b2**2 + b3**2)
III.12.43 n*h/(2*pi)
III.13.18 2*e*d**2*k/(h/(2*pi))
III.14.14 i*(exp(q*v/(k*t)) - 1) | q,v,k,t 1 2
III.15.12 2*u*(1 - cos(k*d))
III.15.14 (h/(2*pi))**2/(2*e*d**2)
III.15.27 2*pi*a/(n*d)
III.17.37 b*(1 + a*cos(t))
III.19.51 -m*q**4/(2*(4*pi*e)**2*(h/(2*pi))**2*n**2)
III.21.20 -r*q*a/m
"""
FUNCTIONS = {
    name: getattr(math, name) for name in ("asin", "cos", "exp", "log", "pi", "sin", "sqrt", "tanh")
}


@dataclass
class Law:
    name: str
    formula: str
    ranges: dict[str, tuple[float, float]]

    def write(self, path: Path, noise: float, seed: int = 0, rows: int = 1000) -> Path:
        """As in SRBench, the noise's deviation is that share of the values' root mean square."""
        rng = random.Random(f"{self.name} {seed}")
        code = compile(self.formula, self.name, "eval")
        points = [{v: rng.uniform(*ends) for v, ends in self.ranges.items()} for _ in range(rows)]
        values = [eval(code, dict(FUNCTIONS), point) for point in points]
        deviation = noise * math.hypot(*values) / math.sqrt(rows)
        lines = [",".join([*self.ranges, "y"])]
        for point, value in zip(points, values, strict=True):
            lines.append(",".join(map(repr, [*point.values(), rng.gauss(value, deviation)])))
        path.write_text("\n".join(lines) + "\n")
        return path

    def is_recovered_by(self, exported: str) -> bool:
        """Whether SymPy reduces the export over the law to a number within 1% of 1.

        Each other constant must be within 0.1% of a simple fraction times a power of pi.
        """
        import sympy

        names = {name: sympy.Symbol(name, positive=True) for name in self.ranges}
        law = sympy.sympify(self.formula, names)
        found = sympy.sympify(exported).subs({sympy.Symbol(n): s for n, s in names.items()})
        rng = random.Random(0)
        points = [{names[v]: rng.uniform(*e) for v, e in self.ranges.items()} for _ in range(8)]

        def exact(number: float) -> object:
            for power in (0, 1, -1, 2, -2):
                for below in (1, 2, 3, 4, 6, 8):
                    above = round(number / math.pi**power * below)
                    ratio = sympy.Rational(above, below) * sympy.pi**power
                    if abs(above) <= 12 and abs(ratio - number) <= 1e-3 * abs(number):
                        return ratio
            return number

        scale = complex((found / law).subs(points[0]))
        if not abs(scale - 1) < 0.01:
            return False
        # The leading constant may stand outside, or in each term.
        lead = found.as_ordered_terms()[0].as_coeff_Mul()[0]
        for form in (found.as_coeff_Mul()[1], sympy.expand_mul(found / lead, deep=False)):
            ratio = form.xreplace({f: exact(float(f)) for f in form.atoms(sympy.Float)}) / law
            values = [complex(ratio.subs(point)) for point in points]
            # Simplifying an unequal pair can take minutes.
            if any(abs(value / values[0] - 1) > 1e-9 for value in values):
                continue
            if any(sympy.simplify(r).is_number for r in (ratio, ratio**2, ratio.rewrite("exp"))):
                return True
        return False


def law_of(line: str) -> Law:
    head, *limits = line.split("|")
    name, formula = head.strip().split(maxsplit=1)
    variables = sorted(set(re.findall(r"[a-z]\w*", formula)) - set(FUNCTIONS))
    ranges = dict.fromkeys(variables, (1.0, 5.0))
    for names, low, high in map(str.split, limits):
        ranges.update(dict.fromkeys(names.split(","), (float(low), float(high))))
    return Law(name, formula, ranges)


LAWS = [law_of(line) for line in TEXT.strip().splitlines()]
