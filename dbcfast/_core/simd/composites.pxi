# Sources whose cells come from those of others.

cdef enum:
    # A patch of each inner source stays in cache until it is used.
    PATCH_ROWS = 96
    PATCH_COLUMNS = 768


cdef class Composite(Source):
    """Its scratch memory is its own, since composites may lie within each other."""

    cdef int fill_patch(
        self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride, void* scratch
    ) except -1 nogil:
        """`fill`, with room for as many doubles as there are cells."""
        with gil:
            raise NotImplementedError

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        cdef Py_ssize_t i = 0, j, width = min(<Py_ssize_t>PATCH_COLUMNS, columns.count)
        cdef Py_ssize_t height = min(PATCH_ROWS * (PATCH_COLUMNS // width), rows.count)
        cdef void* scratch = malloc(height * width * sizeof(double))
        if scratch == NULL:
            with gil:
                raise MemoryError
        try:
            while i < rows.count:
                j = 0
                while j < columns.count:
                    self.fill_patch(
                        work, part(rows, i, min(height, rows.count - i)),
                        part(columns, j, min(width, columns.count - j)),
                        <char*>out + (i * stride + j) * (4 if self.single else 8), stride, scratch,
                    )
                    j += width
                i += height
        finally:
            free(scratch)
        return 0


ctypedef fused other_real:
    float
    double


cdef void add_cells(
    const other_real* cells, Py_ssize_t n_rows, Py_ssize_t n_columns, real weight, bint is_first, real* out,
    Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(n_rows):
        for j in range(n_columns):
            out[i * stride + j] = weight * <real>cells[i * n_columns + j] + (0 if is_first else out[i * stride + j])


cdef class Sum(Composite):
    """The weighted sum of some sources of one shape, whatever their precisions."""

    cdef list kept
    cdef vector[void*] parts
    cdef vector[double] weights

    def __init__(self, parts, weights, bint single):
        cdef Source inner
        self.kept, self.single = list(parts), single
        self.n_rows, self.n_columns = self.kept[0].n_rows, self.kept[0].n_columns
        for inner, weight in zip(self.kept, weights, strict=True):
            if inner.n_rows != self.n_rows or inner.n_columns != self.n_columns:
                raise ValueError("All parts must have the same shape.")
            self.parts.push_back(<void*>inner)
            self.weights.push_back(weight)
            self.cell_ns += inner.cell_ns + 0.2

    cdef int fill_patch(
        self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride, void* scratch
    ) except -1 nogil:
        cdef size_t k
        cdef Py_ssize_t n = rows.count, m = columns.count
        for k in range(self.parts.size()):
            (<Source>self.parts[k]).fill(work, rows, columns, scratch, m)
            if (<Source>self.parts[k]).single and self.single:
                add_cells(<const float*>scratch, n, m, <float>self.weights[k], k == 0, <float*>out, stride)
            elif (<Source>self.parts[k]).single:
                add_cells(<const float*>scratch, n, m, self.weights[k], k == 0, <double*>out, stride)
            elif self.single:
                add_cells(<const double*>scratch, n, m, <float>self.weights[k], k == 0, <float*>out, stride)
            else:
                add_cells(<const double*>scratch, n, m, self.weights[k], k == 0, <double*>out, stride)
        return 0


cdef int divide_cells(
    const real* divisors, Py_ssize_t n_rows, Py_ssize_t n_columns, bint rooted, real undefined, real* out,
    Py_ssize_t stride,
) except -1 nogil:
    cdef Lanes[real] above, below, value, zero = Lanes[real].all(0), largest = zero
    cdef Py_ssize_t i, j
    for i in range(n_rows):
        j = 0
        while j < n_columns:
            above = load_some(out + i * stride + j, n_columns - j, <real>0)
            below = load_some(divisors + i * n_columns + j, n_columns - j, <real>1)
            value = (above / below).sqrt() if rooted else above / below
            value = (above + below).if_equal(zero, Lanes[real].all(undefined), value)
            store_some(value, out + i * stride + j, n_columns - j)
            largest = largest.max(value)
            j += lanes_of(out)
    if fold(GREATEST, largest) == INFINITY and undefined == undefined:
        with gil:
            raise ValueError("A distance is infinite: the values overflow, or under Bray-Curtis two rows cancel.")
    return 0


cdef class Quotient(Composite):
    """One source over another, or the root of that. Where both are 0, it is `undefined`.

    Unless that is NaN, an infinite cell is refused.
    """

    cdef Source above, below
    cdef double undefined
    cdef bint rooted

    def __init__(self, Source above not None, Source below not None, double undefined, bint rooted=False):
        if above.single != below.single or above.n_rows != below.n_rows or above.n_columns != below.n_columns:
            raise ValueError("Both sources must have the same precision and shape.")
        self.above, self.below, self.undefined, self.rooted = above, below, undefined, rooted
        self.n_rows, self.n_columns, self.single = above.n_rows, above.n_columns, above.single
        self.cell_ns = above.cell_ns + below.cell_ns + 0.3

    cdef int fill_patch(
        self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride, void* scratch
    ) except -1 nogil:
        cdef Py_ssize_t n = rows.count, m = columns.count
        self.above.fill(work, rows, columns, out, stride)
        self.below.fill(work, rows, columns, scratch, m)
        if self.single:
            divide_cells(<const float*>scratch, n, m, self.rooted, <float>self.undefined, <float*>out, stride)
        else:
            divide_cells(<const double*>scratch, n, m, self.rooted, self.undefined, <double*>out, stride)
        return 0
