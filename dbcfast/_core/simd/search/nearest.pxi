# The k nearest columns of each row. Vector passes rule out nearly every cell, and a heap takes the rest.

cpdef enum Route:
    CHEAPEST
    SCAN
    TREE
    SCREEN


cdef enum:
    PROBE_ROWS = 8
    SMALL_HEAP = 20


ctypedef pair[double, Py_ssize_t] Found


# What one row has found: a heap of k, or for k = 0 a list. Either way a column must come before the first entry.
cdef struct Finds:
    double* values
    Py_ssize_t* columns
    Py_ssize_t k
    Py_ssize_t first_column
    Py_ssize_t excluded
    vector[Found]* within
    # How many registers hold the heap, if it is in a `Ladder`.
    int n_registers


cdef inline bint comes_before(double value, Py_ssize_t column, double other, Py_ssize_t other_column) noexcept nogil:
    return (value < other) | ((value == other) & (column < other_column))


cdef inline void replace_farthest(
    double* values, Py_ssize_t* columns, Py_ssize_t size, double value, Py_ssize_t column
) noexcept nogil:
    """A small heap is kept in descending order, which costs fewer wrong guesses of branches."""
    cdef Py_ssize_t hole = 0
    if size > SMALL_HEAP:
        sift_down(values, columns, size, value, column)
        return
    while hole + 1 < size and comes_before(value, column, values[hole + 1], columns[hole + 1]):
        values[hole], columns[hole] = values[hole + 1], columns[hole + 1]
        hole += 1
    values[hole], columns[hole] = value, column


cdef inline void sift_down(
    double* values, Py_ssize_t* columns, Py_ssize_t size, double value, Py_ssize_t column
) noexcept nogil:
    cdef Py_ssize_t hole = 0, child = 1
    while child < size:
        if child + 1 < size:
            child += comes_before(values[child], columns[child], values[child + 1], columns[child + 1])
        if not comes_before(value, column, values[child], columns[child]):
            break
        values[hole], columns[hole] = values[child], columns[child]
        hole, child = child, 2 * child + 1
    values[hole], columns[hole] = value, column


cdef void sort_heap(double* values, Py_ssize_t* columns, Py_ssize_t size) noexcept nogil:
    cdef double value
    cdef Py_ssize_t last, column
    if size <= SMALL_HEAP:
        reverse(values, values + size)
        reverse(columns, columns + size)
        return
    for last in range(size - 1, 0, -1):
        value, column = values[last], columns[last]
        values[last], columns[last] = values[0], columns[0]
        sift_down(values, columns, last, value, column)


cdef inline real kth_of_minima(Lanes[real]* minima, int n_registers, Py_ssize_t k) noexcept nogil:
    """The k-th least of some registers' values, found by counting, which needs no branches."""
    cdef real values[64]
    cdef Lanes[real] below[4]
    cdef Lanes[real] x, one = Lanes[real].all(1), zero = Lanes[real].all(0)
    cdef Lanes[real] lowest = Lanes[real].all(-INFINITY), result = lowest
    cdef int i, v, width = LANE_BYTES // sizeof(real)
    if k == 1:
        result = minima[0]
        for v in range(1, n_registers):
            result = result.min(minima[v])
        return fold(LEAST, result)
    for v in range(n_registers):
        minima[v].store(values + v * width)
        below[v] = zero
    for i in range(n_registers * width):
        x = Lanes[real].all(values[i])
        for v in range(n_registers):
            below[v] = x.if_less(minima[v], below[v] + one, below[v])
    for v in range(n_registers):
        result = result.max(below[v].if_less(Lanes[real].all(<real>k), minima[v], lowest))
    return fold(GREATEST, result)


