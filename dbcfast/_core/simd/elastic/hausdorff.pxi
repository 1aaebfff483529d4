# Hausdorff distances from one point set to a bundle of them. With a set to a lane, no minimum crosses lanes.

cdef enum:
    # From this many points a set, it pays to abandon points that cannot be the farthest.
    EARLY_BREAK_POINTS = 140


cdef struct Variant:
    # Of the points' distances: their mean, or else this quantile.
    bint by_mean
    double quantile
    # What the sum of the two directions is multiplied by. At 0, the larger is taken.
    double sum_factor
    bint from_one
    bint from_bundle


cdef inline Py_ssize_t scattering_step(Py_ssize_t count) noexcept nogil:
    """A step that visits all of `count` positions, each far from the last, as a shuffle would."""
    cdef Py_ssize_t step = <Py_ssize_t>(0.382 * count) + 1
    while gcd(step, count) != 1:
        step += 1
    return step


cdef inline Py_ssize_t wrapped(Py_ssize_t position, Py_ssize_t count) noexcept nogil:
    return position - count if position >= count else position


cdef inline int raise_to_farthest(
    Term term, real scale, Workspace work, Sequence one, const Bundle* bundle, bint from_one, Py_ssize_t d,
    double most_ns, Lanes[real]* farthest,
) except -1 nogil:
    """Taha and Hanbury's early break: leave a point once, in every lane, it has a neighbour within `farthest`.

    Return 0 if that would take longer than `most_ns`, as between nearly equal sets.
    """
    cdef const real* points[4]
    cdef Lanes[real] gaps[4]
    cdef Lanes[real] nearest, bound = farthest[0]
    cdef const real* own = <const real*>one.points
    cdef const real* bundled = <const real*>bundle.points
    cdef Py_ssize_t point_size = d * lanes_of(own), i = 0, j = 0, tried = 0, r
    cdef Py_ssize_t n_outer = one.length if from_one else bundle.longest
    cdef Py_ssize_t quarter = ((bundle.longest if from_one else one.length) + 3) // 4
    cdef Py_ssize_t outer_step = scattering_step(n_outer), inner_step = scattering_step(quarter)
    for _ in range(n_outer):
        nearest = Lanes[real].all(INFINITY)
        for tried in range(quarter):
            if from_one:
                points[0] = own + i * d
                squared_gaps(term, scale, points, 1, bundled + j * point_size, quarter * point_size, 4, d, gaps)
            else:
                for r in range(4):
                    points[r] = point_of(own, one.length, j + r * quarter, d)
                squared_gaps(term, scale, points, 4, bundled + i * point_size, 0, 1, d, gaps)
            nearest = nearest.min(gaps[0].min(gaps[1]).min(gaps[2].min(gaps[3])))
            j = wrapped(j + inner_step, quarter)
            if all_at_most(nearest, bound):
                break
        bound = bound.max(nearest)
        i = wrapped(i + outer_step, n_outer)
        if tried * d > 1000:
            work.spend(tried * d)
        most_ns -= tried * (d + 2)
        if most_ns < 0:
            return 0
    farthest[0] = bound
    return 1


cdef int search_one_way(Workspace work, Sequence rows, Sequence columns, Py_ssize_t d, int lane, real* out) except -1:
    """Put each point's squared distance to the other set in one lane of its register."""
    cdef int kind = cnp.NPY_FLOAT if real is float else cnp.NPY_DOUBLE
    cdef cnp.npy_intp[2] row_shape = [rows.length, d], column_shape = [columns.length, d]
    cdef Norms source = Norms(
        cnp.PyArray_SimpleNewFromData(2, row_shape, kind, <void*>rows.points),
        cnp.PyArray_SimpleNewFromData(2, column_shape, kind, <void*>columns.points), SQUARES,
    )
    cdef vector[double] squares = vector[double](rows.length, INFINITY)
    cdef vector[Py_ssize_t] found = vector[Py_ssize_t](rows.length, PY_SSIZE_T_MAX)
    cdef Neighbours nearest = (<Nearest>Nearest.__new__(Nearest)).like()
    cdef Workspace own = Workspace(work.n_jobs)
    cdef Py_ssize_t i
    nearest.values, nearest.columns = squares.data(), found.data()
    with nogil:
        sweep_threaded(source, nearest, own, listed(NULL, 0, rows.length), listed(NULL, 0, columns.length))
        for i in range(rows.length):
            out[i * lanes_of(out) + lane] = squares[i]
    return 0


