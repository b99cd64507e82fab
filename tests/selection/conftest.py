import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def mixed(rng):
    """Features of every type with gaps, and a class that `size` and `colour` decide."""
    X = pd.DataFrame(
        {
            "noise": rng.normal(size=200),
            "size": rng.normal(size=200).round(2),
            "flag": rng.random(200) < 0.5,
            "colour": rng.choice(["red", "green", "blue"], 200),
            "grade": pd.Categorical(rng.choice(["b", "a"], 200), ["b", "unused", "a"]),
        }
    )
    y = np.where((X["size"] > 0) & (X["colour"] != "red"), "yes", "no")
    return X.assign(noise=X["noise"].mask(rng.random(200) < 0.2)), y
