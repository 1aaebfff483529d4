# The cheapest alignment of one series with each of a bundle, a series to a lane.
#
# Every elastic distance is one recurrence: a cell is reached from the one before it on the diagonal, above it or to
# its left. They differ in what those steps cost, and in the cost of the table's borders.

cpdef enum Steps:
    DTW
    ADTW
    FRECHET
    LCSS
    ERP
    MSM
    TWE


cdef struct Rule:
    # ADTW's penalty, LCSS's epsilon, ERP's g, MSM's c, or TWE's nu + lambda.
    double constant
    # TWE's nu.
    double stiffness
    Py_ssize_t window


# The registers that one alignment works in. `own` and `bundled` hold what `point_values` gives for the two sides.
cdef struct Table:
    void* line
    # By j - i, for step i of the one series and step j of the other: 0, or infinity outside a lane's window.
    const void* barriers
    # Likewise: what TWE charges for matching them.
    const void* lags
    const void* own
    const void* bundled
    # The least and greatest j - i that any lane allows.
    Py_ssize_t lowest
    Py_ssize_t highest


cdef inline bint has_point_values(Steps steps) noexcept nogil:
    return steps == ERP or steps == MSM or steps == TWE


cdef void point_values(
    Steps steps, real constant, const real* points, bint is_bundle, Py_ssize_t length, Py_ssize_t d, Lanes[real]* out
) noexcept nogil:
    """For each point, the cost of leaving it unmatched. For MSM, which has one channel, its rise from the last."""
    cdef Lanes[real] gap, total, other = Lanes[real].all(constant)
    cdef Py_ssize_t i, k, width = lanes_of(points)
    for i in range(length):
        total = Lanes[real].all(0)
        for k in range(i * d, (i + 1) * d):
            gap = Lanes[real].load(points + k * width) if is_bundle else Lanes[real].all(points[k])
            if steps != ERP:
                k -= d if i else 0
                other = Lanes[real].load(points + k * width) if is_bundle else Lanes[real].all(points[k])
            gap = gap - other
            total = gap.times_plus(gap, total)
        out[i] = gap if steps == MSM else gap.abs() if d == 1 else total.sqrt()
        if steps == TWE:
            out[i] = out[i] + Lanes[real].all(constant)


cdef inline void point_gaps(
    Steps steps, Term term, real scale, const real** points, int n_points, const real* bundled, Py_ssize_t d,
    Lanes[real]* gaps,
) noexcept nogil:
    """Some points against a bundled one: the squared distance, the distance, or for MSM the difference."""
    cdef int r
    if steps == DTW or steps == ADTW or steps == FRECHET or d > 1:
        squared_gaps(term, scale, points, n_points, bundled, 0, 1, d, gaps)
        for r in range(n_points if steps == LCSS or steps == ERP or steps == TWE else 0):
            gaps[r] = gaps[r].sqrt()
        return
    for r in range(n_points):
        gaps[r] = plus(Lanes[real].all(points[r][0]), Lanes[real].all(0) - Lanes[real].load(bundled), scale)
        gaps[r] = gaps[r] if steps == MSM else gaps[r].abs()


cdef inline Lanes[real] plus_nearer_to_zero(Lanes[real] total, Lanes[real] rise, Lanes[real] gap) noexcept nogil:
    """Add the lesser of two magnitudes, or nothing if the signs differ. What depends on `rise` alone is hoisted."""
    cdef Lanes[real] zero = Lanes[real].all(0)
    cdef Lanes[real] sign = rise.if_less(zero, Lanes[real].all(-1), Lanes[real].all(1))
    return gap.max(rise.min(zero)).min(rise.max(zero)).times_plus(sign, total)


cdef inline Lanes[real] cheapest(
    Steps steps, Lanes[real] constant, Lanes[real] gap, Lanes[real] own, Lanes[real] other, Lanes[real] diagonal,
    Lanes[real] above, Lanes[real] left, real one,
) noexcept nogil:
    """The cost of a cell. `own` and `other` are its two points' `point_values`."""
    cdef Lanes[real] zero = Lanes[real].all(0)
    if steps == DTW:
        return gap + diagonal.min(above).min(left)
    if steps == ADTW:
        return gap + diagonal.min(left.min(above) + constant)
    if steps == FRECHET:
        return gap.max(diagonal.min(above).min(left))
    if steps == LCSS:
        return constant.if_less(gap, diagonal, diagonal - Lanes[real].all(1)).min(left).min(above)
    if steps == MSM:
        left, above = plus_nearer_to_zero(left, zero - other, gap), plus_nearer_to_zero(above, own, gap)
        return plus(diagonal, gap.abs(), one).min(left.min(above) + constant)
    return plus(diagonal, gap, one).min(left + other).min(above + own)


