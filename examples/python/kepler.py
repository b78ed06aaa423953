"""Finds Kepler's third law in the planets' orbits."""

import pandas as pd

import brood

# Semi-major axes in astronomical units, and periods in years.
planets = pd.DataFrame(
    {
        "a": [0.3871, 0.7233, 1.0, 1.5237, 5.2026, 9.5549, 19.2184, 30.1104],
        "period": [0.2408, 0.6152, 1.0, 1.8809, 11.862, 29.457, 84.021, 164.77],
    }
)

model = brood.SymbolicRegressor(max_size=7, generations=30, random_state=0)
model.fit(planets[["a"]], planets["period"])
print(model.front_.to_pandas())
print(f"period = {model.sympy()}")
print(f"Ceres: {model.predict(pd.DataFrame({'a': [2.77]}))[0]:.1f} years")
