"""The selectors, straight from their definitions. `D[i, j]` is object i's dissimilarity to prototype j."""

from itertools import combinations

import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import cdist


def owner(D, i, kept):
    """Object i's nearest prototype. Ties go to the one kept first."""
    return kept[np.argmin(D[i, kept])]


def wrong(D, y, kept):
    return {i for i in range(len(y)) if y[owner(D, i, kept)] != y[i]}


def members(y):
    return [np.flatnonzero(y == label) for label in np.unique(y)]


def neighbours(D, i, among):
    return sorted((j for j in among if j != i), key=lambda j: (D[i, j], j))


def cnn(D, y, addition=lambda i, s, kept: i):
    kept, size = [0], 0
    while size < len(kept):
        size = len(kept)
        for i in range(len(y)):
            s = owner(D, i, kept)
            if i not in kept and y[s] != y[i]:
                kept.append(addition(i, s, kept))
    return kept


def tomek_first(D, y):
    return cnn(D, y, lambda i, s, kept: min(set(np.flatnonzero(y == y[i])) - set(kept), key=lambda z: (D[z, s], z)))


def tomek_second(D, y):
    def faces(i, j):
        others = np.setdiff1d(np.arange(len(y)), [i, j])
        return y[i] != y[j] and np.all(D[i, others] ** 2 + D[j, others] ** 2 >= D[i, j] ** 2 * (1 - 1e-9))

    facing = [i for i in range(len(y)) if any(faces(i, j) for j in range(len(y)))]
    border = np.array([i for i in range(len(y)) if i in facing or y[i] not in y[facing]])
    return list(border[cnn(D[np.ix_(border, border)], y[border])])


def fcnn(D, y):
    kept, added = [], [rows[D[np.ix_(rows, rows)].sum(axis=0).argmin()] for rows in members(y)]
    while added:
        kept += added
        enemies = sorted(wrong(D, y, kept) - set(kept))
        cells = {s: [i for i in enemies if owner(D, i, kept) == s] for s in kept}
        added = [min(cell, key=lambda i: D[i, s]) for s, cell in cells.items() if cell]
    return kept


def rnn(D, y):
    kept, size = cnn(D, y), 0
    owners = {owner(D, i, kept) for i in range(len(y))}
    kept = [s for position, s in enumerate(kept) if s in owners or y[s] not in y[kept[:position]]]
    while size != len(kept):
        size = len(kept)
        for s in list(kept):
            rest = [other for other in kept if other != s]
            if y[s] in y[rest] and wrong(D, y, rest) <= wrong(D, y, kept):
                kept = rest
    return kept


def is_selective(D, y, kept):
    return all(any(y[s] == y[i] and D[i, s] < D[i, y != y[i]].min() for s in kept) for i in range(len(y)))


def snn_size(D, y):
    sizes = range(1, len(y) + 1)
    return next(m for m in sizes if any(is_selective(D, y, kept) for kept in combinations(range(len(y)), m)))


def enn(D, y, k=3):
    votes = np.array([np.mean(y[neighbours(D, i, range(len(y)))[:k]] == y[i]) for i in range(len(y))])
    winning = np.array([np.bincount(y[neighbours(D, i, range(len(y)))[:k]]).max() for i in range(len(y))])
    kept = set(np.flatnonzero(np.rint(votes * min(k, len(y) - 1)) == winning))
    return sorted(kept | {rows[votes[rows].argmax()] for rows in members(y)})


def kcentres_step(D, centres):
    """One assignment and one move, within one class."""
    cell_of = [i if i in centres else owner(D, i, centres) for i in range(len(D))]
    moved = []
    for centre in centres:
        cell = np.flatnonzero(np.equal(cell_of, centre))
        radii = D[np.ix_(cell, cell)].max(axis=0)
        moved.append(cell[radii.argmin()] if radii.min() < D[cell, centre].max() else centre)
    return moved


def modes(D, rows, k):
    """One class's modes, densest first."""
    around = {i: [i, *neighbours(D, i, rows)][:k] for i in rows}
    rank = {i: (D[i, around[i][-1]] if len(around[i]) > 1 else 0, i) for i in rows}
    return sorted((i for i in rows if min(around[i], key=rank.get) == i), key=rank.get)


