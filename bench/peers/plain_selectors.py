"""The selectors as one would write them in NumPy on the full matrix."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import NearestNeighbors


def classes(y):
    return [np.flatnonzero(y == label) for label in np.unique(y)]


def fcnn(X, y):
    D = euclidean_distances(X)
    kept = added = np.array([rows[D[np.ix_(rows, rows)].sum(axis=0).argmin()] for rows in classes(y)])
    gaps, owners = np.full(len(y), np.inf), np.zeros(len(y), int)
    while len(added):
        least, nearest = D[added].min(axis=0), added[D[added].argmin(axis=0)]
        owners, gaps = np.where(least < gaps, nearest, owners), np.minimum(least, gaps)
        wrong = np.flatnonzero(y[owners] != y)
        wrong = wrong[gaps[wrong].argsort()]
        added = np.setdiff1d(wrong[np.unique(owners[wrong], return_index=True)[1]], kept)
        kept = np.r_[kept, added]
    return kept


def condense(D, y, tomek=False):
    kept, is_free = [0], np.arange(len(y)) > 0
    gaps, owners, x = D[0].copy(), np.zeros(len(y), int), 0
    while len(wrong := np.flatnonzero((y[owners] != y) & is_free)):
        new = x = wrong[np.searchsorted(wrong, x, side="right") % len(wrong)]
        if tomek:
            new = np.where(is_free & (y == y[x]), D[owners[x]], np.inf).argmin()
        kept.append(new)
        is_free[new] = False
        owners[D[new] < gaps] = new
        np.minimum(gaps, D[new], out=gaps)
    return np.array(kept), owners


def tomek_first(X, y):
    return condense(euclidean_distances(X), y, tomek=True)[0]


def rnn(X, y):
    D = euclidean_distances(X)
    kept, owners = condense(D, y)
    size = 0
    while size != len(kept):
        size = len(kept)
        for s in kept:
            cell, rest = np.flatnonzero(owners == s), kept[kept != s]
            heirs = rest[D[np.ix_(cell, rest)].argmin(axis=1)]
            if np.all(y[heirs] == y[cell]):
                kept, owners[cell] = rest, heirs
    return kept


def greedy_snn(X, y):
    D = euclidean_distances(X)
    covers = np.where(y[:, None] != y, D, np.inf).min(axis=1, keepdims=True) > D
    gains, is_open, kept = covers.sum(axis=0), np.ones(len(y), bool), []
    while gains.any():
        kept.append(gains.argmax())
        rows = is_open & covers[:, kept[-1]]
        gains -= covers[rows].sum(axis=0)
        is_open &= ~rows
    return kept


def modeseek(X, y, k=10):
    kept = []
    for rows in classes(y):
        radii, around = NearestNeighbors(n_neighbors=k).fit(X[rows]).kneighbors(X[rows])
        kept.append(rows[radii[around, -1].argmin(axis=1) == 0])
    return np.concatenate(kept)


def featsel(X, y, count):
    D = euclidean_distances(X)
    others, is_enemy = D + np.diag(np.full(len(y), np.inf)), y[:, None] != y
    gaps, is_wrong, kept = np.full(len(y), np.inf), np.ones(len(y), bool), []
    for _ in range(count):
        errors = np.where(others < gaps, is_enemy, is_wrong).sum(axis=1)
        errors[kept] = len(y) + 1
        tied = np.flatnonzero(errors == errors.min())
        best = tied[np.minimum(D[tied], D[kept].min(axis=0, initial=np.inf)).sum(axis=1).argmin()]
        is_wrong, gaps = np.where(others[best] < gaps, is_enemy[best], is_wrong), np.minimum(gaps, others[best])
        kept.append(best)
    return kept


def fukunaga_mantock(X, y, share):
    result = []
    for rows in classes(y):
        D = euclidean_distances(X[rows])
        costs = np.log(np.maximum(D, np.where(D > 0, D, np.inf).min(axis=0)))
        kept, improved, stale = np.arange(round(share * len(rows))), True, True
        while improved:
            improved = False
            for candidate, column in enumerate(costs):
                if stale:
                    (first, second), owners = np.partition(costs[kept], 1, axis=0)[:2], costs[kept].argmin(axis=0)
                if_added = np.minimum(column, first)
                losses = np.bincount(owners, np.minimum(column, second) - if_added, len(kept))
                if stale := losses.min() + (if_added - first).sum() < -1e-7:
                    kept[losses.argmin()], improved = candidate, True
        result.append(rows[kept])
    return np.concatenate(result)


def bootstrap(X, y, share, k=3):
    rng, mixes = np.random.default_rng(0), []
    for rows in classes(y):
        drawn = rng.choice(X[rows], round(share * len(rows)), replace=False)
        around = NearestNeighbors(n_neighbors=k + 1).fit(X[rows]).kneighbors(drawn, return_distance=False)
        weights = rng.random(around.shape)
        mixes.append(np.einsum("ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), X[rows[around]]))
    return np.concatenate(mixes)


def k_centres(X, y, fraction):
    """KCentres from a farthest-first start, on each class's full matrix."""
    kept = []
    for members in classes(y):
        D = cdist(X[members], X[members])
        centres, gaps = [0], D[0]
        while len(centres) < round(fraction * len(members)):
            centres.append(gaps.argmax())
            gaps = np.minimum(gaps, D[centres[-1]])
        moved = True
        while moved:
            moved, cells = False, D[centres].argmin(axis=0)
            for cell, centre in enumerate(centres):
                inside = np.flatnonzero(cells == cell)
                radii = D[np.ix_(inside, inside)].max(axis=0)
                if radii.min() < D[centre, inside].max():
                    centres[cell], moved = inside[radii.argmin()], True
        kept.extend(members[centres])
    return kept
