# City block and Euclidean distances between sparse rows, in float64.
#
# A cell is the two rows' own totals less twice what they share, and an index of the prototypes by feature finds what
# they share. Where that subtraction would cancel, the two rows are walked side by side instead.

cdef enum:
    # A cell may be this many times smaller than its rows' totals, and still be trusted.
    MOST_CANCELLATION = 128
    # A feature that one prototype in so many has is kept as a whole line, for the lanes.
    COMMON_FEATURE = 8
    # With a row's line so many times longer than the columns that are wanted, each of those is looked up alone.
    LONGEST_DETOUR = 200


cdef inline double shared_part(bint squares, double x, double z) noexcept nogil:
    return x * z if squares else fabs(min(max(z, min(x, 0.0)), max(x, 0.0)))


# Where a feature's prototypes and values are in `members`. A count of -1 means a whole line in `lines`.
cdef struct Slot:
    Py_ssize_t start
    Py_ssize_t count


@cython.final
cdef class SparseRows:
    """A CSR matrix with sorted and distinct indices, and each row's total of squares or of magnitudes."""

    cdef const double[::1] values
    cdef const Py_ssize_t[::1] features, starts
    cdef readonly Py_ssize_t n_rows, n_features
    cdef bint squares
    cdef vector[double] totals
    # The index. If nearly all features are unused, a feature's slot is its place in `used`, and otherwise itself.
    cdef vector[Py_ssize_t] used
    cdef vector[Slot] slots
    cdef vector[pair[Py_ssize_t, double]] members
    cdef vector[double] lines

    def __init__(self, matrix, bint squares):
        cdef Py_ssize_t i, k
        cdef double total
        self.values = cnp.PyArray_FROM_OTF(matrix.data, cnp.NPY_DOUBLE, AS_PLAIN)
        self.features = cnp.PyArray_FROM_OTF(matrix.indices, cnp.NPY_INTP, AS_PLAIN)
        self.starts = cnp.PyArray_FROM_OTF(matrix.indptr, cnp.NPY_INTP, AS_PLAIN)
        (self.n_rows, self.n_features), self.squares = matrix.shape, squares
        self.totals.resize(self.n_rows)
        for i in range(self.n_rows):
            total = 0
            for k in range(self.starts[i], self.starts[i + 1]):
                if not 0 <= self.features[k] < self.n_features:
                    raise ValueError(f"Row {i} of the sparse matrix has an index beyond its width.")
                total += shared_part(squares, self.values[k], self.values[k])
            self.totals[i] = total

    cdef inline Slot* slot_of(self, Py_ssize_t feature) noexcept:
        """The last slot is empty."""
        if self.used.empty():
            return &self.slots[feature]
        cdef Py_ssize_t place = lower_bound(self.used.begin(), self.used.end(), feature) - self.used.begin()
        return &self.slots[place] if self.used[place] == feature else &self.slots.back()

    cdef int build_index(self) except -1:
        cdef Py_ssize_t i, k, n_stored = self.starts[self.n_rows], n_members = 0, n_cells = 0
        cdef Slot* slot
        if self.n_features > 64 * n_stored:
            for k in range(n_stored):
                self.used.push_back(self.features[k])
            self.used.push_back(self.n_features)
            sort(self.used.begin(), self.used.end())
            self.used.erase(unique(self.used.begin(), self.used.end()), self.used.end())
        self.slots.resize(self.n_features if self.used.empty() else self.used.size())
        for k in range(n_stored):
            self.slot_of(self.features[k]).count += 1
        for k in range(<Py_ssize_t>self.slots.size()):
            slot = &self.slots[k]
            if slot.count * COMMON_FEATURE >= max(self.n_rows, 16):
                slot[0], n_cells = Slot(n_cells, -1), n_cells + self.n_rows
            else:
                slot[0], n_members = Slot(n_members, 0), n_members + slot.count
        self.lines.resize(n_cells)
        self.members.resize(n_members)
        for i in range(self.n_rows):
            for k in range(self.starts[i], self.starts[i + 1]):
                slot = self.slot_of(self.features[k])
                if slot.count < 0:
                    self.lines[slot.start + i] = self.values[k]
                else:
                    self.members[slot.start + slot.count] = pair[Py_ssize_t, double](i, self.values[k])
                    slot.count += 1
        return 0


