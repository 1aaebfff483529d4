"""Heteroscedastic linear discriminant analysis, in an exact low-rank form.

After whitening, class i has the covariance G_i = r I + F_i' F_i, where the factor F_i has fewer rows than the class.
A pair's mixture is G = r I + U' U, with U the two weighted factors stacked. If U U' = Q diag(l) Q', then

    log G    = log(r) I + U' Q diag(log1p(l / r) / l) Q' U
    G^(-1/2) = I / sqrt(r) - U' Q diag(1 / (sqrt(r) s (sqrt(r) + s))) Q' U,   with s = sqrt(r + l)

so a pair costs one small eigenproblem. The log(r) terms cancel in the criterion, and are left out everywhere.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from .._base import Array
from .._base.parameters import check_positive
from ._base import Discriminant


class HeteroscedasticLDA(Discriminant):
    """Loog and Duin's heteroscedastic LDA, which also uses the differences between class covariances.

    The map holds the leading eigenvectors of the pairwise Chernoff criterion, in coordinates that whiten the pooled
    covariance. The result is that of the dense formula, but no pair of classes factors a matrix larger than their
    number of rows.

    For n rows, d columns and c classes of k rows, with e = min(n, d), it takes O(n d e + c² e min(k, e)²) time and
    O(n d) memory.

    Parameters
    ----------
    n_components : int, optional
        The most columns to return; c - 1 by default. Unlike in LDA, more than c - 1 can be useful.
    shrinkage : float in (0, 1], default 0.01
        The share of the pooled covariance that is replaced by its mean variance before whitening.
    pooling : float in (0, 1], default 0.5
        The share of each class covariance that is replaced by the identity after whitening. 1 gives regularised LDA.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, d)
        The map, most discriminating direction first.
    mean_ : ndarray of shape (d,)
        The training mean, which `transform` subtracts first.
    classes_ : ndarray of shape (c,)
        The labels.

    Examples
    --------
    Two classes with one mean, which differ only in the spread of the last column:

    >>> import numpy as np
    >>> from dbcfast.reduction import HeteroscedasticLDA
    >>> X, y = np.random.default_rng(0).normal(size=(400, 3)), np.arange(400) % 2
    >>> X[y == 1, 2] *= 3
    >>> int(abs(HeteroscedasticLDA().fit(X, y).components_).argmax())
    2
    """

    def __init__(self, n_components: int | None = None, *, shrinkage: float = 0.01, pooling: float = 0.5) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.pooling = pooling

    def _directions(self, priors: Array, means: Array, spreads: list[Array]) -> Array:
        for name in ("shrinkage", "pooling"):
            check_positive(getattr(self, name), name, 1)
        factors = [_thin_factor(spread) for spread in spreads]
        ends = np.cumsum([len(factor) for factor in factors])
        rows = np.vstack([*factors, means])
        n_features = rows.shape[1]
        basis = None
        if n_features > len(rows):  # The criterion is zero outside the span of the rows.
            basis, triangle = linalg.qr(rows.T, mode="economic", check_finite=False)
            rows = triangle.T

        weighted = rows[: ends[-1]] * np.repeat(np.sqrt(priors), np.diff(ends, prepend=0))[:, None]
        pooled = weighted.T @ weighted
        mean_variance = np.trace(pooled) / n_features or 1.0
        pooled *= 1 - self.shrinkage
        pooled[np.diag_indices_from(pooled)] += self.shrinkage * mean_variance
        root = linalg.cholesky(pooled, lower=True, check_finite=False)
        *factors, means = np.split(linalg.solve_triangular(root, rows.T, lower=True, check_finite=False).T, ends)

        own_share = np.sqrt((1 - self.pooling) * (1 - self.shrinkage))
        criterion = _chernoff_criterion(priors, means, [own_share * factor for factor in factors], self.pooling)
        size = len(criterion)
        count = min(self.n_components or len(priors) - 1, size)
        _, leading = linalg.eigh(criterion, subset_by_index=(size - count, size - 1), check_finite=False)
        directions = linalg.solve_triangular(root, leading[:, ::-1], lower=True, trans="T", check_finite=False)
        return (directions if basis is None else basis @ directions).T


def _thin_factor(spread: Array) -> Array:
    """The same covariance from at most min(rows - 1, columns) rows."""
    if len(spread) > spread.shape[1]:
        variances, axes = np.linalg.eigh(spread.T @ spread)
        return (axes * np.sqrt(variances.clip(0))).T
    # Centred rows sum to zero, so the reflection that takes their sum to row 0 empties that row.
    return spread[1:] - spread[0] / (np.sqrt(len(spread)) + 1)


class _Classes(NamedTuple):
    """Classes whose factors have one height, stacked so that LAPACK can take them in one call."""

    priors: Array
    means: Array
    factors: Array
    grams: Array
    logs: Array  # The criterion gains factor.T @ log for each class, which defers the d x d products to the end.

    def part(self, index: slice) -> _Classes:
        return _Classes(*(field[index] for field in self))


def _chernoff_criterion(priors: Array, means: Array, factors: list[Array], r: float) -> Array:
    heights = np.array([len(factor) for factor in factors])
    groups = []
    for height in np.unique(heights):
        members = np.flatnonzero(heights == height)
        stack = np.array([factors[i] for i in members])
        p, grams = priors[members], stack @ stack.swapaxes(1, 2)
        # Over all of class i's pairs, log G_i has the weight sum_j (p_i + p_j) p_i.
        weights = p * ((len(priors) - 2) * p + 1)
        logs = -weights[:, None, None] * _small_log(*np.linalg.eigh(grams), r) @ stack
        groups.append(_Classes(p, means[members], stack, grams, logs))

    size = means.shape[1]
    criterion = np.zeros((size, size))
    for position, group in enumerate(groups):
        for i in range(len(group.priors)):
            one = group.part(slice(i, i + 1))
            gaps = []
            for others in (group.part(slice(i + 1, None)), *groups[position + 1 :]):
                if one.factors.shape[1] + others.factors.shape[1] <= size:
                    gaps.append(_add_thin_pairs(one, others, r))
                else:
                    gaps.append(_add_full_pairs(one, others, r, criterion))
            stacked = np.vstack(gaps)
            criterion += stacked.T @ stacked
    all_factors = np.vstack([group.factors.reshape(-1, size) for group in groups])
    return criterion + all_factors.T @ np.vstack([group.logs.reshape(-1, size) for group in groups])


def _compose(values: Array, vectors: Array) -> Array:
    return (vectors * values[:, None, :]) @ vectors.swapaxes(1, 2)


def _small_log(values: Array, vectors: Array, r: float) -> Array:
    """Q diag(log1p(l / r) / l) Q', which has the limit 1 / r at l = 0."""
    ratios = np.maximum(values / r, 1e-30)
    return _compose(np.log1p(ratios) / ratios / r, vectors)


