# Chang's merging loop, with no table of distances.
#
# A trial merge must know whether each row is still classified rightly, but not by which prototype. So a right row
# keeps a witness: any prototype of its class that beats all enemies. With a lower bound on the distance to those
# enemies, it searches the prototypes only when its witness moves beyond that bound or an enemy comes within the
# witness. A wrong row (a duplicate with another label) keeps its true nearest prototype. All distances are squared.

cdef struct Evidence:
    Py_ssize_t row
    Py_ssize_t witness
    double radius
    double clearance


@cython.final
cdef class Merger:
    """Prototypes have the number of the row that they began as. A merged one keeps that of its parent in A."""

    cdef Workspace work
    cdef const double[:, ::1] X
    cdef double[:, ::1] Z
    cdef bint single
    # rows: values are radii and tags are witnesses. live: tags are labels.
    # B: values are gaps to A and tags are partners there. A tag of -1 marks a gap that is only a lower bound.
    cdef Points rows, live, A, B
    cdef vector[double] labels, clearances, weights, mean
    cdef vector[Evidence] touched

    cdef int search(self, Evidence* found) except -1 nogil:
        cdef Lanes[double] label = Lanes[double].all(self.labels[found.row]), far = Lanes[double].all(INFINITY)
        cdef Lanes[double] enemies = far
        cdef const double* squares = self.live.squares.data()
        cdef Py_ssize_t start = 0, place
        self.live.measure(self.work, &self.X[found.row, 0])
        place = self.live.least(squares)
        while start < self.live.count:
            enemies = enemies.min(
                Lanes[double].load(&self.live.tags[start]).if_equal(label, far, Lanes[double].load(squares + start))
            )
            start += POINT_LANES
        found.witness, found.radius, found.clearance = self.live.numbers[place], squares[place], fold(LEAST, enemies)
        return 0

    cdef inline void record(self, Evidence found) noexcept nogil:
        self.rows.tags[found.row], self.rows.values[found.row] = found.witness, found.radius
        self.clearances[found.row] = found.clearance

    cdef Py_ssize_t list_touched(self, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
        """List the rows whose witness is a or b, or is beaten by the mean. Return how many are wrong now."""
        cdef Lanes[double] witnesses, reach, zero = Lanes[double].all(0)
        cdef Py_ssize_t start = 0, n_wrong = 0, row
        cdef unsigned hits
        self.touched.clear()
        while start < self.rows.count:
            witnesses = Lanes[double].load(&self.rows.tags[start])
            reach = witnesses.if_equal(Lanes[double].all(a), zero, Lanes[double].load(&self.rows.squares[start]))
            reach = witnesses.if_equal(Lanes[double].all(b), zero, reach)
            hits = reach.at_most(Lanes[double].load(&self.rows.values[start]))
            while hits and start + lowest_bit(hits) < self.rows.count:
                row = start + lowest_bit(hits)
                hits &= hits - 1
                if self.rows.squares[row] == self.rows.values[row] and b != self.rows.tags[row] <= a:
                    continue  # The witness keeps a tie. Without this, a heap of duplicates would take cubic time.
                self.touched.push_back(Evidence(row, a, self.rows.squares[row], self.clearances[row]))
                n_wrong += self.labels[<Py_ssize_t>self.rows.tags[row]] != self.labels[row]
            start += POINT_LANES
        return n_wrong

    cdef bint adds_errors(self, Py_ssize_t a, Py_ssize_t b) except -1 nogil:
        self.rows.measure(self.work, self.mean.data())
        cdef Py_ssize_t allowed = self.list_touched(a, b)
        cdef Evidence* found
        cdef size_t position
        for position in range(self.touched.size()):
            found = &self.touched[position]
            if self.labels[found.row] != self.labels[a] or found.radius >= found.clearance:
                self.search(found)
                allowed -= self.labels[found.witness] != self.labels[found.row]
                if allowed < 0:
                    return True
        return False

    cdef bint try_merge(self, Py_ssize_t a, Py_ssize_t b) except -1 nogil:
        cdef double share = self.weights[b] / (self.weights[a] + self.weights[b])
        cdef Lanes[double] old, label = Lanes[double].all(self.labels[a])
        cdef Py_ssize_t f, start = 0
        cdef size_t position
        for f in range(self.rows.d):
            self.mean[f] = self.Z[a, f] + (self.Z[b, f] - self.Z[a, f]) * share
            if self.single:  # The prototype that is tested must be the one that is returned.
                self.mean[f] = <float>self.mean[f]
        self.live.move(a, self.mean.data())
        self.live.remove(b)
        if self.adds_errors(a, b):
            self.live.move(a, &self.Z[a, 0])
            self.live.add(b, &self.Z[b, 0], self.labels[b])
            return False
        while start < self.rows.count:
            old = Lanes[double].load(&self.clearances[start])
            Lanes[double].load(&self.labels[start]).if_equal(
                label, old, old.min(Lanes[double].load(&self.rows.squares[start]))
            ).store(&self.clearances[start])
            start += POINT_LANES
        for position in range(self.touched.size()):
            self.record(self.touched[position])
        for f in range(self.rows.d):
            self.Z[a, f] = self.mean[f]
        self.A.move(a, self.mean.data())
        self.weights[a] += self.weights[b]
        return True

    cdef int offer_partner(self, Py_ssize_t a) except -1 nogil:
        """Tell B that a has joined A, or has moved."""
        cdef Lanes[double] squares, gaps, partners, unless_nearer, offered = Lanes[double].all(a)
        cdef Py_ssize_t start = 0
        self.B.measure(self.work, &self.Z[a, 0])
        while start < self.B.count:
            squares, gaps = Lanes[double].load(&self.B.squares[start]), Lanes[double].load(&self.B.values[start])
            partners = Lanes[double].load(&self.B.tags[start])
            unless_nearer = squares.if_equal(
                gaps, partners.min(offered), partners.if_equal(offered, Lanes[double].all(-1), partners)
            )
            squares.if_less(gaps, offered, unless_nearer).store(&self.B.tags[start])
            gaps.min(squares).store(&self.B.values[start])
            start += POINT_LANES
        return 0

    cdef Py_ssize_t closest_in_B(self) except -1 nogil:
        cdef Py_ssize_t place = self.B.least(self.B.values.data()), partner
        while self.B.tags[place] < 0:
            self.A.measure(self.work, &self.Z[self.B.numbers[place], 0])
            partner = self.A.least(self.A.squares.data())
            self.B.values[place], self.B.tags[place] = self.A.squares[partner], self.A.numbers[partner]
            place = self.B.least(self.B.values.data())
        return place

    cdef int run_pass(self) except -1 nogil:
        # Prototype 0 always starts in A, so it is never merged away.
        cdef Py_ssize_t a = 0, b, place
        while self.A.count:
            self.A.remove(self.A.numbers[self.A.count - 1])
        self.A.add(0, &self.Z[0, 0], 0)
        for place in range(self.live.count):
            b = self.live.numbers[place]
            if b != 0:
                self.B.add(b, &self.Z[b, 0], -1)
        while self.B.count:
            self.offer_partner(a)
            place = self.closest_in_B()
            a, b = <Py_ssize_t>self.B.tags[place], self.B.numbers[place]
            self.B.remove(b)
            if self.labels[a] != self.labels[b] or not self.try_merge(a, b):
                self.A.add(b, &self.Z[b, 0], 0)
                a = b
        return 0


def merge_prototypes(const double[:, ::1] X, const Py_ssize_t[::1] labels, double[:, ::1] Z, bint single):
    """Run PNN on `Z`, which starts as a copy of `X`. Return its rows that are prototypes, and the errors left."""
    cdef Py_ssize_t n = X.shape[0], d = X.shape[1], i, before = 0, n_wrong = 0
    cdef Merger loop = Merger()
    cdef Evidence found
    loop.work, loop.X, loop.Z, loop.single = Workspace(), X, Z, single
    loop.rows, loop.live, loop.A, loop.B = Points(n, d), Points(n, d), Points(n, d), Points(n, d)
    loop.labels.resize(round_up(n, POINT_PANEL))
    loop.clearances.resize(loop.labels.size())
    loop.weights.resize(n, 1)
    loop.mean.resize(d)
    loop.touched.reserve(n)
    with nogil:
        for i in range(n):
            loop.labels[i] = labels[i]
            loop.rows.add(i, &X[i, 0], i)
            loop.live.add(i, &X[i, 0], labels[i])
        for i in range(n):
            found.row = i
            loop.search(&found)
            loop.record(found)
        while loop.live.count != before:
            before = loop.live.count
            loop.run_pass()
        for i in range(n):
            n_wrong += labels[<Py_ssize_t>loop.rows.tags[i]] != labels[i]
    return sorted([loop.live.numbers[i] for i in range(loop.live.count)]), n_wrong