cdef double searching_ns(Sequence one, const Bundle* bundle, Py_ssize_t d, int width) noexcept nogil:
    """About what it costs to take the bundle's sets one at a time, each as a search for neighbours."""
    cdef double ns = 0, length, by_tree
    cdef int lane
    for lane in range(bundle.count):
        length = bundle.members[lane].length
        by_tree = (one.length + length) * 100 * d if d <= 6 else INFINITY
        ns += 2e4 + min(one.length * length * (d + 8) * 0.3 / width, by_tree)
    return ns


cdef inline int nearest_both_ways(
    Term term, real scale, Workspace work, Sequence one, const Bundle* bundle, Py_ssize_t d,
    Lanes[real]* of_one, Lanes[real]* of_bundle,
) except -1 nogil:
    """Every point's squared distance to the other set, from one pass over the pairs."""
    cdef const real* points[4]
    cdef Lanes[real] gaps[8]
    cdef Lanes[real] nearest[4]
    cdef Py_ssize_t point_size = d * (LANE_BYTES // sizeof(real)), i = 0, j
    cdef int r, v
    for j in range(round_up(bundle.longest, 2)):
        of_bundle[j] = Lanes[real].all(INFINITY)
    while i < one.length:
        for r in range(4):
            points[r], nearest[r] = point_of(<const real*>one.points, one.length, i + r, d), Lanes[real].all(INFINITY)
        j = 0
        while j < bundle.longest:
            squared_gaps(term, scale, points, 4, <const real*>bundle.points + j * point_size, point_size, 2, d, gaps)
            for r in range(4):
                nearest[r] = nearest[r].min(gaps[2 * r].min(gaps[2 * r + 1]))
            for v in range(2):
                of_bundle[j + v] = of_bundle[j + v].min(gaps[v].min(gaps[2 + v]).min(gaps[4 + v].min(gaps[6 + v])))
            j += 2
        for r in range(4):
            of_one[i + r] = nearest[r]
        i += 4
        if bundle.longest * d > 1000:
            work.spend(bundle.longest * d)
    return 0


cdef Lanes[real] quantiles(
    const Lanes[real]* squares, Lanes[real] lengths, double quantile, real* scratch
) noexcept nogil:
    """Interpolated between the two nearest ranks, as in NumPy."""
    cdef real results[16]
    cdef Py_ssize_t i, count, rank
    cdef double low, high
    cdef int lane, width = lanes_of(scratch)
    for lane in range(width):
        count = <Py_ssize_t>lengths.get(lane)
        for i in range(count):
            scratch[i] = (<const real*>squares)[i * width + lane]
        rank = <Py_ssize_t>(quantile * (count - 1))
        nth_element(scratch, scratch + rank, scratch + count)
        low, high = scratch[rank], scratch[count - 1]
        for i in range(rank + 1, count):
            high = min(high, scratch[i])
        results[lane] = sqrt(low) + (quantile * (count - 1) - rank) * (sqrt(high) - sqrt(low))
    return Lanes[real].load(results)


cdef Lanes[real] summarise(
    const Lanes[real]* squares, Py_ssize_t count, Lanes[real] lengths, Variant variant, real* scratch
) noexcept nogil:
    """The mean or the quantile of the roots of each lane's first `lengths` squares."""
    cdef Lanes[real] zero = Lanes[real].all(0)
    cdef Lanes[real] total = zero, run = zero
    cdef Py_ssize_t i
    if variant.quantile < 1:
        return quantiles(squares, lengths, variant.quantile, scratch)
    if not variant.by_mean:
        for i in range(count):
            total = total.max(squares[i])
        return total.sqrt()
    for i in range(count):
        run = run + Lanes[real].all(<real>i).if_less(lengths, squares[i].sqrt(), zero)
        if i % 512 == 511:
            total, run = total + run, zero
    return (total + run) / lengths


cdef inline int hausdorff_with_term(
    Term term, real scale, Workspace work, Variant variant, Sequence one, const Bundle* bundle, Py_ssize_t d, real* out
) except -1 nogil:
    cdef Lanes[real] forward = Lanes[real].all(0), backward = Lanes[real].all(0)
    cdef double by_search = INFINITY if term == SCALED_SQUARES else searching_ns(one, bundle, d, lanes_of(out))
    cdef bint is_done = True, searches = by_search < 0.2 * one.length * bundle.longest * (d + 2)
    cdef double most_ns = by_search / 4 if searches else INFINITY
    if not variant.by_mean and variant.quantile == 1 and min(one.length, bundle.longest) >= EARLY_BREAK_POINTS:
        if variant.from_one:
            is_done = raise_to_farthest(term, scale, work, one, bundle, True, d, most_ns, &forward)
        if variant.from_bundle and is_done:
            is_done = raise_to_farthest(term, scale, work, one, bundle, False, d, most_ns, &forward)
        if is_done:
            forward.sqrt().store(out)
            return 0
        forward = backward
    cdef Py_ssize_t n_points = one.length + bundle.longest + 8
    cdef Lanes[real]* of_one = <Lanes[real]*>work.reserve(LINE_BUFFER, n_points * (LANE_BYTES + sizeof(real)))
    cdef real* scratch = <real*>(of_one + n_points)
    cdef Lanes[real]* of_bundle = of_one + round_up(one.length, 4)
    cdef int lane
    if searches:
        memset(of_one, 0, n_points * LANE_BYTES)
        for lane in range(bundle.count):
            with gil:
                if variant.from_one:
                    search_one_way(work, one, bundle.members[lane], d, lane, <real*>of_one)
                if variant.from_bundle:
                    search_one_way(work, bundle.members[lane], one, d, lane, <real*>of_bundle)
    else:
        nearest_both_ways(term, scale, work, one, bundle, d, of_one, of_bundle)
    if variant.from_one:
        forward = summarise(of_one, one.length, Lanes[real].all(<real>one.length), variant, scratch)
    if variant.from_bundle:
        for lane in range(lanes_of(out)):
            out[lane] = bundle.members[lane].length
        backward = summarise(of_bundle, bundle.longest, Lanes[real].load(out), variant, scratch)
    if variant.sum_factor:
        ((forward + backward) * Lanes[real].all(<real>variant.sum_factor)).store(out)
    else:
        forward.max(backward).store(out)
    return 0


cdef int hausdorff(
    double scale, Workspace work, Variant variant, Sequence one, const Bundle* bundle, Py_ssize_t d, real* out
) except -1 nogil:
    if scale != 1:
        return hausdorff_with_term(SCALED_SQUARES, <real>scale, work, variant, one, bundle, d, out)
    # With the number of features a constant, the points of a tile stay in registers.
    if d == 2:
        return hausdorff_with_term(SQUARES, <real>1, work, variant, one, bundle, 2, out)
    if d == 3:
        return hausdorff_with_term(SQUARES, <real>1, work, variant, one, bundle, 3, out)
    return hausdorff_with_term(SQUARES, <real>1, work, variant, one, bundle, d, out)


cdef class PointSets(SequenceSource):
    cdef Variant variant
    cdef bint directed

    def __init__(self, rows, columns, bint by_mean, double quantile, double sum_factor, bint directed):
        self.hold(rows, columns, 1)
        self.variant.by_mean, self.variant.quantile = by_mean, quantile
        self.variant.sum_factor, self.directed, self.scales = 0 if directed else sum_factor, directed, True

    cdef int measure(
        self, Workspace work, Sequence one, const Bundle* bundle, bint bundle_is_rows, double scale, void* out
    ) except -1 nogil:
        cdef Variant variant = self.variant
        variant.from_one = not (self.directed and bundle_is_rows)
        variant.from_bundle = not self.directed or bundle_is_rows
        if self.single:
            return hausdorff(scale, work, variant, one, bundle, self.n_features, <float*>out)
        return hausdorff(scale, work, variant, one, bundle, self.n_features, <double*>out)
