# What can become of a block: a place in a matrix, a row's sum or maximum, or a linear classifier's scores.

cdef class Fill(Reduction):
    """Write the whole matrix. With `mirror`, measure its upper half and copy that to the lower."""

    cdef object out

    def __init__(self, cnp.ndarray out not None, bint mirror):
        is_single(out)
        self.out, self.upper_only = out, mirror
        self.matrix, self.matrix_stride = <char*>cnp.PyArray_DATA(out), cnp.PyArray_DIM(out, 1)

    cdef int take(self, bint single, Block block) except -1 nogil:
        if self.upper_only and block.column > block.row:
            transpose_block(
                single, block, self.matrix + (block.column * block.stride + block.row) * (4 if single else 8),
                block.stride,
            )
        return 0


cdef class Condensed(Reduction):
    """Write the cells above the diagonal of a square float64 matrix, row after row."""

    cdef cnp.ndarray out
    cdef double* cells
    cdef Py_ssize_t size

    def __init__(self, cnp.ndarray out not None, Py_ssize_t size):
        if is_single(out) or cnp.PyArray_SIZE(out) != size * (size - 1) // 2:
            raise ValueError("out must hold a float64 for each pair.")
        self.out, self.cells, self.size, self.upper_only = out, <double*>cnp.PyArray_DATA(out), size, True

    cdef int take(self, bint single, Block block) except -1 nogil:
        cdef Py_ssize_t i, first, stop = block.column + block.n_columns
        for i in range(block.row, min(block.row + block.n_rows, stop - 1)):
            first = max(block.column, i + 1)
            memcpy(
                self.cells + i * (2 * self.size - i - 3) // 2 + first - 1,
                <double*>block.cells + (i - block.row) * block.stride + first - block.column,
                (stop - first) * sizeof(double),
            )
        return 0


cdef inline void fold_rows(Fold how, const real* cells, Block block, double* totals) noexcept nogil:
    cdef Lanes[real] total
    cdef Py_ssize_t i, j
    for i in range(block.n_rows):
        total, j = Lanes[real].all(0), 0
        while j < block.n_columns:
            total = combine(how, total, load_some(cells + i * block.stride + j, block.n_columns - j, <real>0))
            j += lanes_of(cells)
        totals[i] = totals[i] + fold(SUM, total) if how == SUM else max(totals[i], fold(GREATEST, total))


cdef class RowTotals(Reduction):
    """Add each row's sum to `totals`, or raise `totals` to its maximum."""

    cdef double[::1] totals
    cdef Fold how

    def __init__(self, double[::1] totals, bint maximum):
        self.totals, self.how = totals, GREATEST if maximum else SUM

    cdef int take(self, bint single, Block block) except -1 nogil:
        if single:
            fold_rows(self.how, <const float*>block.cells, block, &self.totals[block.row])
        else:
            fold_rows(self.how, <const double*>block.cells, block, &self.totals[block.row])
        return 0


cdef inline void add_scores(
    const real* cells, Block block, Py_ssize_t i, const real* weights, Py_ssize_t n_prototypes, int n_now,
    double* scores, Py_ssize_t n_scores,
) noexcept nogil:
    """Four rows of the block times `n_now` rows of weights. The lanes run along the prototypes."""
    cdef Lanes[real] totals[TILE_SIZE]
    cdef Lanes[real] weight[4]
    cdef Lanes[real] x
    cdef const real* rows[4]
    cdef Py_ssize_t j = 0
    cdef int r, s
    for r in range(4):
        rows[r] = cells + min(i + r, block.n_rows - 1) * block.stride
        for s in range(n_now):
            totals[r * n_now + s] = Lanes[real].all(0)
    while j < block.n_columns:
        for s in range(n_now):
            weight[s] = load_some(weights + s * n_prototypes + j, block.n_columns - j, <real>0)
        for r in range(4):
            x = load_some(rows[r] + j, block.n_columns - j, <real>0)
            for s in range(n_now):
                totals[r * n_now + s] = x.times_plus(weight[s], totals[r * n_now + s])
        j += lanes_of(cells)
    for r in range(4):
        if i + r < block.n_rows:
            for s in range(n_now):
                scores[(i + r) * n_scores + s] += fold(SUM, totals[r * n_now + s])


cdef void score_block(
    const real* cells, Block block, const real* weights, Py_ssize_t n_prototypes, double* scores, Py_ssize_t n_scores
) noexcept nogil:
    cdef Py_ssize_t i = 0, s
    cdef int n_together = LANE_REGISTERS // 8
    weights += block.column
    scores += block.row * n_scores
    while i < block.n_rows:
        s = 0
        while s + n_together <= n_scores:
            add_scores(cells, block, i, weights + s * n_prototypes, n_prototypes, n_together, scores + s, n_scores)
            s += n_together
        while s < n_scores:
            add_scores(cells, block, i, weights + s * n_prototypes, n_prototypes, 1, scores + s, n_scores)
            s += 1
        i += 4


cdef class Scores(Reduction):
    """scores += dissimilarities @ weights.T, without ever holding the dissimilarities."""

    cdef object arrays
    cdef const void* weights
    cdef double* scores
    cdef Py_ssize_t n_scores, n_prototypes

    def __init__(self, cnp.ndarray weights not None, cnp.ndarray scores not None):
        self.arrays = weights, scores
        self.weights, self.scores = cnp.PyArray_DATA(weights), <double*>cnp.PyArray_DATA(scores)
        self.n_scores, self.n_prototypes = cnp.PyArray_DIM(weights, 0), cnp.PyArray_DIM(weights, 1)

    cdef int take(self, bint single, Block block) except -1 nogil:
        if single:
            score_block(
                <const float*>block.cells, block, <const float*>self.weights, self.n_prototypes, self.scores,
                self.n_scores,
            )
        else:
            score_block(
                <const double*>block.cells, block, <const double*>self.weights, self.n_prototypes, self.scores,
                self.n_scores,
            )
        return 0