cdef inline real bound_on_kth(const real* cells, Py_ssize_t count, Py_ssize_t k) noexcept nogil:
    """A value no less than a row's k-th least: each lane's minimum is a different cell."""
    cdef Lanes[real] minima[4]
    cdef int v, width = lanes_of(cells)
    cdef Py_ssize_t j = 0
    for v in range(4):
        minima[v] = Lanes[real].all(INFINITY)
    while j + 4 * width <= count:
        for v in range(4):
            minima[v] = minima[v].min(Lanes[real].load(cells + j + v * width))
        j += 4 * width
    for v in range(4):
        if j + v * width < count:
            minima[v] = minima[v].min(load_some(cells + j + v * width, count - j - v * width, <real>INFINITY))
    # Fewer minima are ranked far sooner, and bound a small k nearly as well.
    if 3 * k > 2 * width and k > 1:
        return kth_of_minima(minima, 4, k)
    minima[0], minima[1] = minima[0].min(minima[2]), minima[1].min(minima[3])
    if 3 * k > width and k > 1:
        return kth_of_minima(minima, 2, k)
    minima[0] = minima[0].min(minima[1])
    return kth_of_minima(minima, 1, k)


cdef real bound_by_parts(const real* cells, Py_ssize_t count, Py_ssize_t k) noexcept nogil:
    """`bound_on_kth` for a larger k, to which each part of the cells gives its share."""
    cdef Py_ssize_t i, n_parts = (k + 2 * lanes_of(cells) - 1) // (2 * lanes_of(cells)), size = count // n_parts
    cdef real bound = 0
    for i in range(n_parts):
        bound = max(bound, bound_on_kth(cells + i * size, size, (k + n_parts - 1) // n_parts))
    return bound


cdef inline real root_if(bint squared, real cell) noexcept nogil:
    if real is float:
        return sqrtf(cell) if squared else cell
    else:
        return sqrt(cell) if squared else cell


cdef inline real widened(bint squared, real cell) noexcept nogil:
    """Squares a few roundings apart can have the same root, and then the lowest column must still win."""
    return cell * <real>(1 + (1e-6 if real is float else 2e-15)) if squared else cell


cdef inline real cell_limit(bint squared, real value) noexcept nogil:
    return widened(squared, value * value if squared else value)


cdef inline void admit_row(
    const real* cells, Py_ssize_t count, bint squared, Py_ssize_t first_column, Py_ssize_t k,
    double* values, Py_ssize_t* columns,
) noexcept nogil:
    cdef int v, width = lanes_of(cells)
    cdef real value, least = 0, limit = cell_limit(squared, <real>values[0])
    if k > 3 * width:
        if 2 * k < count and first_column < count:
            limit = min(limit, widened(squared, bound_by_parts(cells, count, k)))
    elif k == 1 or first_column < 2 * k * count or values[0] == INFINITY:
        least = bound_on_kth(cells, count, k)
        if k == 1 and least > limit:
            return
        limit = min(limit, widened(squared, least))
    cdef Py_ssize_t start = 0, j
    cdef Lanes[real] bound = Lanes[real].all(limit)
    cdef unsigned long long hits
    while start < count:
        hits = 0
        if start + 64 <= count:
            for v in range(64 // width):
                hits |= <unsigned long long>Lanes[real].load(cells + start + v * width).at_most(bound) << (v * width)
        else:
            for v in range((count - start + width - 1) // width):
                j = start + v * width
                hits |= <unsigned long long>load_some(cells + j, count - j, <real>NAN).at_most(bound) << (v * width)
        while hits:
            j = start + lowest_bit(hits)
            hits &= hits - 1
            value = root_if(squared, cells[j])
            if comes_before(value, first_column + j, values[0], columns[0]):
                replace_farthest(values, columns, k, value, first_column + j)
                bound = Lanes[real].all(min(limit, cell_limit(squared, <real>values[0])))
            elif value == values[0] and cells[j] <= limit:
                # Further ties would lose too.
                limit = nextafterf(cells[j], -INFINITY) if real is float else nextafter(cells[j], -INFINITY)
                bound = Lanes[real].all(limit)
            if k == 1 and cells[j] == least:
                return
        start += 64


cdef inline void admit_column(
    const real* cells, Block block, Py_ssize_t column, double* values, Py_ssize_t* columns
) noexcept nogil:
    """For k = 1 and a single column, as when a selector has just added a prototype."""
    cdef Py_ssize_t i
    cdef real value
    for i in range(block.n_rows):
        if cells[i * block.stride] <= cell_limit(block.squared, <real>values[i]):
            value = root_if(block.squared, cells[i * block.stride])
            if comes_before(value, column, values[i], columns[i]):
                values[i], columns[i] = value, column


cdef class Nearest(Neighbours):
    """Improve on `values` and `columns`, and sort each row once column `sort_after` has passed.

    Row i may not choose the column at position `excluded[i]`.
    """

    cdef object arrays
    cdef const Py_ssize_t* excluded
    cdef Py_ssize_t sort_after
    cdef Route route
    # For `Within`.
    cdef vector[Found]* lists

    def __init__(
        self, cnp.ndarray values not None, cnp.ndarray columns not None, Py_ssize_t k, Py_ssize_t first_column=0,
        Py_ssize_t sort_after=0, cnp.ndarray excluded=None, Route route=CHEAPEST,
    ):
        self.arrays = values, columns, excluded
        self.values, self.columns = <double*>cnp.PyArray_DATA(values), <Py_ssize_t*>span_of(columns, 0).indices
        self.k, self.first_column, self.sort_after, self.takes_squares = k, first_column, sort_after, True
        self.excluded, self.route, self.searches = span_of(excluded, 0).indices, route, True
        self.wants_wide = k > SMALL_HEAP

    cdef Nearest scratch(self, Py_ssize_t n_rows):
        """A copy for the probed rows, which starts from their bounds. They may find themselves, and so get one more."""
        cdef Py_ssize_t i, k = self.k + (self.excluded != NULL or self.values == NULL)
        cdef cnp.npy_intp size = PROBE_ROWS * k
        cdef Nearest trial = Nearest(
            cnp.PyArray_EMPTY(1, &size, cnp.NPY_DOUBLE, 0), cnp.PyArray_EMPTY(1, &size, cnp.NPY_INTP, 0), k
        )
        for i in range(size):
            trial.columns[i] = PY_SSIZE_T_MAX
            trial.values[i] = self.values[probed_row(i // k % n_rows, n_rows) * self.k] if self.values else INFINITY
        return trial

    cdef int take(self, bint single, Block block) except -1 nogil:
        if single:
            admit_block(self, <float*>block.cells, block)
        else:
            admit_block(self, <double*>block.cells, block)
        return 0


cdef inline Finds finds_of(Nearest nearest, Py_ssize_t row) noexcept nogil:
    cdef Finds finds
    finds.values, finds.columns = nearest.values + row * nearest.k, nearest.columns + row * nearest.k
    finds.k, finds.first_column = nearest.k, nearest.first_column
    finds.excluded = nearest.excluded[row] if nearest.excluded else -1
    finds.within = &nearest.lists[row] if nearest.lists else NULL
    finds.n_registers = 0
    return finds


cdef inline bint admit(Finds* finds, double value, Py_ssize_t position) except -1 nogil:
    """Whether the row's bound may have changed."""
    cdef Py_ssize_t column = finds.first_column + position
    if position == finds.excluded or not comes_before(value, column, finds.values[0], finds.columns[0]):
        return False
    if finds.k:
        replace_farthest(finds.values, finds.columns, finds.k, value, column)
    else:
        finds.within.push_back(Found(value, column))
    return finds.k > 0


cdef class MutualNearest(Nearest):
    """`Nearest` among the objects of a symmetric source, where each cell serves both its row and its column.

    The rows swept are the first of the columns. A sweep updates the heaps of all of those, so it must not be threaded.
    """

    cdef vector[double] flipped_cells

    def __init__(self, cnp.ndarray values not None, cnp.ndarray columns not None, cnp.ndarray positions not None):
        Nearest.__init__(self, values, columns, cnp.PyArray_DIM(values, 1), excluded=positions)
        self.upper_only, self.searches = True, False

    cdef int take(self, bint single, Block block) except -1 nogil:
        Nearest.take(self, single, block)
        if block.column == block.row:
            return 0
        cdef Block flipped = block
        flipped.row, flipped.column = block.column, block.row
        flipped.n_rows, flipped.n_columns, flipped.stride = block.n_columns, block.n_rows, block.n_rows
        self.flipped_cells.resize(max(self.flipped_cells.size(), <size_t>(block.n_rows * block.n_columns)))
        flipped.cells = self.flipped_cells.data()
        transpose_block(single, block, flipped.cells, flipped.stride)
        return Nearest.take(self, single, flipped)


cdef class Within(Nearest):
    """List each row's columns that are at most `radius` away."""

    cdef vector[vector[Found]] found
    cdef double radius
    cdef Py_ssize_t no_column

    def __init__(self, Py_ssize_t n_rows, double radius, cnp.ndarray excluded=None, Route route=CHEAPEST):
        self.found.resize(n_rows)
        self.lists, self.radius, self.no_column = self.found.data(), radius, PY_SSIZE_T_MAX
        self.values, self.columns, self.route, self.searches = &self.radius, &self.no_column, route, True
        self.arrays, self.excluded, self.takes_squares = excluded, span_of(excluded, 0).indices, True

    cdef Nearest scratch(self, Py_ssize_t n_rows):
        return Within(PROBE_ROWS, self.radius)

    cdef int take(self, bint single, Block block) except -1 nogil:
        if single:
            return list_block(self, <const float*>block.cells, block)
        return list_block(self, <const double*>block.cells, block)

    def flattened(self, bint by_value):
        """How many each row has, and all their values and columns, in the order of the one or the other."""
        cdef cnp.npy_intp i, j, start = 0, n_rows = self.found.size(), total = 0
        cdef vector[pair[Py_ssize_t, double]] turned
        cdef vector[Found]* own
        for i in range(n_rows):
            total += self.found[i].size()
        arrays = (
            cnp.PyArray_EMPTY(1, &n_rows, cnp.NPY_INTP, 0), cnp.PyArray_EMPTY(1, &total, cnp.NPY_DOUBLE, 0),
            cnp.PyArray_EMPTY(1, &total, cnp.NPY_INTP, 0),
        )
        cdef Py_ssize_t[::1] counts = arrays[0], columns = arrays[2]
        cdef double[::1] values = arrays[1]
        for i in range(n_rows):
            own, counts[i] = &self.found[i], self.found[i].size()
            if by_value:
                sort(own.begin(), own.end())
            turned.resize(own.size())
            for j in range(counts[i]):
                turned[j] = pair[Py_ssize_t, double](own[0][j].second, own[0][j].first)
            if not (by_value or is_sorted(turned.begin(), turned.end())):
                sort(turned.begin(), turned.end())
            for j in range(counts[i]):
                columns[start + j], values[start + j] = turned[j].first, turned[j].second
            start += counts[i]
        return arrays


cdef int list_block(Within within, const real* cells, Block block) except -1 nogil:
    cdef Lanes[real] bound = Lanes[real].all(widened(True, cell_limit(block.squared, <real>within.radius)))
    cdef Py_ssize_t i, j, start
    cdef unsigned hits
    cdef Finds finds
    for i in range(block.n_rows):
        finds, start = finds_of(within, block.row + i), 0
        while start < block.n_columns:
            hits = load_some(cells + start, block.n_columns - start, <real>NAN).at_most(bound)
            while hits:
                j, hits = start + lowest_bit(hits), hits & (hits - 1)
                admit(&finds, root_if(block.squared, cells[j]), block.column + j)
            start += lanes_of(cells)
        cells += block.stride
    return 0


cdef void admit_block(Nearest nearest, real* cells, Block block) noexcept nogil:
    cdef Py_ssize_t i, k = nearest.k, first_column = nearest.first_column + block.column
    cdef double* values = nearest.values + block.row * k
    cdef Py_ssize_t* columns = nearest.columns + block.row * k
    if nearest.excluded:
        for i in range(block.n_rows):
            if 0 <= nearest.excluded[block.row + i] - block.column < block.n_columns:
                # NaN loses every comparison.
                cells[i * block.stride + nearest.excluded[block.row + i] - block.column] = NAN
    if k == 1 and block.n_columns == 1:
        admit_column(<const real*>cells, block, first_column, values, columns)
        return
    for i in range(block.n_rows):
        if k == 1:
            admit_row(cells, block.n_columns, block.squared, first_column, 1, values, columns)
        else:
            admit_row(cells, block.n_columns, block.squared, first_column, k, values, columns)
            if block.column + block.n_columns == nearest.sort_after:
                sort_heap(values, columns, k)
        cells, values, columns = cells + block.stride, values + k, columns + k