def _add_thin_pairs(one: _Classes, others: _Classes, r: float) -> Array:
    """Add each pair's log G to the classes' `logs`, by way of U U'. Return the weighted, whitened mean gaps."""
    own, theirs = one.factors[0], others.factors
    n_pairs, height, size = theirs.shape
    k = len(own)
    total = one.priors + others.priors
    shares = np.sqrt(np.repeat(np.c_[one.priors / total, others.priors / total], [k, height], axis=1))

    gram = np.zeros((n_pairs, k + height, k + height))  # eigh reads only the lower triangle.
    gram[:, :k, :k], gram[:, k:, :k], gram[:, k:, k:] = one.grams, theirs @ own.T, others.grams
    values, vectors = np.linalg.eigh(gram * shares[:, :, None] * shares[:, None, :])
    vectors *= shares[:, :, None]  # Now they apply to the unweighted factors.

    log = total[:, None, None] ** 2 * _small_log(values, vectors, r)
    one.logs[0] += log[:, :k, :k].sum(axis=0) @ own
    # The two off-diagonal blocks are transposes of each other.
    one.logs[0] += log[:, k:, :k].reshape(n_pairs * height, k).T @ theirs.reshape(-1, size)
    others.logs[:] += log[:, k:, :k] @ own + log[:, k:, k:] @ theirs

    gaps = (one.means - others.means)[:, None, :]
    roots = np.sqrt(r + values.clip(0))
    pull = np.concatenate([gaps @ own.T, gaps @ theirs.swapaxes(1, 2)], axis=2)
    pull = pull @ _compose(1 / (roots * (np.sqrt(r) + roots)), vectors)
    whitened = gaps - pull[:, :, :k] @ own - pull[:, :, k:] @ theirs
    return np.sqrt(one.priors * others.priors / r)[:, None] * whitened[:, 0]


def _add_full_pairs(one: _Classes, others: _Classes, r: float, criterion: Array) -> Array:
    """The same for classes with more rows than columns, by way of U' U, adding straight to the criterion."""
    own, prior = one.factors[0].T @ one.factors[0], one.priors[0]
    gaps = one.means - others.means
    for gap, other_prior, factor in zip(gaps, others.priors, others.factors, strict=True):
        total = prior + other_prior
        values, vectors = np.linalg.eigh((prior * own + other_prior * (factor.T @ factor)) / total)
        values = values.clip(0)
        criterion += (vectors * (total**2 * np.log1p(values / r))) @ vectors.T
        gap[:] = vectors @ (gap @ vectors * np.sqrt(prior * other_prior / (r + values)))
    return gaps