def unit_values(matrix):
    """The stored values of a CSR matrix with its rows scaled to length 1, and which rows have no length."""
    cdef const double[::1] values = cnp.PyArray_FROM_OTF(matrix.data, cnp.NPY_DOUBLE, AS_PLAIN)
    cdef const Py_ssize_t[::1] starts = cnp.PyArray_FROM_OTF(matrix.indptr, cnp.NPY_INTP, AS_PLAIN)
    cdef cnp.npy_intp i, n_rows = starts.shape[0] - 1, size = starts[n_rows] + 1
    cdef cnp.ndarray scaled = cnp.PyArray_EMPTY(1, &size, cnp.NPY_DOUBLE, 0)
    cdef cnp.ndarray is_blank = cnp.PyArray_EMPTY(1, &n_rows, cnp.NPY_BOOL, 0)
    cdef double* out = <double*>cnp.PyArray_DATA(scaled)
    for i in range(n_rows):
        # As for dense rows, the flag lands after the values. The next row overwrites it.
        out[starts[i + 1]] = 1
        if starts[i + 1] > starts[i]:
            normalise_rows(&values[starts[i]], 1, starts[i + 1] - starts[i], False, 1.0, out + starts[i])
        (<uint8_t*>cnp.PyArray_DATA(is_blank))[i] = out[starts[i + 1]] != 0
    return scaled[:size - 1], is_blank


cdef enum Walk:
    SHARED
    WIDEST
    TOTAL


cdef inline double walk_together(
    Walk wanted, SparseRows rows, Py_ssize_t i, SparseRows columns, Py_ssize_t j, double unit
) noexcept nogil:
    """What two rows share, or the largest of their differences in `unit`s, or the total of those."""
    cdef Py_ssize_t a = rows.starts[i], b = columns.starts[j], here, there
    cdef double x, z, result = 0
    while a < rows.starts[i + 1] or b < columns.starts[j + 1]:
        here = rows.features[a] if a < rows.starts[i + 1] else rows.n_features
        there = columns.features[b] if b < columns.starts[j + 1] else rows.n_features
        x, z = rows.values[a] if here <= there else 0, columns.values[b] if there <= here else 0
        a, b = a + (here <= there), b + (there <= here)
        if wanted != SHARED:
            x = z = (x - z) / unit
        result = max(result, fabs(x)) if wanted == WIDEST else result + shared_part(rows.squares, x, z)
    return result


cdef inline void add_shared(
    bint squares, SparseRows index, Slot slot, double x, Py_ssize_t first, Py_ssize_t stop, double* line
) noexcept nogil:
    """Add to line[j - first] what prototype j shares with a value in one slot."""
    cdef Py_ssize_t k
    cdef const double* values
    if slot.count < 0:
        values = index.lines.data() + slot.start + first
        for k in range(stop - first):
            line[k] += shared_part(squares, x, values[k])
        return
    cdef pair[Py_ssize_t, double]* member = index.members.data() + slot.start
    cdef pair[Py_ssize_t, double]* end = member + slot.count
    if first:
        member = lower_bound(member, end, pair[Py_ssize_t, double](first, -INFINITY))
    while member < end and member.first < stop:
        line[member.first - first] += shared_part(squares, x, member.second)
        member += 1


