# Linear maps of rows, in float64 and on the tile. A row gets the same bits in any batch, which BLAS does not give.

@cython.final
cdef class Map:
    """z = (x clipped to its bounds - centre) / scale.

    With a matrix, z @ matrix.T. With `back` too, z - z @ matrix.T @ back.T.
    """

    cdef const double[::1] centre, scale
    cdef const double[:, ::1] bounds
    cdef Panel matrix, back
    cdef Py_ssize_t n_features, rank

    def __init__(self, const double[::1] centre, const double[::1] scale, const double[:, ::1] bounds, matrix, back):
        self.centre, self.scale, self.bounds, self.n_features = centre, scale, bounds, centre.shape[0]
        self.matrix = None if matrix is None else Panel(matrix)
        self.back = None if back is None else Panel(back)
        self.rank = 0 if matrix is None else len(matrix)


cdef int multiply(
    Workspace work, const double* rows, Py_ssize_t n_rows, Py_ssize_t depth, Packed others, Py_ssize_t n_others,
    double* out,
) except -1 nogil:
    """out = rows @ others.T"""
    cdef Norm norm
    memset(&norm, 0, sizeof(Norm))
    norm.term, norm.p, norm.divisor = PRODUCTS, 1, 1
    return fill_norms(
        &norm, work, rows, listed(NULL, 0, n_rows), <const double*>NULL, others, listed(NULL, 0, n_others), depth, out,
        n_others,
    )


cdef int apply_map(Map linear, Workspace work, const real* rows, Py_ssize_t n_rows, real* out) except -1 nogil:
    cdef Py_ssize_t i, k, d = linear.n_features, rank = linear.rank
    cdef double* z = <double*>work.reserve(LINE_BUFFER, n_rows * (2 * d + rank) * sizeof(double))
    cdef double* along = z + n_rows * d
    cdef double* lost = along + n_rows * rank
    cdef const double* centre = &linear.centre[0]
    cdef const double* scale = &linear.scale[0]
    cdef const double* low = &linear.bounds[0, 0]
    cdef const double* high = &linear.bounds[1, 0]
    for i in range(n_rows):
        for k in range(d):
            z[i * d + k] = (min(max(<double>rows[i * d + k], low[k]), high[k]) - centre[k]) / scale[k]
    if linear.matrix is not None:
        multiply(work, z, n_rows, d, linear.matrix.packed, rank, along)
    if linear.back is not None:
        multiply(work, along, n_rows, rank, linear.back.packed, d, lost)
        for k in range(n_rows * d):
            z[k] -= lost[k]
    elif linear.matrix is not None:
        z = along
    for k in range(n_rows * d):
        out[k] = <real>z[k]
    return work.spend(n_rows * d * (1 + rank / 8.0))


cdef class Mapping(Job):
    """Item i is row i % n_rows under map i // n_rows."""

    cdef vector[void*] maps
    cdef const char* rows
    cdef char* out
    cdef Py_ssize_t n_rows, n_features
    cdef bint single

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t row, count, row_bytes = self.n_features * (4 if self.single else 8)
        # Enough rows to repay reading a large matrix, unless they would take much scratch memory.
        cdef Py_ssize_t height = max(1, min(96, (1 << 18) // self.n_features))
        while start < stop:
            row = start % self.n_rows
            count = min(height, stop - start, self.n_rows - row)
            if self.single:
                apply_map(
                    <Map>self.maps[start // self.n_rows], work, <const float*>(self.rows + row * row_bytes), count,
                    <float*>(self.out + start * row_bytes),
                )
            else:
                apply_map(
                    <Map>self.maps[start // self.n_rows], work, <const double*>(self.rows + row * row_bytes), count,
                    <double*>(self.out + start * row_bytes),
                )
            start += count
        return 0


def map_rows(list maps, cnp.ndarray rows not None, n_jobs):
    """The rows under each map in turn, stacked, in their own precision."""
    cdef Mapping job = Mapping()
    cdef Workspace work = Workspace(n_jobs)
    cdef Map linear
    cdef cnp.npy_intp shape[2]
    cdef double ns = 0
    job.single, job.n_rows, job.n_features = is_single(rows), cnp.PyArray_DIM(rows, 0), cnp.PyArray_DIM(rows, 1)
    for linear in maps:
        if linear.n_features != job.n_features:
            raise ValueError(f"X has {job.n_features} features, but the metric was fitted to {linear.n_features}.")
        job.maps.push_back(<void*>linear)
        ns += job.n_rows * job.n_features * (0.5 + linear.rank / 16.0)
    shape[0], shape[1] = len(maps) * job.n_rows, job.n_features
    cdef cnp.ndarray out = cnp.PyArray_EMPTY(2, shape, cnp.PyArray_TYPE(rows), 0)
    job.rows, job.out = <const char*>cnp.PyArray_DATA(rows), <char*>cnp.PyArray_DATA(out)
    with nogil:
        share_out(job, work, shape[0], 1, ns)
    return out
