# What point sets and series share: objects of unequal length, one against a register of others.

cdef struct Sequence:
    const void* points
    Py_ssize_t length


# One sequence to a lane, as [point][feature][lane]. The shorter ones repeat their last point.
cdef struct Bundle:
    const void* points
    Py_ssize_t longest
    # Those after the first `count` repeat the last.
    Sequence members[16]
    int count


cdef inline void squared_gaps(
    Term term, real scale, const real** points, int n_points, const real* bundled, Py_ssize_t step, int n_bundled,
    Py_ssize_t d, Lanes[real]* totals,
) noexcept nogil:
    """The tile over all d features of a few points and a few bundled points."""
    tile_in_runs(term, scale, <const real*>NULL, points, n_points, bundled, step, n_bundled, d, totals)


cdef inline const real* point_of(const real* points, Py_ssize_t length, Py_ssize_t i, Py_ssize_t d) noexcept nogil:
    return points + min(i, length - 1) * d


cdef double index_sequences(arrays, bint single, Py_ssize_t n_features, vector[Sequence]& sequences) except -1:
    """Note where each array's points are, and return the mean length."""
    cdef Sequence sequence
    cdef double total = 0
    cdef cnp.ndarray array
    for array in arrays:
        if is_single(array) != single or cnp.PyArray_DIM(array, 1) != n_features:
            raise ValueError("All objects must have the same precision and number of features.")
        sequence.points, sequence.length = cnp.PyArray_DATA(array), cnp.PyArray_DIM(array, 0)
        sequences.push_back(sequence)
        total += sequence.length
    return total / len(arrays)


cdef class SequenceSource(Source):
    """Two collections of (points, features) arrays, and whether their measure scales with its input."""

    cdef object arrays
    cdef bint scales
    cdef vector[Sequence] row_sequences, column_sequences
    cdef Py_ssize_t n_features

    cdef int hold(self, rows, columns, double pair_cycles) except -1:
        self.arrays = list(rows), list(columns)
        self.single, self.n_features = is_single(rows[0]), rows[0].shape[1]
        self.n_rows, self.n_columns = len(rows), len(columns)
        n_pairs = index_sequences(self.arrays[0], self.single, self.n_features, self.row_sequences)
        n_pairs *= index_sequences(self.arrays[1], self.single, self.n_features, self.column_sequences)
        self.cell_ns = 2 + n_pairs * (pair_cycles + self.n_features / 2.0) * (1 if self.single else 2) / LANE_BYTES
        return 0

    cdef int measure(
        self, Workspace work, Sequence one, const Bundle* bundle, bint bundle_is_rows, double scale, void* out
    ) except -1 nogil:
        """Store a register of values, with every difference multiplied by `scale`."""
        with gil:
            raise NotImplementedError

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        if self.single:
            return fill_sequences(self, work, rows, columns, <float*>out, stride)
        return fill_sequences(self, work, rows, columns, <double*>out, stride)


cdef int bundle_up(Workspace work, Py_ssize_t d, Bundle* bundle, const real* typed) except -1 nogil:
    cdef const Sequence* members = &bundle.members[0]
    cdef int lane, width = lanes_of(typed)
    cdef Py_ssize_t i, k
    cdef const real* point
    bundle.longest = 0
    for lane in range(width):
        bundle.longest = max(bundle.longest, members[lane].length)
    cdef real* points = <real*>work.reserve(PANEL_BUFFER, round_up(bundle.longest, 4) * d * LANE_BYTES)
    bundle.points = points
    for i in range(round_up(bundle.longest, 4)):
        for lane in range(width):
            point = point_of(<const real*>members[lane].points, members[lane].length, i, d)
            for k in range(d):
                points[(i * d + k) * width + lane] = point[k]
    return 0


cdef int measure_safely(
    SequenceSource source, Workspace work, Sequence one, const Bundle* bundle, bint bundle_is_rows, real* values
) except -1 nogil:
    """Measure, and again on another scale where squares may have overflowed or underflowed."""
    cdef const Sequence* members = &bundle.members[0]
    cdef real rescaled[2][16]
    cdef bint done[2]
    cdef double jump = ldexp(1, 90 if real is float else 600), least_trusted = 1e-13 if real is float else 1e-140
    cdef int lane, too_small
    cdef double scale
    done[0] = done[1] = False
    source.measure(work, one, bundle, bundle_is_rows, 1, values)
    if not source.scales:
        if not all_at_most(Lanes[real].load(values), Lanes[real].all(largest_finite(values))):
            with gil:
                raise ValueError("The series are so large that their distances overflow. Scale them down.")
        return 0
    for lane in range(bundle.count):
        if least_trusted <= values[lane] <= largest_finite(values):
            continue
        if one.length == members[lane].length and not memcmp(
            one.points, members[lane].points, one.length * source.n_features * sizeof(real)
        ):
            continue
        too_small = values[lane] < least_trusted
        scale = jump if too_small else 1 / jump
        if not done[too_small]:
            source.measure(work, one, bundle, bundle_is_rows, scale, rescaled[too_small])
            done[too_small] = True
        values[lane] = rescaled[too_small][lane] / scale
    return 0


cdef int fill_sequences(
    SequenceSource source, Workspace work, Span rows, Span columns, real* out, Py_ssize_t stride
) except -1 nogil:
    cdef int lane, width = lanes_of(out)
    # The lanes go to whichever side fills them better.
    cdef bint bundle_rows = round_up(rows.count, width) * columns.count < round_up(columns.count, width) * rows.count
    cdef Span singles = columns if bundle_rows else rows, bundled = rows if bundle_rows else columns
    cdef const Sequence* single_side = source.column_sequences.data() if bundle_rows else source.row_sequences.data()
    cdef const Sequence* bundled_side = source.row_sequences.data() if bundle_rows else source.column_sequences.data()
    cdef Py_ssize_t single_step = 1 if bundle_rows else stride, lane_step = stride if bundle_rows else 1
    cdef Py_ssize_t i, start = 0
    cdef real values[16]
    cdef Bundle bundle
    # Neighbours in length share a bundle, so that little of it is padding.
    cdef pair[Py_ssize_t, Py_ssize_t]* by_length = <pair[Py_ssize_t, Py_ssize_t]*>work.reserve(
        SWAP_BUFFER, 2 * bundled.count * sizeof(Py_ssize_t)
    )
    for i in range(bundled.count):
        by_length[i].first, by_length[i].second = bundled_side[at(bundled, i)].length, i
    sort(by_length, by_length + bundled.count)
    while start < bundled.count:
        for lane in range(width):
            bundle.members[lane] = bundled_side[at(bundled, by_length[min(start + lane, bundled.count - 1)].second)]
        bundle.count = min(width, bundled.count - start)
        bundle_up(work, source.n_features, &bundle, out)
        for i in range(singles.count):
            measure_safely(source, work, single_side[at(singles, i)], &bundle, bundle_rows, <real*>values)
            for lane in range(bundle.count):
                out[i * single_step + by_length[start + lane].second * lane_step] = values[lane]
        start += width
    return 0
