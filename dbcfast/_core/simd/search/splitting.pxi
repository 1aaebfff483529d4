# Cutting rows into equal parts of near rows, by counting sorts. Rows close to a cut may fall on either side of it.
#
# The sorts are stable, so equal rows stay in the order of their positions.

cdef enum:
    # The feature to split by is judged on so many rows.
    SPREAD_ROWS = 24
    MOST_BUCKETS = 1024
    # Each round sorts only the bucket that holds a cut. Wild values and ties take several.
    MOST_ROUNDS = 12


# The rows are some `objects` of an array. Each array has room for all that are being split.
cdef struct Splitter:
    Py_ssize_t n_features
    Span objects
    Py_ssize_t* spare
    uint16_t* buckets


# The feature in which a sample varies most, and whether by far.
cdef struct Spread:
    Py_ssize_t feature
    double low
    double high
    bint stands_out


cdef inline const real* row_at(const Splitter* splitter, const real* data, Py_ssize_t position) noexcept nogil:
    return data + at(splitter.objects, position) * splitter.n_features


cdef Spread widest(
    const Splitter* splitter, const real* data, const Py_ssize_t* order, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i, k = 0, d = splitter.n_features
    cdef const real* rows[SPREAD_ROWS]
    cdef Lanes[real] first, gap, total, square
    cdef real variances[16]
    cdef real best = -1, second = -1
    cdef Spread spread = Spread(0, INFINITY, -INFINITY, False)
    cdef int lane
    for i in range(SPREAD_ROWS):
        rows[i] = row_at(splitter, data, order[<size_t>(i * count) // SPREAD_ROWS])
    while k < d:
        first, total = load_some(rows[0] + k, d - k, <real>0), Lanes[real].all(0)
        square = total
        for i in range(1, SPREAD_ROWS):
            gap = load_some(rows[i] + k, d - k, <real>0) - first
            total, square = total + gap, gap.times_plus(gap, square)
        (square - total * total * Lanes[real].all(<real>(1.0 / SPREAD_ROWS))).store(variances)
        for lane in range(min(lanes_of(data), d - k)):
            spread.feature = k + lane if variances[lane] > best else spread.feature
            best, second = max(best, variances[lane]), max(second, min(best, variances[lane]))
        k += lanes_of(data)
    for i in range(SPREAD_ROWS):
        spread.low, spread.high = min(spread.low, rows[i][spread.feature]), max(spread.high, rows[i][spread.feature])
    spread.stands_out = best > 4 * second
    return spread


cdef void sort_around(
    const Splitter* splitter, const real* data, Spread spread, Py_ssize_t* order, Py_ssize_t first, Py_ssize_t count,
    const Py_ssize_t* cuts, int n_cuts, Py_ssize_t slack, int n_rounds,
) noexcept nogil:
    """Sort `count` rows from `first` on by a feature, until no more than `slack` are in doubt at any cut."""
    cdef Py_ssize_t ends[MOST_BUCKETS + 1]
    cdef Py_ssize_t i, start, stop, n_buckets = min(<Py_ssize_t>MOST_BUCKETS, 8 + count // 4)
    cdef Py_ssize_t* own = order + first
    cdef Splitter local = splitter[0]
    cdef const real* column = data + spread.feature
    cdef double value, factor = n_buckets / (spread.high - spread.low), last = n_buckets - 1
    cdef int cut = 0, n_inside
    cdef Spread inner
    if not 0 < factor < INFINITY:
        return
    memset(ends, 0, (n_buckets + 1) * sizeof(Py_ssize_t))
    for i in range(count):
        local.buckets[i] = <int>clipped((row_at(&local, column, own[i])[0] - spread.low) * factor, last)
    for i in range(count):
        ends[local.buckets[i] + 1] += 1
    for i in range(n_buckets):
        ends[i + 1] += ends[i]
    for i in range(count):
        local.spare[ends[local.buckets[i]]] = own[i]
        ends[local.buckets[i]] += 1
    memcpy(own, local.spare, count * sizeof(Py_ssize_t))
    while cut < n_cuts and n_rounds < MOST_ROUNDS:
        i = lower_bound(&ends[0], &ends[n_buckets], cuts[cut] - first) - &ends[0]
        start, stop, n_inside = first + (ends[i - 1] if i else 0), first + ends[i], 0
        while cut + n_inside < n_cuts and cuts[cut + n_inside] < stop:
            n_inside += 1
        if n_inside and stop - start > slack:
            inner = Spread(spread.feature, INFINITY, -INFINITY, False)
            for i in range(start, stop):
                value = row_at(splitter, column, order[i])[0]
                inner.low, inner.high = min(inner.low, value), max(inner.high, value)
            # Ties are sorted by other features, so that few rows have copies on both sides of a cut.
            inner = inner if inner.low < inner.high else widest(splitter, data, order + start, stop - start)
            sort_around(splitter, data, inner, order, start, stop - start, cuts + cut, n_inside, slack, n_rounds + 1)
        cut += max(1, n_inside)


cdef inline double clipped(double value, double most) noexcept nogil:
    value = value if value > 0 else 0
    return value if value < most else most


cdef int split_evenly(
    Workspace work, const Splitter* splitter, const real* data, Py_ssize_t* order, Py_ssize_t count, Py_ssize_t size
) except -1 nogil:
    """Cut rows across their widest feature, again and again, into parts of `size` and a last smaller one."""
    if count <= size:
        return 0
    cdef Spread spread = widest(splitter, data, order, count)
    cdef Py_ssize_t n_parts = (count + size - 1) // size
    cdef Py_ssize_t cuts[5]
    # Four slices cost one sort, and are as good as two halvings if every other feature will be cut as often.
    cdef bint is_deep = count >> min(2 * splitter.n_features, 60) >= 32
    cdef int i, n_slices = 4 if n_parts >= 4 and (is_deep or spread.stands_out) else 2
    for i in range(n_slices + 1):
        cuts[i] = min(count, (n_parts * i >> n_slices // 2) * size)
    sort_around(splitter, data, spread, order, 0, count, cuts + 1, n_slices - 1, 8 + count // 256, 0)
    work.spend(3.0 * count)
    for i in range(n_slices):
        split_evenly(work, splitter, data, order + cuts[i], cuts[i + 1] - cuts[i], size)
    return 0


cdef int equip(Splitter* splitter, Workspace scratch, Py_ssize_t d, Span objects) except -1 nogil:
    splitter[0] = Splitter(
        d, objects, <Py_ssize_t*>scratch.reserve(PANEL_BUFFER, objects.count * sizeof(Py_ssize_t)),
        <uint16_t*>scratch.reserve(LINE_BUFFER, objects.count * sizeof(uint16_t)),
    )
    return 0