cdef inline void advance(
    Steps steps, Term term, real scale, Rule rule, const real* series, Py_ssize_t i, int n_steps, const Bundle* bundle,
    Py_ssize_t d, Table table,
) noexcept nogil:
    """Advance the line, of least costs up to step i - 1, by several steps at once, which hides their latency."""
    cdef const real* points[5]
    cdef real values[5]
    cdef Lanes[real] gaps[5]
    cdef Lanes[real] earlier[5]
    cdef Lanes[real] left[4]
    cdef Lanes[real] diagonal[4]
    cdef Lanes[real] own[4]
    cdef Lanes[real] above, gap, infinity = Lanes[real].all(INFINITY), constant = Lanes[real].all(<real>rule.constant)
    cdef Lanes[real] other = infinity
    cdef Lanes[real]* line = <Lanes[real]*>table.line
    cdef Py_ssize_t j, first = max(0, i + table.lowest), stop = min(bundle.longest, i + n_steps + table.highest)
    cdef Py_ssize_t point_size = d * lanes_of(series)
    cdef const real* bundled = <const real*>bundle.points
    # TWE also matches the points before each pair, so it measures one more.
    cdef int r, extra = steps == TWE
    for r in range(n_steps + extra):
        points[r], earlier[r] = series + max(0, i + r - extra) * d, Lanes[real].all(0)
        if d == 1:
            # A copy cannot change when the line does, and so stays in a register.
            values[r] = points[r][0]
            points[r] = &values[r]
    if extra and first:
        point_gaps(steps, term, scale, points, n_steps, bundled + (first - 1) * point_size, d, earlier)
    above = line[first - 1]
    for r in range(n_steps):
        own[r] = (<const Lanes[real]*>table.own)[i + r] if has_point_values(steps) else infinity
        diagonal[r] = above
        above = infinity if first or not (steps == ERP or steps == LCSS) else above + own[r] if steps == ERP else above
        left[r] = above
    line[first - 1] = above
    for j in range(first, stop):
        point_gaps(steps, term, scale, points, n_steps + extra, bundled + j * point_size, d, gaps)
        above = line[j]
        if has_point_values(steps):
            other = (<const Lanes[real]*>table.bundled)[j]
        for r in range(n_steps):
            gap = gaps[r + extra]
            if extra:
                gap = plus(plus(gap, earlier[r], scale), Lanes[real].all((<const real*>table.lags)[j - i - r]), scale)
                earlier[r] = gaps[r]
            # Where every step pays the gap, the barrier need not wait for the cell.
            if table.barriers and steps <= FRECHET:
                gap = gap + (<const Lanes[real]*>table.barriers)[j - i - r]
            left[r] = cheapest(steps, constant, gap, own[r], other, diagonal[r], above, left[r], scale)
            if table.barriers and steps > FRECHET:
                left[r] = left[r] + (<const Lanes[real]*>table.barriers)[j - i - r]
            diagonal[r] = above
            above = left[r]
        line[j] = above


cdef inline int advance_all(
    Steps steps, Term term, real scale, Rule rule, Workspace work, const real* series, Py_ssize_t length,
    const Bundle* bundle, Py_ssize_t d, Table table,
) except -1 nogil:
    cdef Py_ssize_t i = 0, row_work = d * min(bundle.longest, table.highest - table.lowest)
    while i + 4 <= length:
        advance(steps, term, scale, rule, series, i, 4, bundle, d, table)
        i += 4
        if row_work > 200:
            work.spend(4 * row_work)
    while i < length:
        advance(steps, term, scale, rule, series, i, 1, bundle, d, table)
        i += 1
    return 0


cdef inline int advance_with_steps(
    Steps steps, real scale, Rule rule, Workspace work, Sequence one, const Bundle* bundle, Py_ssize_t d, Table table
) except -1 nogil:
    cdef const real* series = <const real*>one.points
    if (steps == DTW or steps == FRECHET) and scale != 1:
        return advance_all(steps, SCALED_SQUARES, scale, rule, work, series, one.length, bundle, d, table)
    if (d == 1 or steps == MSM) and table.barriers == NULL:
        # Said again, so that the loop is built without the test.
        table.barriers = NULL
        return advance_all(steps, SQUARES, scale, rule, work, series, one.length, bundle, 1, table)
    if d == 1 or steps == MSM:
        return advance_all(steps, SQUARES, scale, rule, work, series, one.length, bundle, 1, table)
    return advance_all(steps, SQUARES, scale, rule, work, series, one.length, bundle, d, table)


