"""Strings: which of three ancestors does a heavily mutated DNA fragment descend from?"""

import numpy as np

from dbcfast import DissimilarityClassifier

rng = np.random.default_rng(0)
ANCESTORS = {
    "first": "gattacagattacaccgtagctag",
    "second": "ccgtagctaggattacagcatgca",
    "third": "tagctagccgtacatgcagattac",
}


def mutate(fragment):
    """Each letter may be dropped, replaced, or followed by a stray one."""
    options = [[letter, "", rng.choice([*"acgt"]), letter + rng.choice([*"acgt"])] for letter in fragment]
    return "".join(rng.choice(option, p=[0.55, 0.15, 0.15, 0.15]) for option in options)


labels = list(ANCESTORS) * 100
fragments = [mutate(ANCESTORS[label]) for label in labels]

model = DissimilarityClassifier().fit(fragments[:150], labels[:150])
print(f"Accuracy {model.score(fragments[150:], labels[150:]):.1%}")
print(dict(zip(model.metric_.names_, model.metric_.weights_.round(2).tolist(), strict=True)))
print(model.explain(fragments[-1:], k=3))
