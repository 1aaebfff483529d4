# A rising broken line for each feature, and the gradients that learn its slopes. The lanes run along the features.
#
# Piece p of feature k runs from knots[p, k] to knots[p + 1, k]. The height at x sums, over the pieces, the part of
# each that lies below x times its slope. That needs no search, and no value of x can take it out of range.

cdef inline Lanes[double] part_below(Lanes[double] x, Lanes[double] start, Lanes[double] stop) noexcept nogil:
    return x.max(start).min(stop) - start


cdef void curve_four_rows(
    const double* rows, Py_ssize_t d, const double* knots, const double* slopes, Py_ssize_t n_pieces, double* out
) noexcept nogil:
    cdef Lanes[double] x[4]
    cdef Lanes[double] heights[4]
    cdef Lanes[double] start, stop, slope
    cdef Py_ssize_t k = 0, p
    cdef int r
    while k < d:
        for r in range(4):
            x[r], heights[r] = load_some(rows + r * d + k, d - k, 0.0), Lanes[double].all(0)
        stop = load_some(knots + k, d - k, 0.0)
        for p in range(n_pieces):
            start, stop = stop, load_some(knots + (p + 1) * d + k, d - k, 0.0)
            slope = load_some(slopes + p * d + k, d - k, 0.0)
            for r in range(4):
                heights[r] = part_below(x[r], start, stop).times_plus(slope, heights[r])
        for r in range(4):
            store_some(heights[r], out + r * d + k, d - k)
        k += lanes_of(out)


cdef class Curving(Job):
    cdef const double[:, ::1] knots, slopes
    cdef const void* rows
    cdef float* out
    cdef bint single

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t k, count, d = self.slopes.shape[1], n_pieces = self.slopes.shape[0]
        cdef double* line = <double*>work.reserve(LINE_BUFFER, 4 * d * sizeof(double))
        while start < stop:
            count = min(4, stop - start) * d
            for k in range(count):
                line[k] = (<const float*>self.rows)[start * d + k] if self.single else (
                    <const double*>self.rows)[start * d + k]
            for k in range(count, 4 * d):
                line[k] = 0
            curve_four_rows(line, d, &self.knots[0, 0], &self.slopes[0, 0], n_pieces, line)
            for k in range(count):
                self.out[start * d + k] = <float>line[k]
            work.spend(count * (1 + n_pieces / 8.0))
            start += 4
        return 0


cdef int check_curves(Py_ssize_t n_features, const double[:, ::1] knots, Py_ssize_t n_pieces) except -1:
    if knots.shape[1] != n_features or knots.shape[0] != n_pieces + 1:
        raise ValueError(f"X has {n_features} features, but the metric was fitted to {knots.shape[1]}.")
    return 0


def curve_rows(cnp.ndarray rows not None, const double[:, ::1] knots, const double[:, ::1] slopes, n_jobs):
    """Each value's height on its feature's line, in float32."""
    cdef Curving job = Curving()
    cdef Workspace work = Workspace(n_jobs)
    job.single, job.knots, job.slopes = is_single(rows), knots, slopes
    check_curves(cnp.PyArray_DIM(rows, 1), knots, slopes.shape[0])
    check_curves(slopes.shape[1], knots, slopes.shape[0])
    cdef cnp.ndarray out = cnp.PyArray_EMPTY(2, cnp.PyArray_DIMS(rows), cnp.NPY_FLOAT, 0)
    cdef Py_ssize_t n_rows = cnp.PyArray_DIM(rows, 0)
    job.rows, job.out = cnp.PyArray_DATA(rows), <float*>cnp.PyArray_DATA(out)
    with nogil:
        share_out(job, work, n_rows, 4, n_rows * slopes.shape[1] * (1 + slopes.shape[0] / 8.0))
    return out


cdef void pull_four_rows(
    const float* heights, Py_ssize_t n, Py_ssize_t d, const float* pulls, Py_ssize_t i, Py_ssize_t k, float* out,
    Py_ssize_t stride,
) noexcept nogil:
    """For one register of features: out[r] = the sum over j of pulls[i + r, j] * sign(heights[i + r] - heights[j])."""
    cdef Lanes[float] own[4]
    cdef Lanes[float] totals[4]
    cdef Lanes[float] other, pull
    cdef Py_ssize_t j
    cdef int r
    for r in range(4):
        own[r], totals[r] = load_some(heights + min(i + r, n - 1) * d + k, d - k, <float>0), Lanes[float].all(0)
    for j in range(n):
        other = load_some(heights + j * d + k, d - k, <float>0)
        for r in range(4):
            pull = Lanes[float].all(pulls[min(i + r, n - 1) * n + j])
            totals[r] = other.if_less(own[r], totals[r] + pull, totals[r])
            totals[r] = own[r].if_less(other, totals[r] - pull, totals[r])
    for r in range(4):
        totals[r].store(out + r * stride)


def slope_gradient(
    const double[:, ::1] rows, const float[:, ::1] heights, const float[:, ::1] pulls, const double[:, ::1] knots,
    double[:, ::1] out,
):
    """Add to `out` the gradient, for the slopes, of half the sum of the symmetric `pulls` times the city blocks."""
    cdef Py_ssize_t n = rows.shape[0], d = rows.shape[1], n_pieces = out.shape[0], i, k = 0, lane, p, width
    if not (heights.shape[0] == pulls.shape[0] == pulls.shape[1] == n and heights.shape[1] == out.shape[1] == d):
        raise ValueError("The shapes of the rows, their heights and the pulls do not agree.")
    check_curves(d, knots, n_pieces)
    cdef Workspace work = Workspace(1)
    cdef float four[64]
    cdef double* by_height = <double*>work.reserve(LINE_BUFFER, round_up(n, 4) * 16 * sizeof(double))
    cdef Lanes[double] start, stop, total
    with nogil:
        while k < d:
            width = min(d - k, lanes_of(&heights[0, 0]))
            for i in range(0, n, 4):
                pull_four_rows(&heights[0, 0], n, d, &pulls[0, 0], i, k, four, 16)
                for p in range(4):
                    for lane in range(width):
                        by_height[(i + p) * 16 + lane] = four[p * 16 + lane]
            lane = 0
            while lane < width:
                for p in range(n_pieces):
                    start = load_some(&knots[p, k + lane], width - lane, 0.0)
                    stop = load_some(&knots[p + 1, k + lane], width - lane, 0.0)
                    total = load_some(&out[p, k + lane], width - lane, 0.0)
                    for i in range(n):
                        total = part_below(load_some(&rows[i, k + lane], width - lane, 0.0), start, stop).times_plus(
                            load_some(by_height + i * 16 + lane, width - lane, 0.0), total
                        )
                    store_some(total, &out[p, k + lane], width - lane)
                lane += lanes_of(by_height)
            work.spend(n * (n + 2.0 * n_pieces))
            k += width
