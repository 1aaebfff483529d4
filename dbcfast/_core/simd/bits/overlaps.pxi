# Coefficients of two sets, from their sizes and the size of their symmetric difference.

cpdef enum Coefficient:
    JACCARD
    DICE
    ROGERS_TANIMOTO
    RUSSELL_RAO
    SOKAL_SNEATH
    YULE
    # The share of everything that is in both.
    COMMON


cdef inline Lanes[double] unless_rounding(Lanes[double] count, double whole) noexcept nogil:
    """Weighted counts that should cancel may miss 0."""
    return count.if_less(Lanes[double].all(1e-14 * whole), Lanes[double].all(0), count)


cdef inline Lanes[double] coefficient_of(
    Coefficient which, Lanes[double] differ, Lanes[double] a, Lanes[double] b, double whole, double undefined
) noexcept nogil:
    """`both`, `neither` and the two others are twice the counts."""
    cdef Lanes[double] zero = Lanes[double].all(0), twice = differ + differ, n = Lanes[double].all(whole)
    cdef Lanes[double] both = a + b - differ, above, below
    if which == JACCARD:
        above, below = twice, a + b + differ
    elif which == DICE:
        above, below = differ, a + b
    elif which == ROGERS_TANIMOTO:
        above, below = twice, n + differ
    elif which == RUSSELL_RAO:
        above, below = (n + n - both).max(zero), n + n
    elif which == COMMON:
        above, below = unless_rounding(both, whole), n + n
    elif which == SOKAL_SNEATH:
        above, below = twice + twice, both + (twice + twice)
    else:
        above = unless_rounding(differ + (a - b), whole) * unless_rounding(differ + (b - a), whole)
        below = unless_rounding(both, whole) * unless_rounding(n + n - both - twice, whole) + above
        above = above + above
    return below.if_equal(zero, Lanes[double].all(undefined), above / below)


cdef class Overlaps(Composite):
    """`differences` is float64. `whole` is the size of the set of everything, and 0 / 0 is `undefined`."""

    cdef Source differences
    cdef object arrays
    cdef const double* row_sizes
    cdef const double* column_sizes
    cdef Coefficient which
    cdef double whole, undefined

    def __init__(
        self, Source differences not None, cnp.ndarray row_sizes not None, cnp.ndarray column_sizes not None,
        Coefficient which, double whole, double undefined,
    ):
        self.n_rows, self.n_columns = cnp.PyArray_SIZE(row_sizes), cnp.PyArray_SIZE(column_sizes)
        if (
            differences.single or is_single(row_sizes) or is_single(column_sizes)
            or self.n_rows != differences.n_rows or self.n_columns != differences.n_columns
        ):
            raise ValueError("There must be a float64 size for each row and column.")
        self.differences, self.arrays, self.cell_ns = differences, (row_sizes, column_sizes), differences.cell_ns + 0.3
        self.row_sizes = <double*>cnp.PyArray_DATA(row_sizes)
        self.column_sizes = <double*>cnp.PyArray_DATA(column_sizes)
        self.which, self.whole, self.undefined = which, whole, undefined

    cdef int fill_patch(
        self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride, void* scratch
    ) except -1 nogil:
        cdef double* sizes = <double*>scratch
        cdef double* cells
        cdef Lanes[double] own, value
        cdef Py_ssize_t i, j, m = columns.count
        cdef Coefficient which = self.which
        cdef double whole = self.whole, undefined = self.undefined
        self.differences.fill(work, rows, columns, out, stride)
        for j in range(m):
            sizes[j] = self.column_sizes[at(columns, j)]
        for i in range(rows.count):
            cells, own, j = <double*>out + i * stride, Lanes[double].all(self.row_sizes[at(rows, i)]), 0
            while j < m:
                value = coefficient_of(
                    which, load_some(cells + j, m - j, 0.0), own, load_some(sizes + j, m - j, 0.0), whole, undefined
                )
                store_some(value, cells + j, m - j)
                j += lanes_of(cells)
        return 0
