"""Hart's condensing loop, over any source. Unless that can search, it measures no pair twice."""

cimport numpy as cnp

import numpy as np

from .sweep cimport Job, Neighbours, Source, Span, Workspace, at, listed, share_out, span_of, sweep

cnp.import_array()

cdef enum:
    # Rows meet new prototypes in batches, so that the tile has whole blocks to work on.
    BATCH = 96
    STRETCHES = 12


cdef class Condenser(Job):
    """Each row remembers its nearest prototype, and each batch how many prototypes it has met.

    A batch owns BATCH slots. Its rows that are not yet kept fill the first `n_left` of them, in order.
    """

    cdef Source source
    cdef Neighbours template
    cdef Span columns
    cdef const Py_ssize_t[::1] labels
    cdef Py_ssize_t[::1] positions, rows, nearest, n_left, n_met, kept_positions, kept_columns
    cdef double[::1] gaps, kept_gaps
    cdef Py_ssize_t n_kept, first_batch
    cdef object substitute

    cdef int catch_up(self, Workspace work, Neighbours update, Py_ssize_t batch) except -1 nogil:
        cdef Py_ssize_t met = self.n_met[batch]
        update.values, update.columns = &self.gaps[batch * BATCH], &self.nearest[batch * BATCH]
        update.first_column, self.n_met[batch] = met, self.n_kept
        return sweep(
            self.source, update, work, listed(&self.rows[0], batch * BATCH, self.n_left[batch]),
            listed(&self.kept_columns[0], met, self.n_kept - met),
        )

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        with gil:
            return self.catch_up_batches(work, self.template.like(), self.first_batch + start, self.first_batch + stop)

    cdef int catch_up_batches(self, Workspace work, Neighbours update, Py_ssize_t start, Py_ssize_t stop) except -1:
        cdef Py_ssize_t batch
        with nogil:
            for batch in range(start, stop):
                self.catch_up(work, update, batch)
        return 0

    cdef void keep(self, Py_ssize_t slot) noexcept nogil:
        cdef Py_ssize_t batch = slot // BATCH, i
        self.kept_positions[self.n_kept] = self.positions[slot]
        self.kept_columns[self.n_kept] = at(self.columns, self.positions[slot])
        self.kept_gaps[self.n_kept] = self.gaps[slot]
        self.n_kept += 1
        self.n_left[batch] -= 1
        for i in range(slot, batch * BATCH + self.n_left[batch]):
            self.positions[i], self.rows[i] = self.positions[i + 1], self.rows[i + 1]
            self.gaps[i], self.nearest[i] = self.gaps[i + 1], self.nearest[i + 1]

    cdef int visit(self, Workspace work, Neighbours update, Py_ssize_t batch) except -1 nogil:
        cdef Py_ssize_t slot = batch * BATCH
        self.catch_up(work, update, batch)
        while slot < batch * BATCH + self.n_left[batch]:
            if self.labels[self.kept_positions[self.nearest[slot]]] == self.labels[self.positions[slot]]:
                slot += 1
                continue
            if self.substitute is None:
                self.keep(slot)
            else:
                slot = self.keep_substitute(work, update, slot)
            self.catch_up(work, update, batch)
        return 0

    cdef Py_ssize_t keep_substitute(self, Workspace work, Neighbours update, Py_ssize_t slot) except -1 nogil:
        """Keep the row that `substitute` names for a wrong one. Return the slot where the sweep goes on."""
        cdef Py_ssize_t position, batch, other
        with gil:
            position = self.substitute(self.positions[slot], self.kept_positions[self.nearest[slot]])
        batch = position // BATCH
        other = batch * BATCH
        while self.positions[other] != position:
            other += 1
        self.catch_up(work, update, batch)
        self.keep(other)
        return slot if batch == slot // BATCH and other <= slot else slot + 1

    cdef int catch_up_together(
        self, Workspace work, Neighbours update, Py_ssize_t first, Py_ssize_t stop
    ) except -1 nogil:
        """By the source's search, for which a few pairs may meet again, or else on threads."""
        cdef Py_ssize_t batch, met = self.n_kept
        cdef double ns = 0
        for batch in range(first, stop):
            met = min(met, self.n_met[batch])
            ns += self.n_left[batch] * (self.n_kept - self.n_met[batch]) * self.source.cell_ns
        # A small job is better done in one go, when each batch is visited.
        if ns < 200e3:
            return 0
        update.values, update.columns = &self.gaps[first * BATCH], &self.nearest[first * BATCH]
        update.first_column = met
        if self.source.search(
            work, update, listed(&self.rows[0], first * BATCH, min(stop * BATCH, self.rows.shape[0]) - first * BATCH),
            listed(&self.kept_columns[0], met, self.n_kept - met), ns,
        ):
            for batch in range(first, stop):
                self.n_met[batch] = self.n_kept
            return 0
        self.first_batch = first
        return share_out(self, work, stop - first, 1, ns)

    cdef int sweep_rows(self, Workspace work, Neighbours update, Py_ssize_t first, Py_ssize_t stop) except -1 nogil:
        """Each stretch of batches is brought up to date at once, and then so is each of its own stretches.

        Only the prototypes that are kept within the shortest ones are left to meet the rows in turn.
        """
        cdef Py_ssize_t end, stretch = (stop - first + STRETCHES - 1) // STRETCHES
        while first < stop:
            end = min(stop, first + stretch)
            if stretch == 1:
                self.visit(work, update, first)
            else:
                self.catch_up_together(work, update, first, end)
                self.sweep_rows(work, update, first, end)
            first = end
        return 0


def condense(Source source, cnp.ndarray rows, cnp.ndarray columns, labels, Neighbours template, n_jobs, substitute):
    """The positions that Hart's rule keeps, in order, and how far each then was from its nearest prototype.

    `rows` and `columns` list the same objects. Unless it is None, `substitute(wrong, prototype)` names the object to
    keep in place of a wrong one, which must not be kept already.
    """
    cdef Py_ssize_t n = len(labels), before = 0
    cdef Condenser loop = Condenser()
    cdef Workspace work = Workspace(n_jobs)
    cdef Neighbours update = template.like()
    loop.source, loop.template, loop.columns, loop.labels = source, template, span_of(columns, n), labels
    loop.positions, loop.rows = np.arange(n), np.arange(n) if rows is None else rows.copy()
    loop.substitute = substitute
    loop.gaps, loop.nearest = np.full(n, np.inf), np.zeros(n, np.intp)
    loop.n_left = np.minimum(BATCH, np.arange(n, 0, -BATCH))
    loop.n_met = np.zeros(loop.n_left.shape[0], np.intp)
    loop.kept_positions, loop.kept_columns, loop.kept_gaps = np.empty(n, np.intp), np.empty(n, np.intp), np.empty(n)
    with nogil:
        loop.keep(0)
        while loop.n_kept > before:
            before = loop.n_kept
            loop.sweep_rows(work, update, 0, loop.n_left.shape[0])
    return np.array(loop.kept_positions[:loop.n_kept]), np.array(loop.kept_gaps[:loop.n_kept])