cdef void set_barriers(
    Py_ssize_t window, Py_ssize_t length, const Bundle* bundle, Table* table, Lanes[real]* barriers
) noexcept nogil:
    """Each lane has a band of its own, widened by the difference in length."""
    cdef Lanes[real] offset, zero = Lanes[real].all(0), infinity = Lanes[real].all(INFINITY)
    cdef real below[16]
    cdef real beyond[16]
    cdef Py_ssize_t j
    cdef int lane
    table.lowest = table.highest = 0
    for lane in range(lanes_of(<const real*>below)):
        j = bundle.members[lane].length - length
        below[lane], beyond[lane] = min(j, 0) - window, max(j, 0) + window
        table.lowest, table.highest = min(table.lowest, min(j, 0) - window), max(table.highest, max(j, 0) + window)
    for j in range(max(-length, table.lowest - 4), min(bundle.longest, table.highest + 4)):
        offset = Lanes[real].all(<real>j)
        barriers[j] = offset.if_less(Lanes[real].load(below), infinity, zero)
        barriers[j] = Lanes[real].load(beyond).if_less(offset, infinity, barriers[j])
    table.barriers = barriers


cdef int align(
    Steps steps, real scale, Rule rule, Workspace work, Sequence one, const Bundle* bundle, Py_ssize_t d, real* out
) except -1 nogil:
    cdef Py_ssize_t j, both = one.length + bundle.longest
    cdef Lanes[real]* line = <Lanes[real]*>work.reserve(LINE_BUFFER, (3 * both + bundle.longest + 1) * LANE_BYTES) + 1
    cdef Lanes[real]* own = line + bundle.longest + both
    cdef Lanes[real]* bundled = own + one.length
    cdef real* lags = <real*>(own + both) + one.length
    cdef Table table = Table(line, NULL, lags, own, bundled, -one.length, bundle.longest)
    cdef double cost, shorter
    cdef int lane
    if rule.window < max(one.length, bundle.longest):
        set_barriers(rule.window, one.length, bundle, &table, line + both)
    if has_point_values(steps):
        point_values(steps, <real>rule.constant, <const real*>one.points, False, one.length, d, own)
        point_values(steps, <real>rule.constant, <const real*>bundle.points, True, bundle.longest, d, bundled)
    for j in range(-one.length, bundle.longest if steps == TWE else -one.length):
        lags[j] = 2 * rule.stiffness * fabs(j)
    (line - 1)[0] = Lanes[real].all(0)
    for j in range(bundle.longest):
        line[j] = Lanes[real].all(INFINITY)
    # Only these two may pass over the first points of a series.
    for j in range(min(bundle.longest, table.highest + 1) if steps == ERP or steps == LCSS else 0):
        line[j] = line[j - 1] + bundled[j] if steps == ERP else line[j - 1]
    if steps == DTW:
        advance_with_steps(DTW, scale, rule, work, one, bundle, d, table)
    elif steps == ADTW:
        advance_with_steps(ADTW, scale, rule, work, one, bundle, d, table)
    elif steps == FRECHET:
        advance_with_steps(FRECHET, scale, rule, work, one, bundle, d, table)
    elif steps == LCSS:
        advance_with_steps(LCSS, scale, rule, work, one, bundle, d, table)
    elif steps == ERP:
        advance_with_steps(ERP, scale, rule, work, one, bundle, d, table)
    elif steps == MSM:
        advance_with_steps(MSM, scale, rule, work, one, bundle, d, table)
    else:
        advance_with_steps(TWE, scale, rule, work, one, bundle, d, table)
    for lane in range(lanes_of(out)):
        cost, shorter = line[bundle.members[lane].length - 1].get(lane), min(one.length, bundle.members[lane].length)
        out[lane] = sqrt(cost) if steps == DTW or steps == FRECHET else 1 + cost / shorter if steps == LCSS else cost
    return 0


cdef class Series(SequenceSource):
    cdef Steps steps
    cdef Rule rule

    def __init__(self, rows, columns, Steps steps, Py_ssize_t window, double constant=0, double stiffness=0):
        self.hold(rows, columns, 4 if has_point_values(steps) else 1.5)
        if steps == MSM and self.n_features > 1:
            raise ValueError("MSM takes one channel at a time.")
        self.steps, self.rule, self.scales = steps, Rule(constant, stiffness, window), steps == DTW or steps == FRECHET

    cdef int measure(
        self, Workspace work, Sequence one, const Bundle* bundle, bint bundle_is_rows, double scale, void* out
    ) except -1 nogil:
        if self.single:
            return align(self.steps, <float>scale, self.rule, work, one, bundle, self.n_features, <float*>out)
        return align(self.steps, scale, self.rule, work, one, bundle, self.n_features, <double*>out)