cdef class SparseNorms(Source):
    """The total of the squares or of the magnitudes of the differences, then its root or its quotient by `divisor`."""

    cdef SparseRows rows, columns
    cdef vector[Slot] slots
    cdef bint rooted
    cdef double divisor

    def __init__(self, SparseRows rows not None, SparseRows columns not None, bint rooted, double divisor, bint single):
        cdef Py_ssize_t k
        if rows.n_features != columns.n_features or rows.squares != columns.squares:
            raise ValueError("Both sides must have the same number of features, and the same norm.")
        if columns.slots.empty():
            columns.build_index()
        self.rows, self.columns = rows, columns
        self.slots.resize(rows.starts[rows.n_rows])
        for k in range(rows.starts[rows.n_rows]):
            self.slots[k] = columns.slot_of(rows.features[k])[0]
        self.rooted, self.divisor, self.single = rooted, divisor, single
        self.n_rows, self.n_columns = rows.n_rows, columns.n_rows
        self.cell_ns = 1 + 0.03 * self.slots.size() / max(1, rows.n_rows)

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        cdef Py_ssize_t i, j, k, row, first = columns.start, stop = columns.start + columns.count, m = columns.count
        if columns.indices:
            first, stop = self.n_columns, 0
            for j in range(m):
                first, stop = min(first, at(columns, j)), max(stop, at(columns, j) + 1)
        cdef bint by_index = stop - first <= LONGEST_DETOUR * m
        cdef double* totals = <double*>work.reserve(LINE_BUFFER, (2 * m + (stop - first) * by_index) * sizeof(double))
        cdef double* shared = totals + m
        cdef double* line = shared + m if columns.indices else shared
        for j in range(m):
            totals[j] = self.columns.totals[at(columns, j)]
        for i in range(rows.count):
            row = at(rows, i)
            if by_index:
                memset(line, 0, (stop - first) * sizeof(double))
                for k in range(self.rows.starts[row], self.rows.starts[row + 1]):
                    if k + 8 < <Py_ssize_t>self.slots.size():
                        prefetch(self.columns.members.data() + self.slots[k + 8].start * (self.slots[k + 8].count > 0))
                    if self.rows.squares:
                        add_shared(True, self.columns, self.slots[k], self.rows.values[k], first, stop, line)
                    else:
                        add_shared(False, self.columns, self.slots[k], self.rows.values[k], first, stop, line)
            for j in range(m if columns.indices else 0):
                k = at(columns, j)
                shared[j] = line[k - first] if by_index else walk_together(SHARED, self.rows, row, self.columns, k, 1)
            self.finish_row(work, row, columns, totals, shared, shared if self.single else <double*>out + i * stride)
            for j in range(m if self.single else 0):
                (<float*>out)[i * stride + j] = shared[j]
        return 0

    cdef int finish_row(
        self, Workspace work, Py_ssize_t row, Span columns, const double* totals, const double* shared, double* out
    ) except -1 nogil:
        cdef Lanes[double] both, total, own = Lanes[double].all(self.rows.totals[row])
        cdef Lanes[double] share = Lanes[double].all(1.0 / MOST_CANCELLATION), tiny = Lanes[double].all(1e-280)
        cdef Lanes[double] factor = Lanes[double].all(1 / self.divisor), largest = Lanes[double].all(DBL_MAX)
        cdef Py_ssize_t j, start = 0, m = columns.count
        cdef unsigned doubtful
        cdef double unit
        while start < m:
            both = own + load_some(totals + start, m - start, 0.0)
            total = load_some(shared + start, m - start, 0.0).times_plus(Lanes[double].all(-2), both)
            doubtful = ~(both.times_plus(share, tiny).at_most(total) & total.at_most(largest))
            doubtful &= (1u << min(m - start, lanes_of(out))) - 1
            store_some(total.sqrt() if self.rooted else total * factor, out + start, m - start)
            while doubtful:
                j, doubtful = start + lowest_bit(doubtful), doubtful & (doubtful - 1)
                unit = walk_together(WIDEST, self.rows, row, self.columns, at(columns, j), 1) if self.rooted else 1
                out[j] = unit
                if 0 < unit < INFINITY:
                    out[j] = walk_together(TOTAL, self.rows, row, self.columns, at(columns, j), unit)
                    out[j] = unit * sqrt(out[j]) if self.rooted else out[j] / self.divisor
                work.spend(10.0 * (self.rows.starts[row + 1] - self.rows.starts[row]))
            start += lanes_of(out)
        return 0
