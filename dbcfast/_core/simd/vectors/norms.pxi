# Sources over rows of numbers: pack a strip of prototypes, then run the tile down the rows.

cdef int AS_PLAIN = cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST


cdef struct Norm:
    Term term
    double p
    bint rooted
    double divisor
    # Whether the divisor is a power of two, so that its inverse is exact.
    bint inverts
    const void* weights
    # Whether values must be checked: one below `least_trusted` may have lost terms to underflow.
    bint guarded
    double least_trusted


# One run of features of some rows, against the same run of a packed strip of columns.
cdef struct Strip:
    const void* data
    const void* weights
    Py_ssize_t n_features
    Span rows
    const void* panel
    Py_ssize_t n_columns
    Py_ssize_t depth
    bint first_run
    bint last_run
    Py_ssize_t stride


cdef inline int tile_rows(Term term) noexcept nogil:
    """Six rows by two registers just fit AVX2's sixteen, if the term needs no constant."""
    return 6 if LANE_BYTES == 32 and (term == SQUARES or term == PRODUCTS) else 4


cdef inline int tile_registers(Term term, bint weighted, int n_rows) noexcept nogil:
    """A long term needs many registers for itself, and hides its own latency."""
    if term == DIVERGENCES or term == RATIOS or (term == POWERS and (weighted or n_rows > 1)):
        return 1
    if weighted or term == KNOWN_MAGNITUDES or term == DIFFERING_BITS:
        return 2
    return 4 if n_rows == 1 else LANE_REGISTERS // 8


cdef inline Lanes[real] finish(Term term, const Norm* norm, Lanes[real] total) noexcept nogil:
    cdef Lanes[real] infinity = Lanes[real].all(INFINITY)
    if term == SQUARES and norm.rooted:
        return total.sqrt()
    if term == CUBES or term == WHOLE_POWERS or term == POWERS:
        return total.if_less(infinity, power(total, <real>(1 / norm.p)), infinity)
    if term == DIVERGENCES:
        return (total / Lanes[real].all(<real>norm.divisor)).sqrt()
    if term == SQUARES or term == MISMATCHES or term == KNOWN_MAGNITUDES or counts_bits(term):
        if norm.inverts:
            return total * Lanes[real].all(<real>(1 / norm.divisor))
        return total / Lanes[real].all(<real>norm.divisor)
    return total


cdef inline void fill_tile(
    Term term, const Norm* norm, const Strip* strip, const real** rows, int n_rows, Py_ssize_t column, int n_registers,
    const real* weights, real* out, Lanes[real]* extremes,
) noexcept nogil:
    """Add this run's totals to `out`. Only a tile of one register may be partly empty."""
    cdef Lanes[real] totals[TILE_SIZE]
    cdef Lanes[real] value
    cdef int r, v, width = lanes_of(out)
    cdef Py_ssize_t count = strip.n_columns - column if n_registers == 1 else width
    tile(
        term, <real>norm.p, weights, rows, n_rows, <const real*>strip.panel + column * strip.depth,
        width * strip.depth, n_registers, 0, strip.depth, totals,
    )
    out += column
    if not strip.first_run:
        for r in range(n_rows):
            for v in range(n_registers):
                value = load_some(out + r * strip.stride + v * width, count, <real>0)
                totals[r * n_registers + v] = combine(
                    GREATEST if term == LARGEST_MAGNITUDE else SUM, totals[r * n_registers + v], value
                )
    if strip.last_run and (term != SQUARES or norm.rooted or norm.divisor != 1):
        for r in range(n_rows * n_registers):
            totals[r] = finish(term, norm, totals[r])
    if strip.last_run and norm.guarded and (term == SQUARES or term == CUBES or term == WHOLE_POWERS or term == POWERS):
        for r in range(n_rows * n_registers):
            extremes[0], extremes[1] = extremes[0].min(totals[r]), extremes[1].max(totals[r])
    for r in range(n_rows):
        for v in range(n_registers):
            store_some(totals[r * n_registers + v], out + r * strip.stride + v * width, count)


