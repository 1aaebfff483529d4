# The median of |x - z| over the features. A sorting network has no branches, so each lane sorts its own pair.

cdef void sort_lanes(Lanes[real]* values, Py_ssize_t count) noexcept nogil:
    """Batcher's merge exchange, far enough to settle the middle one or two values."""
    cdef Py_ssize_t top = 1, group, partner, distance, start, i, first, stop
    cdef Lanes[real] a, b
    while 2 * top < count:
        top *= 2
    group = top
    while group > 0:
        partner, distance, start = top, group, 0
        while True:
            first, stop = start, count - distance
            if group == 1 and start:
                # In the last merge, values further than this from the middle can no longer reach it.
                first = max(start, (count // 2 - 2 * distance - 2) | 1)
                stop = min(stop, count // 2 + distance + 1)
            i = first
            while i < stop:
                a, b = Lanes[real].load(<real*>(values + i)), Lanes[real].load(<real*>(values + i + distance))
                a.min(b).store(<real*>(values + i))
                a.max(b).store(<real*>(values + i + distance))
                # The next index whose `group` bit equals `start`.
                i = (((i | group) + 1) & ~group) | start
            if partner == group:
                break
            distance, partner, start = partner - group, partner // 2, group
        group //= 2


cdef int fill_medians(
    Workspace work, const real* data, Span rows, const real* prototypes, Span columns, Py_ssize_t d,
    real* out, Py_ssize_t stride,
) except -1 nogil:
    cdef real* panel = <real*>work.reserve(PANEL_BUFFER, d * LANE_BYTES)
    cdef Lanes[real]* gaps = <Lanes[real]*>work.reserve(LINE_BUFFER, d * LANE_BYTES)
    cdef Lanes[real] lower, half = Lanes[real].all(0.5)
    cdef Py_ssize_t start = 0, i, k, count, width = lanes_of(out)
    cdef const real* x
    while start < columns.count:
        count = min(width, columns.count - start)
        pack(prototypes, d, part(columns, start, count), d, panel)
        for i in range(rows.count):
            x = data + at(rows, i) * d
            for k in range(d):
                gaps[k] = (Lanes[real].all(x[k]) - Lanes[real].load(panel + k * width)).abs()
            sort_lanes(gaps, d)
            lower = gaps[(d - 1) // 2]
            store_some(lower if d % 2 else lower * half + gaps[d // 2] * half, out + i * stride + start, count)
        start += width
    return 1


cdef class Medians(VectorSource):
    def __init__(self, cnp.ndarray rows not None, cnp.ndarray columns not None):
        self.hold(rows, columns)
        self.cell_ns = pow(self.n_features, 1.4) * (4 if self.single else 8) / LANE_BYTES

    cdef int measure(
        self, Workspace work, bint squares, const void* data, Span rows, const void* prototypes, Span columns,
        void* out, Py_ssize_t stride,
    ) except -1 nogil:
        if self.single:
            return fill_medians(
                work, <const float*>data, rows, <const float*>prototypes, columns, self.n_features, <float*>out, stride
            )
        return fill_medians(
            work, <const double*>data, rows, <const double*>prototypes, columns, self.n_features, <double*>out, stride
        )
