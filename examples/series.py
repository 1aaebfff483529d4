"""Series of unequal length: a noisy plateau, rise or fall that starts anywhere. Which pieces of them tell?"""

import numpy as np

from dbcfast import DissimilarityClassifier

rng = np.random.default_rng(0)
RAMPS = {"plateau": (4, 4), "rise": (0, 4), "fall": (4, 0)}


def make_series(shape):
    event = np.linspace(*RAMPS[shape], rng.integers(15, 40))
    series = np.pad(event, rng.integers(5, 30, size=2))
    return series + rng.normal(size=len(series))


labels = list(RAMPS) * 100
series = [make_series(label) for label in labels]

model = DissimilarityClassifier("series").fit(series[:150], labels[:150])
print(f"Accuracy {model.score(series[150:], labels[150:]):.1%}")
print(model.explain(series[-1:], k=3))
