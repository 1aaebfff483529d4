"""Each selecting method against its definition, on symmetric, asymmetric and heavily tied matrices."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import selectors as reference
from scipy.spatial.distance import cdist

from dbcfast import prototypes
from dbcfast.prototypes import (
    CNN,
    ENN,
    FCNN,
    RNN,
    SNN,
    Chain,
    EdiCon,
    FeatSel,
    FukunagaMantock,
    Greedy,
    KCentres,
    KCentresLP,
    LinProg,
    ModeSeek,
    Recursive,
    TomekCNN,
)

pytestmark = pytest.mark.filterwarnings("ignore:No consistent subset")


@st.composite
def matrices(draw, least=3, most=40, kinds=("plane", "asymmetric", "grid")):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    n, kind = draw(st.integers(least, most)), draw(st.sampled_from(kinds))
    y = rng.permutation(n) % draw(st.integers(2, 3))
    X = rng.normal(size=(n, 2)) + y[:, None]
    if kind == "grid":  # Ties, duplicates and conflicting labels.
        return cdist((2 * X).round(), (2 * X).round(), "cityblock"), y
    return cdist(X, X) * (rng.uniform(1, 2, (n, n)) if kind == "asymmetric" else 1), y


def kept(selector, D, y):
    return selector.set_params(metric="precomputed").fit(D, y).prototype_indices_.tolist()


@pytest.mark.parametrize(
    ("selector", "definition"),
    [
        (CNN(), reference.cnn),
        (FCNN(), reference.fcnn),
        (RNN(), reference.rnn),
        (TomekCNN(), reference.tomek_first),
        (TomekCNN(method=2), reference.tomek_second),
        (ENN(), reference.enn),
        (ENN(4), lambda D, y: reference.enn(D, y, 4)),
        (ModeSeek(), reference.modeseek),
        (ModeSeek(n_neighbors=3), lambda D, y: reference.modeseek(D, y, 3)),
        (ModeSeek(per_class=3), lambda D, y: reference.modeseek(D, y, per_class=3)),
        (FeatSel(8), lambda D, y: reference.featsel(D, y, min(8, len(y)))),
    ],
    ids=lambda value: repr(value) if hasattr(value, "fit") else "",
)
@given(matrices())
def test_same_indices_as_the_definition(selector, definition, problem):
    assert kept(selector, *problem) == definition(*problem)


@settings(max_examples=8)
@given(matrices(least=100, most=400))
def test_harts_loop_over_several_batches(problem):
    assert kept(CNN(), *problem) == reference.cnn(*problem)
    assert kept(TomekCNN(), *problem) == reference.tomek_first(*problem)


@given(matrices())
def test_edicon_and_chain_edit_then_condense(problem):
    D, y = problem
    edited = np.array(reference.enn(D, y))
    expected = edited[reference.cnn(D[np.ix_(edited, edited)], y[edited])].tolist()
    assert kept(EdiCon(), D, y) == kept(Chain([ENN(), CNN()]), D, y) == expected


@given(matrices(most=11, kinds=("plane", "asymmetric")))
def test_exact_snn_is_a_smallest_selective_subset(problem):
    chosen = kept(SNN(solver="exact"), *problem)
    assert reference.is_selective(*problem, chosen)
    assert len(chosen) == reference.snn_size(*problem)


@given(matrices(kinds=("plane", "asymmetric")))
def test_greedy_snn_is_selective_with_nothing_spare(problem):
    chosen = kept(SNN(solver="greedy"), *problem)
    assert reference.is_selective(*problem, chosen)
    assert not any(reference.is_selective(*problem, set(chosen) - {s}) for s in chosen)


@given(matrices(), st.sampled_from(["farthest", "random"]))
def test_kcentres_ends_where_no_centre_can_move(problem, init):
    D, y = problem
    chosen = np.array(kept(KCentres(per_class=3, init=init, random_state=0), D, y))
    for rows in reference.members(y):
        centres = np.searchsorted(rows, chosen[np.isin(chosen, rows)]).tolist()
        assert len(set(centres)) == min(3, len(rows))
        assert reference.kcentres_step(D[np.ix_(rows, rows)], centres) == centres


@pytest.mark.parametrize("init", ["farthest", "random"])
def test_kcentres_with_more_centres_than_distinct_objects(init):
    fitted = KCentres(3, init=init, n_init=5, random_state=0).fit([[0], [0], [0], [1], [1]])
    assert len(set(fitted.prototype_indices_)) == 3
    assert set(fitted.prototypes_.ravel()) == {0, 1}


@given(matrices(), st.integers(1, 4))
def test_no_swap_improves_fukunaga_mantock(problem, count):
    D, y = problem
    chosen = kept(FukunagaMantock(count, random_state=0), D, 0 * y)
    swaps = [[*chosen[:i], j, *chosen[i + 1 :]] for i in range(len(chosen)) for j in range(len(y))]
    assert reference.density_mismatch(D, chosen) <= min(reference.density_mismatch(D, swap) for swap in swaps) + 1e-9


@settings(max_examples=15)
@given(matrices(kinds=("asymmetric",)), st.sampled_from([2, 10]))
def test_linear_programmes_match_the_primal(problem, C):
    D, y = problem
    assert kept(LinProg(C=C), D, y) == reference.linprog_columns(D, y, C)
    centres = np.sort(kept(KCentres(per_class=5, random_state=0), D, y))
    expected = centres[reference.linprog_columns(D[:, centres], y, C)].tolist()
    assert kept(KCentresLP(per_class=5, C=C, random_state=0), D, y) == expected


def test_linprog_says_when_no_column_has_a_weight():
    with pytest.warns(UserWarning, match="Raise C"):
        assert len(LinProg(C=1e-6).fit([[0], [1], [5], [6]], [0, 0, 1, 1]).prototypes_) == 1


@pytest.mark.parametrize(
    ("selector", "alternative"), [(LinProg(), "KCentresLP"), (KCentresLP(), "Greedy"), (SNN(solver="exact"), "greedy")]
)
def test_costly_methods_refuse_before_measuring(selector, alternative):
    with pytest.raises(ValueError, match=f"too costly.*{alternative}"):
        selector.set_params(metric=lambda a, b: 1 / 0).fit(np.zeros((20_000, 1)), np.arange(20_000) % 2)


def test_greedy_adds_the_best_least_squares_column(rng):
    y = np.arange(40) % 3
    X = rng.normal(size=(40, 4)) + np.eye(3, 4)[y]
    D = cdist(X, X)
    assert kept(Greedy(6), D, y) == reference.greedy(D, y, 6)


def test_recursive_is_its_base_on_a_small_set_and_keeps_a_budget(rng):
    y = np.arange(600) // 200
    X = rng.normal(size=(600, 2)) + 3 * y[:, None]
    D = cdist(X, X)
    assert kept(Recursive(CNN()), D, y) == reference.cnn(D, y)
    assert len(reference.wrong(D, y, kept(Recursive(CNN(), max_size=100), D, y))) < 30
    assert np.bincount(y[kept(Recursive(KCentres(0.05), max_size=100), D, y)]).tolist() == [10, 10, 10]


def test_given_rows_under_recursive_are_those_of_each_part(rng):
    selector = prototypes.Recursive(prototypes.Given([0, 1, 2]), max_size=30)
    assert selector.fit(rng.normal(size=(100, 2)), np.arange(100) % 2).prototype_indices_.tolist() == [0, 1, 2]