def modeseek(D, y, k=10, per_class=None):
    kept = []
    for rows in members(y):
        wanted = min(per_class or 1, len(rows))
        kept += next(found for size in range(k, 0, -1) if len(found := modes(D, rows, size)) >= wanted)[:per_class]
    return kept


def featsel(D, y, count):
    def merit(chosen):
        others = [[s for s in chosen if s != i] for i in range(len(y))]
        errors = sum(not rest or y[owner(D, i, rest)] != y[i] for i, rest in enumerate(others))
        return errors, round(D[:, chosen].min(axis=1).sum(), 9)

    kept = []
    while len(kept) < count:
        kept.append(min((j for j in range(len(y)) if j not in kept), key=lambda j: merit([*kept, j])))
    return kept


def greedy(D, y, count):
    def residual(chosen):
        A, targets = np.c_[np.ones(len(y)), D[:, chosen]], np.eye(y.max() + 1)[y]
        return np.sum((targets - A @ np.linalg.lstsq(A, targets, rcond=None)[0]) ** 2)

    kept = []
    while len(kept) < count:
        kept.append(min((j for j in range(len(y)) if j not in kept), key=lambda j: residual([*kept, j])))
    return kept


def linprog_columns(D, y, C=1.0):
    """The primal programme in w+, w-, b+, b- and the slacks, for each class against the rest."""
    n, m = D.shape
    used = np.zeros(m, bool)
    labels = np.unique(y)
    for label in labels[:1] if len(labels) == 2 else labels:
        signs = np.where(y == label, 1.0, -1.0)[:, None]
        margins = np.c_[signs * D, -signs * D, signs, -signs, np.eye(n)]
        x = linprog(np.r_[np.ones(2 * m), 0, 0, np.full(n, C)], A_ub=-margins, b_ub=-np.ones(n)).x
        used |= x[:m] + x[m : 2 * m] > 1e-9
    return list(np.flatnonzero(used))


def density_mismatch(D, kept):
    """Within one class, the mean log ratio of the nearest-neighbour radii under the subset and under the whole."""
    whole = np.where(D > 0, D, np.inf).min(axis=1)
    return np.mean(np.log(np.maximum(D[:, kept].min(axis=1), whole) / whole))


def pnn(X, y):
    """A merged prototype keeps the number of its parent in A. All ties go to the lowest number."""
    places, weights = dict(enumerate(X)), dict.fromkeys(range(len(X)), 1)

    def errors(places):
        return np.sum(y[list(places)][cdist(X, list(places.values())).argmin(axis=1)] != y)

    size = 0
    while size != len(places):
        size = len(places)
        A, B = list(places)[:1], list(places)[1:]
        while B:
            gaps = cdist([places[b] for b in B], [places[a] for a in A])
            row, column = np.unravel_index(gaps.argmin(), gaps.shape)
            a, b = A[column], B.pop(row)
            mean = places[a] + (places[b] - places[a]) * (weights[b] / (weights[a] + weights[b]))
            merged = {s: mean if s == a else place for s, place in places.items() if s != b}
            if y[a] == y[b] and errors(merged) <= errors(places):
                places = merged
                weights[a] += weights[b]
            else:
                A = sorted([*A, b])
    return np.array(list(places.values())), y[list(places)]


def lvq3(X, y, prototypes, labels, order, rate=0.05, epsilon=0.1, window=0.3):
    """`order` lists the rows of all epochs."""
    Z = np.array(prototypes, float)
    for step, i in enumerate(order):
        a = rate * (1 - step / len(order))
        d = np.linalg.norm(X[i] - Z, axis=1)
        two = np.argsort(d, kind="stable")[:2]
        right = labels[two] == y[i]
        if right.all():
            Z[two] += epsilon * a * (X[i] - Z[two])
        elif right.any() and d[two[0]] > d[two[1]] * (1 - window) / (1 + window):
            Z[two] += np.where(right, a, -a)[:, None] * (X[i] - Z[two])
    return Z
