# Dynamic time warping of one series against a bundle of them, a series to a lane.

cdef struct Band:
    # The least and greatest j - i that any lane allows, for step i of the one series and step j of the other.
    Py_ssize_t lowest
    Py_ssize_t highest


cdef inline void warp_steps(
    Term term, real scale, const real* series, Py_ssize_t i, int n_steps, const Bundle* bundle, Py_ssize_t d,
    Band band, const Lanes[real]* penalty, Lanes[real]* line,
) noexcept nogil:
    """Advance `line`, the least costs up to step i - 1, by several steps at once, which hides their latency."""
    cdef const real* points[4]
    cdef Lanes[real] costs[4]
    cdef Lanes[real] left[4]
    cdef Lanes[real] diagonal[4]
    cdef Lanes[real] above, infinity = Lanes[real].all(INFINITY)
    cdef Py_ssize_t j, first = max(0, i + band.lowest), stop = min(bundle.longest, i + n_steps + band.highest)
    cdef const real* bundled = <const real*>bundle.points
    cdef int r
    for r in range(n_steps):
        points[r], left[r], diagonal[r] = series + (i + r) * d, infinity, infinity
    diagonal[0] = line[first - 1]
    line[first - 1] = infinity
    for j in range(first, stop):
        squared_gaps(term, scale, points, n_steps, bundled + j * d * lanes_of(series), 0, 1, d, costs)
        above = line[j]
        for r in range(n_steps):
            if penalty:
                costs[r] = costs[r] + penalty[j - i - r]
            left[r] = costs[r] + diagonal[r].min(above).min(left[r])
            diagonal[r] = above
            above = left[r]
        line[j] = above


cdef inline int warp_series(
    Term term, real scale, Workspace work, Sequence one, const Bundle* bundle, Py_ssize_t d, Band band,
    const Lanes[real]* penalty, Lanes[real]* line,
) except -1 nogil:
    cdef Py_ssize_t i = 0, row_work = d * min(bundle.longest, band.highest - band.lowest)
    while i + 4 <= one.length:
        warp_steps(term, scale, <const real*>one.points, i, 4, bundle, d, band, penalty, line)
        i += 4
        if row_work > 200:
            work.spend(4 * row_work)
    while i < one.length:
        warp_steps(term, scale, <const real*>one.points, i, 1, bundle, d, band, penalty, line)
        i += 1
    return 0


cdef int warp(
    double scale, Workspace work, Py_ssize_t window, Sequence one, const Bundle* bundle, Py_ssize_t d, real* out
) except -1 nogil:
    cdef Lanes[real]* line = <Lanes[real]*>work.reserve(LINE_BUFFER, (2 * bundle.longest + one.length + 1) * LANE_BYTES)
    cdef Lanes[real]* penalty = NULL
    cdef Lanes[real] offset, zero = Lanes[real].all(0), infinity = Lanes[real].all(INFINITY)
    cdef real below[16]
    cdef real beyond[16]
    cdef Py_ssize_t j
    cdef int lane
    cdef Band band
    line[0] = zero
    line += 1
    for j in range(bundle.longest):
        line[j] = infinity
    band.lowest, band.highest = -one.length, bundle.longest
    if window < max(one.length, bundle.longest):
        # Each lane has a band of its own, widened by the difference in length. Outside it, steps cost infinity.
        band.lowest = band.highest = 0
        for lane in range(lanes_of(out)):
            j = bundle.lengths[lane] - one.length
            below[lane], beyond[lane] = min(j, 0) - window, max(j, 0) + window
            band.lowest, band.highest = min(band.lowest, min(j, 0) - window), max(band.highest, max(j, 0) + window)
        penalty = line + bundle.longest + one.length
        for j in range(max(-one.length, band.lowest - 4), min(bundle.longest, band.highest + 4)):
            offset = Lanes[real].all(<real>j)
            penalty[j] = offset.if_less(Lanes[real].load(below), infinity, zero)
            penalty[j] = Lanes[real].load(beyond).if_less(offset, infinity, penalty[j])
    if scale != 1:
        warp_series(SCALED_SQUARES, <real>scale, work, one, bundle, d, band, penalty, line)
    elif d == 1:
        warp_series(SQUARES, <real>1, work, one, bundle, 1, band, penalty, line)
    else:
        warp_series(SQUARES, <real>1, work, one, bundle, d, band, penalty, line)
    for lane in range(lanes_of(out)):
        out[lane] = sqrt(line[bundle.lengths[lane] - 1].get(lane))
    return 0


cdef class Series(SequenceSource):
    cdef Py_ssize_t window

    def __init__(self, rows, columns, Py_ssize_t window):
        self.hold(rows, columns, 1.5)
        self.window = window

    cdef int measure(
        self, Workspace work, Sequence one, const Bundle* bundle, bint bundle_is_rows, double scale, void* out
    ) except -1 nogil:
        if self.single:
            return warp(scale, work, self.window, one, bundle, self.n_features, <float*>out)
        return warp(scale, work, self.window, one, bundle, self.n_features, <double*>out)
