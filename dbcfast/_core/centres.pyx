"""K-centres over any source: a farthest-first start, then minimax moves until none helps."""

cimport numpy as cnp
from libc.math cimport INFINITY
from libcpp.algorithm cimport nth_element
from libcpp.utility cimport pair
from libcpp.vector cimport vector

import numpy as np

from .sweep cimport (Block, Job, Neighbours, Reduction, Source, Span, Workspace, at, listed, share_out, span_of,
                     sweep, sweep_threaded)

cnp.import_array()


cdef class Line(Reduction):
    """Raises `values` to the cells of a single row or a single column."""

    cdef double* values

    cdef int take(self, bint single, Block block) except -1 nogil:
        cdef Py_ssize_t i, step = block.stride if block.n_columns == 1 else 1
        cdef double* values = self.values + block.row + block.column
        for i in range(block.n_rows * block.n_columns):
            values[i] = max(values[i], (<float*>block.cells)[i * step] if single else (<double*>block.cells)[i * step])
        return 0


cdef class Clustering(Job):
    """Objects are positions in `rows` and `columns`. `cell[i]` numbers i's centre, which is `gap[i]` away."""

    cdef Source source
    cdef Neighbours update
    cdef Span rows, columns
    cdef Py_ssize_t n
    cdef vector[Py_ssize_t] centres, cell, members, cell_starts, unsettled
    cdef vector[double] gap
    cdef vector[char] is_centre, moved

    cdef int meet(
        self, Workspace work, const vector[Py_ssize_t]& objects, const vector[Py_ssize_t]& cells
    ) except -1 nogil:
        """Move each object to the nearest of the given cells, if that is nearer than its own."""
        cdef vector[Py_ssize_t] rows, columns, best = vector[Py_ssize_t](objects.size())
        cdef vector[double] gaps = vector[double](objects.size(), INFINITY)
        cdef size_t i
        cdef Py_ssize_t position, cell
        rows.resize(objects.size())
        columns.resize(cells.size())
        for i in range(objects.size()):
            rows[i] = at(self.rows, objects[i])
        for i in range(cells.size()):
            columns[i] = at(self.columns, self.centres[cells[i]])
        self.update.values, self.update.columns = gaps.data(), best.data()
        sweep_threaded(
            self.source, self.update, work,
            listed(rows.data(), 0, rows.size()), listed(columns.data(), 0, columns.size()),
        )
        for i in range(objects.size()):
            position, cell = objects[i], cells[best[i]]
            if gaps[i] < self.gap[position] or gaps[i] == self.gap[position] and cell < self.cell[position]:
                self.gap[position], self.cell[position] = gaps[i], cell
        return 0

    cdef void place(self, Py_ssize_t cell, Py_ssize_t position) noexcept nogil:
        self.centres[cell], self.is_centre[position] = position, True
        self.cell[position], self.gap[position] = cell, 0

    cdef int add_farthest(self, Workspace work, Py_ssize_t n_centres, vector[Py_ssize_t]& added) except -1 nogil:
        """Add the farthest object, again and again, for as long as it is sure to be among the few farthest now.

        Only those few meet each new centre at once. The rest meet them all together, in whole blocks.
        """
        cdef vector[pair[double, Py_ssize_t]] ranking
        cdef vector[Py_ssize_t] few, newest = vector[Py_ssize_t](1)
        cdef pair[double, Py_ssize_t] first_outside = pair[double, Py_ssize_t](INFINITY, 0), rank, best
        cdef Py_ssize_t i, chosen = 0, n_few, n_wanted = n_centres - self.centres.size()
        ranking.reserve(self.n)
        for i in range(self.n):
            if not self.is_centre[i]:
                ranking.push_back(pair[double, Py_ssize_t](-self.gap[i], i))
        n_few = min(<Py_ssize_t>ranking.size(), 32 + min(self.n // 16, 512), 16 * n_wanted)
        if n_few < <Py_ssize_t>ranking.size():
            nth_element(ranking.begin(), ranking.begin() + n_few, ranking.end())
            first_outside = ranking[n_few]
        for i in range(n_few):
            few.push_back(ranking[i].second)
        while few.size() and <Py_ssize_t>self.centres.size() < n_centres:
            best = first_outside
            for i in range(<Py_ssize_t>few.size()):
                rank = pair[double, Py_ssize_t](-self.gap[few[i]], few[i])
                if rank < best:
                    best, chosen = rank, i
            if best == first_outside:
                break
            newest[0] = self.centres.size()
            added.push_back(newest[0])
            self.centres.push_back(0)
            self.place(newest[0], best.second)
            few[chosen] = few.back()
            few.pop_back()
            self.meet(work, few, newest)
        return 0

    cdef int start(self, Workspace work, const Py_ssize_t[::1] seeds, Py_ssize_t n_centres) except -1 nogil:
        cdef vector[Py_ssize_t] added, others
        cdef Py_ssize_t i
        self.centres.resize(seeds.shape[0])
        for i in range(seeds.shape[0]):
            self.place(i, seeds[i])
            added.push_back(i)
        while added.size():
            others.clear()
            for i in range(self.n):
                if not self.is_centre[i]:
                    others.push_back(i)
            self.meet(work, others, added)
            added.clear()
            if <Py_ssize_t>self.centres.size() < n_centres:
                self.add_farthest(work, n_centres, added)
        return 0

    cdef int recentre(self, Workspace work, Line line, Py_ssize_t cell) except -1 nogil:
        """Move a centre to the member with the least radius, if that is strictly less than its own.

        A member far from one candidate tends to be far from many, so its row rules most of them out unmeasured.
        """
        cdef const Py_ssize_t* members = &self.members[self.cell_starts[cell]]
        cdef Py_ssize_t size = self.cell_starts[cell + 1] - self.cell_starts[cell], i, n_open, trial, farthest = 0
        cdef vector[Py_ssize_t] rows, columns, candidates
        cdef vector[double] floors, reach
        cdef Py_ssize_t best = -1
        rows.reserve(size)
        columns.reserve(size)
        candidates.reserve(size)
        for i in range(size):
            rows.push_back(at(self.rows, members[i]))
            if self.gap[members[i]] > self.gap[members[farthest]]:
                farthest = i
            if members[i] != self.centres[cell]:
                candidates.push_back(i)
                columns.push_back(at(self.columns, members[i]))
        cdef double radius = self.gap[members[farthest]]
        floors.assign(candidates.size(), 0)
        while candidates.size():
            line.values = floors.data()
            sweep(self.source, line, work, listed(rows.data(), farthest, 1), listed(columns.data(), 0, columns.size()))
            n_open = trial = 0
            for i in range(<Py_ssize_t>candidates.size()):
                if candidates[i] == farthest:
                    # An object counts as at 0 from itself, whatever a given matrix holds.
                    floors[i] = 0
                if floors[i] < radius or floors[i] == radius and candidates[i] < best:
                    candidates[n_open], columns[n_open], floors[n_open] = candidates[i], columns[i], floors[i]
                    if floors[n_open] < floors[trial]:
                        trial = n_open
                    n_open += 1
            if n_open == 0:
                break
            reach.assign(size, 0)
            line.values = reach.data()
            sweep(self.source, line, work, listed(rows.data(), 0, size), listed(columns.data(), trial, 1))
            reach[candidates[trial]] = 0
            for i in range(size):
                if reach[i] > reach[farthest]:
                    farthest = i
            if reach[farthest] < radius or reach[farthest] == radius and candidates[trial] < best:
                radius, best = reach[farthest], candidates[trial]
            n_open -= 1
            candidates[trial], columns[trial], floors[trial] = candidates[n_open], columns[n_open], floors[n_open]
            candidates.resize(n_open)
            columns.resize(n_open)
        if best >= 0:
            self.is_centre[self.centres[cell]], self.moved[cell] = False, True
            self.place(cell, members[best])
        return 0

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        with gil:
            return self.recentre_cells(work, Line(), start, stop)

    cdef int recentre_cells(self, Workspace work, Line line, Py_ssize_t start, Py_ssize_t stop) except -1:
        cdef Py_ssize_t i
        with nogil:
            for i in range(start, stop):
                self.recentre(work, line, self.unsettled[i])
        return 0

    cdef void group_members(self) noexcept nogil:
        cdef Py_ssize_t i
        self.cell_starts.assign(self.centres.size() + 2, 0)
        for i in range(self.n):
            self.cell_starts[self.cell[i] + 2] += 1
        for i in range(2, <Py_ssize_t>self.cell_starts.size()):
            self.cell_starts[i] += self.cell_starts[i - 1]
        for i in range(self.n):
            self.members[self.cell_starts[self.cell[i] + 1]] = i
            self.cell_starts[self.cell[i] + 1] += 1

    cdef int settle(self, Workspace work) except -1 nogil:
        """Each round revisits only the cells whose members changed, and measures only against centres that moved."""
        cdef vector[Py_ssize_t] every_cell, moved_cells, orphans, others, previous
        cdef vector[char] changed
        cdef Py_ssize_t i, n_centres = self.centres.size()
        for i in range(n_centres):
            every_cell.push_back(i)
        self.unsettled = every_cell
        # Ties in a given matrix can make the moves go round in a circle.
        for _ in range(1000):
            self.group_members()
            self.moved.assign(n_centres, False)
            share_out(
                self, work, self.unsettled.size(), 1,
                <double>self.unsettled.size() * self.n / n_centres * (30 + 20 * self.source.cell_ns),
            )
            moved_cells.clear()
            orphans.clear()
            others.clear()
            for i in range(n_centres):
                if self.moved[i]:
                    moved_cells.push_back(i)
            if moved_cells.empty():
                break
            previous = self.cell
            for i in range(self.n):
                if self.is_centre[i]:
                    continue
                if self.moved[self.cell[i]]:
                    self.gap[i] = INFINITY
                    orphans.push_back(i)
                else:
                    others.push_back(i)
            self.meet(work, orphans, every_cell)
            self.meet(work, others, moved_cells)
            changed.assign(n_centres, False)
            for i in range(self.n):
                if self.cell[i] != previous[i]:
                    changed[self.cell[i]] = changed[previous[i]] = True
            self.unsettled.clear()
            for i in range(n_centres):
                if changed[i]:
                    self.unsettled.push_back(i)
        return 0


def k_centres(
    Source source, cnp.ndarray rows, cnp.ndarray columns, const Py_ssize_t[::1] seeds, Py_ssize_t n_centres,
    Neighbours template, n_jobs,
):
    """Complete the seeds farthest-first and settle them. Return the centres' positions and the largest radius."""
    cdef Clustering state = Clustering()
    cdef Workspace work = Workspace(n_jobs)
    state.source, state.update = source, template.like()
    state.rows, state.columns = span_of(rows, source.n_rows), span_of(columns, source.n_columns)
    state.n = state.rows.count
    state.cell.assign(state.n, 0)
    state.members.assign(state.n, 0)
    state.gap.assign(state.n, INFINITY)
    state.is_centre.assign(state.n, False)
    with nogil:
        state.start(work, seeds, n_centres)
        state.settle(work)
    return np.array(<Py_ssize_t[:n_centres]>state.centres.data()), np.max(<double[:state.n]>state.gap.data())
