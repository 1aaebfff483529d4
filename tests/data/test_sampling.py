import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from dbcfast._data.centring import centre_classes
from dbcfast._data.sampling import apportion, draw

class_sizes = st.lists(st.integers(1, 40), min_size=1, max_size=6).map(np.array)


@given(class_sizes, st.integers(1, 300))
def test_shares_add_up_and_fit_their_classes(sizes, total):
    counts = apportion(total, sizes)
    assert counts.sum() == np.clip(total, len(sizes), sizes.sum())
    assert ((counts >= 1) & (counts <= sizes)).all()


@given(class_sizes, st.integers(1, 40))
def test_a_draw_takes_distinct_rows_of_each_class(sizes, count):
    labels = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    rows = draw(labels, np.full(len(sizes), count))
    assert (np.diff(rows) > 0).all()
    assert_array_equal(np.bincount(labels[rows]), sizes.clip(max=count))


@given(class_sizes, st.sampled_from(["f4", "f8", "i2"]), st.booleans())
def test_centring_follows_its_definition_and_leaves_constants_at_zero(sizes, dtype, weighted):
    rng, labels = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    X = np.column_stack([9 * rng.normal(size=(len(labels), 10)), 1000.1 * labels]).astype(dtype)
    weights = rng.random(len(X)) if weighted else np.ones(len(X))
    means, deviations = centre_classes(X, labels, len(sizes) + 1, weights if weighted else None)
    expected = np.array([np.average(X[labels == k], 0, weights[labels == k]) for k in range(len(sizes))])
    assert_allclose(means[:-1], expected, atol=1e-9)
    assert_allclose(deviations, (X - expected[labels]) * np.sqrt(weights)[:, None], atol=1e-9)
    assert not deviations[:, -1].any()