cdef inline bint fill_rows(
    Term term, bint weighted, const Norm* norm, const Strip* strip, Py_ssize_t i, int n_rows, real* out
) noexcept nogil:
    """Fill a few rows across the strip, and tell whether all their values can be trusted."""
    cdef const real* rows[MOST_TILE_ROWS]
    cdef Lanes[real] extremes[2]
    cdef int r, width = lanes_of(out)
    cdef const real* weights = <const real*>strip.weights if weighted else NULL
    cdef int n_registers = tile_registers(term, weighted, n_rows)
    cdef Py_ssize_t column = 0, line
    cdef const real* upcoming
    for r in range(n_rows):
        rows[r] = <const real*>strip.data + at(strip.rows, i + r) * strip.n_features
    if strip.n_features > strip.depth:
        # Runs of features are too short for the hardware to see them coming.
        for r in range(min(n_rows, strip.rows.count - i - n_rows)):
            upcoming = <const real*>strip.data + at(strip.rows, i + n_rows + r) * strip.n_features
            for line in range(strip.depth * <Py_ssize_t>sizeof(real) // 64):
                prefetch(<const char*>upcoming + 64 * line)
    extremes[0], extremes[1] = Lanes[real].all(INFINITY), Lanes[real].all(0)
    while n_registers > 1 and column + n_registers * width <= strip.n_columns:
        fill_tile(term, norm, strip, rows, n_rows, column, n_registers, weights, out + i * strip.stride, extremes)
        column += n_registers * width
    while column < strip.n_columns:
        fill_tile(term, norm, strip, rows, n_rows, column, 1, weights, out + i * strip.stride, extremes)
        column += width
    return not (norm.guarded and strip.last_run) or (
        all_at_most(Lanes[real].all(<real>norm.least_trusted), extremes[0])
        and all_at_most(extremes[1], Lanes[real].all(largest_finite(out)))
    )


cdef inline Py_ssize_t fill_with_term(
    Term term, bint weighted, Norm norm, Strip strip, Py_ssize_t i, real* out
) noexcept nogil:
    while i + tile_rows(term) <= strip.rows.count:
        if not fill_rows(term, weighted, &norm, &strip, i, tile_rows(term), out):
            return i
        i += tile_rows(term)
    cdef Py_ssize_t doubtful = strip.rows.count, tail = i
    for i in range(tail, strip.rows.count):
        if not fill_rows(term, weighted, &norm, &strip, i, 1, out):
            doubtful = tail
    return doubtful


cdef Py_ssize_t fill_weighted(const Norm* norm, const Strip* strip, Py_ssize_t i, real* out) noexcept nogil:
    if norm.term == SQUARES:
        return fill_with_term(SQUARES, True, norm[0], strip[0], i, out)
    if norm.term == MAGNITUDES:
        return fill_with_term(MAGNITUDES, True, norm[0], strip[0], i, out)
    if norm.term == LARGEST_MAGNITUDE:
        return fill_with_term(LARGEST_MAGNITUDE, True, norm[0], strip[0], i, out)
    if norm.term == POWERS:
        return fill_with_term(POWERS, True, norm[0], strip[0], i, out)
    if norm.term == MISMATCHES:
        return fill_with_term(MISMATCHES, True, norm[0], strip[0], i, out)
    if norm.term == SUMS:
        return fill_with_term(SUMS, True, norm[0], strip[0], i, out)
    if norm.term == RATIOS:
        return fill_with_term(RATIOS, True, norm[0], strip[0], i, out)
    return fill_with_term(KNOWN_MAGNITUDES, True, norm[0], strip[0], i, out)


cdef Py_ssize_t fill_until_doubt(const Norm* norm, const Strip* strip, Py_ssize_t i, real* out) noexcept nogil:
    """Fill from row i, and stop after a tile's height of rows with a doubtful value. Return the first of those."""
    if norm.weights:
        return fill_weighted(norm, strip, i, out)
    if norm.term == SQUARES:
        return fill_with_term(SQUARES, False, norm[0], strip[0], i, out)
    if norm.term == MAGNITUDES:
        return fill_with_term(MAGNITUDES, False, norm[0], strip[0], i, out)
    if norm.term == LARGEST_MAGNITUDE:
        return fill_with_term(LARGEST_MAGNITUDE, False, norm[0], strip[0], i, out)
    if norm.term == CUBES:
        return fill_with_term(CUBES, False, norm[0], strip[0], i, out)
    if norm.term == WHOLE_POWERS:
        return fill_with_term(WHOLE_POWERS, False, norm[0], strip[0], i, out)
    if norm.term == POWERS:
        return fill_with_term(POWERS, False, norm[0], strip[0], i, out)
    if norm.term == MISMATCHES:
        return fill_with_term(MISMATCHES, False, norm[0], strip[0], i, out)
    if norm.term == SUMS:
        return fill_with_term(SUMS, False, norm[0], strip[0], i, out)
    if norm.term == RATIOS:
        return fill_with_term(RATIOS, False, norm[0], strip[0], i, out)
    if norm.term == DIVERGENCES:
        return fill_with_term(DIVERGENCES, False, norm[0], strip[0], i, out)
    if norm.term == KNOWN_SQUARES:
        return fill_with_term(KNOWN_SQUARES, False, norm[0], strip[0], i, out)
    if norm.term == KNOWN_MAGNITUDES:
        return fill_with_term(KNOWN_MAGNITUDES, False, norm[0], strip[0], i, out)
    if real is double:
        if norm.term == DIFFERING_BITS_BY_VPOPCNT and LANE_BYTES == 64:
            return fill_with_term(DIFFERING_BITS_BY_VPOPCNT, False, norm[0], strip[0], i, out)
        if counts_bits(norm.term):
            return fill_with_term(DIFFERING_BITS, False, norm[0], strip[0], i, out)
    return fill_with_term(PRODUCTS, False, norm[0], strip[0], i, out)


cdef inline unsigned doubtful_lanes(const Norm* norm, Lanes[real] values) noexcept nogil:
    cdef Lanes[real] least = Lanes[real].all(<real>norm.least_trusted)
    return values.at_most(least) & ~least.at_most(values) | Lanes[real].all(INFINITY).at_most(values)


cdef int repair_row(
    const Norm* norm, Workspace work, const real* x, const real* prototypes, Span columns, Py_ssize_t n_features,
    real* out,
) except -1 nogil:
    """Measure again, carefully, each cell that may have overflowed or underflowed. Return 0 if its square would."""
    cdef Py_ssize_t start = 0, j, n_repaired = 0
    cdef unsigned doubtful
    while start < columns.count:
        doubtful = doubtful_lanes(norm, load_some(out + start, columns.count - start, <real>0))
        doubtful &= (1u << min(columns.count - start, lanes_of(out))) - 1
        while doubtful:
            j = start + lowest_bit(doubtful)
            out[j] = careful_norm(
                x, prototypes + at(columns, j) * n_features, <const real*>norm.weights, n_features, norm.p
            )
            if out[j] != 0 and not norm.rooted:
                return 0
            doubtful &= doubtful - 1
            n_repaired += 1
        start += lanes_of(out)
    work.spend(n_repaired * (50.0 + 2 * n_features))
    return 1


cdef int fill_norms(
    const Norm* norm, Workspace work, const real* data, Span rows, const real* prototypes, Packed packed,
    Span columns, Py_ssize_t n_features, real* out, Py_ssize_t stride,
) except -1 nogil:
    """`packed` may hold the prototypes as the tile reads them. It serves any stretch that starts a register."""
    cdef bint is_packed = packed.cells != NULL and columns.indices == NULL and columns.start % lanes_of(out) == 0
    cdef Py_ssize_t run = run_length(n_features, sizeof(real)), start = 0, feature, i, doubtful
    # A strip is best kept in the first-level cache, unless the rows would then be fetched from afar for each one.
    cdef bint rows_are_near = rows.count < 16 or rows.count <= 256 and run == n_features
    cdef Py_ssize_t panel_bytes = (24 if rows_are_near else 256) * 1024, grain = 4 * lanes_of(out)
    cdef Py_ssize_t width = min(max(1, panel_bytes // (4 * run * LANE_BYTES)) * grain, columns.count)
    cdef real* panel = NULL
    if not is_packed:
        panel = <real*>work.reserve(PANEL_BUFFER, round_up(width, lanes_of(out)) * run * sizeof(real))
    cdef Span some
    cdef Strip strip
    strip.n_features, strip.rows, strip.panel, strip.stride = n_features, rows, panel, stride
    while start < columns.count:
        some = part(columns, start, min(width, columns.count - start))
        strip.n_columns = some.count
        feature = 0
        while feature < n_features:
            strip.data, strip.depth = data + feature, min(run, n_features - feature)
            strip.weights = <const real*>norm.weights + feature if norm.weights else NULL
            strip.first_run, strip.last_run = feature == 0, feature + run >= n_features
            if is_packed:
                strip.panel = <const real*>packed.cells + feature * packed.n_lanes + some.start * strip.depth
            else:
                pack(prototypes + feature, n_features, some, strip.depth, panel)
            doubtful = fill_until_doubt(norm, &strip, 0, out + start)
            while doubtful < rows.count:
                for i in range(doubtful, min(doubtful + tile_rows(norm.term), rows.count)):
                    if not repair_row(
                        norm, work, data + at(rows, i) * n_features, prototypes, some, n_features,
                        out + i * stride + start,
                    ):
                        return 0
                doubtful = fill_until_doubt(norm, &strip, doubtful + tile_rows(norm.term), out + start)
            feature += run
        start += width
    return 1


cdef class VectorSource(Source):
    """Rows of numbers on both sides, under a measure that gives the same bits with its arguments exchanged."""

    cdef object row_array, column_array
    cdef const void* row_data
    cdef const void* column_data
    cdef Py_ssize_t n_features

    cdef int hold(self, cnp.ndarray rows, cnp.ndarray columns) except -1:
        self.single = is_single(rows)
        self.n_features = cnp.PyArray_DIM(rows, 1)
        if self.single != is_single(columns) or self.n_features != cnp.PyArray_DIM(columns, 1):
            raise ValueError("Both sides must have the same precision and number of features.")
        self.row_array, self.row_data, self.n_rows = rows, cnp.PyArray_DATA(rows), cnp.PyArray_DIM(rows, 0)
        self.column_array, self.column_data = columns, cnp.PyArray_DATA(columns)
        self.n_columns = cnp.PyArray_DIM(columns, 0)
        return 0

    cdef int measure(
        self, Workspace work, bint squares, const void* data, Span rows, const void* prototypes, Span columns,
        void* out, Py_ssize_t stride,
    ) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        return self.fill_either_way(work, False, rows, columns, out, stride)

    cdef int fill_either_way(
        self, Workspace work, bint squares, Span rows, Span columns, void* out, Py_ssize_t stride
    ) except -1 nogil:
        cdef Py_ssize_t itemsize = 4 if self.single else 8
        if 4 * columns.count * itemsize > max(LANE_BYTES, 32) or rows.count <= 2 * columns.count:
            return self.measure(work, squares, self.row_data, rows, self.column_data, columns, out, stride)
        # So few columns would leave most lanes idle, so the rows take the lanes.
        cdef Block flipped
        flipped.n_rows, flipped.n_columns, flipped.stride = columns.count, rows.count, rows.count
        flipped.cells = out if stride == 1 else work.reserve(SWAP_BUFFER, rows.count * columns.count * itemsize)
        if not self.measure(work, squares, self.column_data, columns, self.row_data, rows, flipped.cells, rows.count):
            return 0
        if stride > 1:
            transpose_block(self.single, flipped, out, stride)
        return 1


cdef void chords_to_arcs(real* cells, Py_ssize_t count) noexcept nogil:
    cdef Lanes[real] half
    cdef Py_ssize_t j = 0
    while j < count:
        half = arcsine((load_some(cells + j, count - j, <real>0) * Lanes[real].all(0.5)).min(Lanes[real].all(1)))
        store_some(half + half, cells + j, count - j)
        j += lanes_of(cells)


cdef double term_cycles(Term term) noexcept:
    if term == POWERS or term == DIVERGENCES:
        return 16 if term == POWERS else 30
    if term == RATIOS or term == DIFFERING_BITS:
        return 4
    return 2 if term == WHOLE_POWERS or term == KNOWN_MAGNITUDES else 0.6


cdef class Norms(VectorSource):
    """A sum of one kind of term over the features, then its p-th root or its quotient by `divisor`.

    For the meaning of `weights`, see `add_weighted_term`. With `arcs`, rows lie on the unit sphere, and a cell is
    their angle.
    """

    cdef Norm norm, unrooted
    cdef cnp.ndarray weights
    cdef bint arcs
    cdef Panel panel

    def __init__(
        self, cnp.ndarray rows not None, columns not None, Term term, double p=1, bint rooted=False, double divisor=1,
        cnp.ndarray weights=None, bint arcs=False,
    ):
        if isinstance(columns, Panel):
            self.panel = columns
            columns = self.panel.rows
        self.hold(rows, columns)
        cdef double smallest = FLT_MIN if self.single else DBL_MIN, tolerance = 1e-6 if self.single else 1e-14
        cdef int exponent
        if weights is not None:
            self.weights = cnp.PyArray_FROM_OTF(weights, cnp.PyArray_TYPE(rows), AS_PLAIN)
            if cnp.PyArray_SIZE(weights) != self.n_features:
                raise ValueError(f"There are {len(weights)} weights for {self.n_features} features.")
            self.norm.weights = cnp.PyArray_DATA(self.weights)
            term = POWERS if term == CUBES or term == WHOLE_POWERS else term
        self.norm.inverts = frexp(divisor, &exponent) == 0.5
        self.norm.term, self.norm.p, self.norm.rooted, self.norm.divisor = term, p, rooted, divisor
        if rooted:
            # Every feature may lose a term of up to the smallest normal number, or its p-th power.
            self.norm.least_trusted = pow(self.n_features / tolerance, 1 / p) * pow(smallest, min(1, 1 / p))
            if p > 1e4:
                self.norm.least_trusted = INFINITY
        self.norm.guarded = rooted
        if rooted and p == 2 and weights is None and min(self.n_rows, self.n_columns) >= 64:
            # In a large job, one look at the data is cheaper than a look at each cell. Values that differ do so by
            # at least their last digit, and equal rows, which look like underflow, then need no second measuring.
            low = self.norm.least_trusted * (2.0 ** 25 if self.single else 2.0 ** 54)
            high = sqrt((FLT_MAX if self.single else DBL_MAX) / self.n_features) / 4
            self.norm.guarded = not (is_moderate(rows, low, high) and is_moderate(columns, low, high))
        self.unrooted = self.norm
        self.unrooted.rooted, self.unrooted.least_trusted = False, 1.001 * self.norm.least_trusted ** 2
        self.cell_ns = (self.n_features + 8) * term_cycles(term) * (1 if self.single else 2) / LANE_BYTES + arcs
        self.arcs = arcs

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        cdef Py_ssize_t i
        self.fill_either_way(work, False, rows, columns, out, stride)
        for i in range(rows.count if self.arcs else 0):
            if self.single:
                chords_to_arcs(<float*>out + i * stride, columns.count)
            else:
                chords_to_arcs(<double*>out + i * stride, columns.count)
        return 0

    cdef int search(
        self, Workspace work, Reduction reduction, Span rows, Span columns, double rival_ns
    ) except -1 nogil:
        cdef Route route = (<Nearest>reduction).route
        if route == SCAN or route == CHEAPEST and rival_ns < (SHORTEST_SEARCH_NS if self.panel is None else 1e3):
            return 0
        with gil:
            return search_norms(self, work, <Nearest>reduction, rows, columns, rival_ns)

    cdef int fill_squares(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        if self.norm.term != SQUARES or not self.norm.rooted or self.arcs:
            return 0
        return self.fill_either_way(work, True, rows, columns, out, stride)

    cdef int measure(
        self, Workspace work, bint squares, const void* data, Span rows, const void* prototypes, Span columns,
        void* out, Py_ssize_t stride,
    ) except -1 nogil:
        cdef const Norm* norm = &self.unrooted if squares else &self.norm
        cdef Packed packed
        packed.cells, packed.n_lanes = NULL, 0
        if self.panel is not None and prototypes == self.column_data:
            packed = self.panel.packed
        if self.single:
            return fill_norms(
                norm, work, <const float*>data, rows, <const float*>prototypes, packed, columns, self.n_features,
                <float*>out, stride,
            )
        return fill_norms(
            norm, work, <const double*>data, rows, <const double*>prototypes, packed, columns, self.n_features,
            <double*>out, stride,
        )


def as_floats(cnp.ndarray rows not None, cnp.ndarray columns not None, bint keeps_single=True):
    """Both arrays in plain layout, as float32 if both are and else as float64. Clean ones are not copied."""
    cdef bint single = cnp.PyArray_TYPE(rows) == cnp.NPY_FLOAT and cnp.PyArray_TYPE(columns) == cnp.NPY_FLOAT
    cdef int kind = cnp.NPY_FLOAT if single and keeps_single else cnp.NPY_DOUBLE
    clean = cnp.PyArray_FROM_OTF(rows, kind, AS_PLAIN)
    return clean, clean if columns is rows else cnp.PyArray_FROM_OTF(columns, kind, AS_PLAIN)
