# The tile: a few rows against a few registers of prototypes, summed over features in their order.
#
# Each lane is one prototype, so a cell's value does not depend on its neighbours, the tile's shape or the batch.
# Differences are taken first: |x|^2 - 2xy + |y|^2 would lose the answer on offset or near-duplicate data.

cpdef enum Term:
    SQUARES = 1
    SCALED_SQUARES
    MAGNITUDES
    LARGEST_MAGNITUDE
    CUBES
    WHOLE_POWERS
    POWERS
    MISMATCHES
    PRODUCTS
    # abs(x + z), and abs(x - z) / (abs(x) + abs(z))
    SUMS
    RATIOS
    # Four times the Jensen-Shannon divergence.
    DIVERGENCES
    # These two leave out a feature that is NaN on either side. The second counts at most 1 for each.
    KNOWN_SQUARES
    KNOWN_MAGNITUDES
    # The features are words of 64 bits.
    DIFFERING_BITS
    DIFFERING_BITS_BY_VPOPCNT
    # The features are words of four bytes, and the totals whole numbers in the lanes' bits.
    BYTES
    SMALL_BYTES
    BYTES_BY_VNNI


cdef enum:
    MOST_TILE_ROWS = 6
    TILE_SIZE = 16


cdef inline bint counts_bits(Term term) noexcept nogil:
    return term == DIFFERING_BITS or term == DIFFERING_BITS_BY_VPOPCNT


cdef inline Lanes[real] add_term(Term term, real p, Lanes[real] total, Lanes[real] x, Lanes[real] z) noexcept nogil:
    """`p` is the exponent, or for SCALED_SQUARES a factor on the difference."""
    if term == PRODUCTS:
        return x.times_plus(z, total)
    if term == MISMATCHES:
        return x.if_equal(z, total, total + Lanes[real].all(1))
    if counts_bits(term):
        return total.plus_differing_bits(x, z, term == DIFFERING_BITS_BY_VPOPCNT)
    if term >= BYTES:
        return total.plus_byte_products(x, z, term == SMALL_BYTES, term == BYTES_BY_VNNI)
    if term == SUMS:
        return plus((x + z).abs(), total, p)
    cdef Lanes[real] difference = x - z
    # The greater of the old total and the new one is the old one if the term is NaN, as 0 / 0 is.
    if term == RATIOS:
        return total.max(total + difference.abs() / (x.abs() + z.abs()))
    if term == DIVERGENCES:
        return total.max((x + z).times_plus(divergence(difference.abs() / (x + z)), total))
    if term == KNOWN_SQUARES:
        return total.max(difference.times_plus(difference, total))
    if term == KNOWN_MAGNITUDES:
        x = Lanes[real].all(1)
        return total.max(total + x.if_less(difference.abs(), x, difference.abs()))
    if term == SCALED_SQUARES:
        difference = difference * Lanes[real].all(p)
    if term == SQUARES or term == SCALED_SQUARES:
        return difference.times_plus(difference, total)
    if term == MAGNITUDES:
        return plus(difference.abs(), total, p)
    if term == LARGEST_MAGNITUDE:
        return total.max(difference.abs())
    if term == CUBES:
        return (difference * difference).times_plus(difference.abs(), total)
    if term == WHOLE_POWERS:
        return total + whole_power(difference.abs(), <int>p)
    return total + power(difference.abs(), p)


cdef inline Lanes[real] add_weighted_term(
    Term term, real p, Lanes[real] weight, Lanes[real] total, Lanes[real] x, Lanes[real] z
) noexcept nogil:
    """The weight multiplies the difference under a norm, and otherwise the term."""
    cdef Lanes[real] zero = Lanes[real].all(0)
    if term == SQUARES or term == MAGNITUDES or term == LARGEST_MAGNITUDE or term == POWERS:
        return add_term(term, p, total, (x - z) * weight, zero)
    return add_term(term, p, zero, x, z).times_plus(weight, total)


cdef inline void tile(
    Term term, real p, const real* weights, const real** rows, int n_rows, const real* panel, Py_ssize_t panel_step,
    int n_registers, Py_ssize_t first, Py_ssize_t stop, Lanes[real]* totals,
) noexcept nogil:
    """totals[r * n_registers + v] sums features first to stop of rows[r] against those at panel + v * panel_step."""
    cdef Lanes[real] x
    cdef Lanes[real] z[4]
    cdef Py_ssize_t k
    cdef int r, v
    for r in range(n_rows * n_registers):
        totals[r] = Lanes[real].all(0)
    for k in range(first, stop):
        for v in range(n_registers):
            z[v] = Lanes[real].load(panel + v * panel_step + k * lanes_of(panel))
        for r in range(n_rows):
            x = Lanes[real].all_bits(rows[r] + k) if term >= DIFFERING_BITS else Lanes[real].all(rows[r][k])
            for v in range(n_registers):
                if weights:
                    totals[r * n_registers + v] = add_weighted_term(
                        term, p, Lanes[real].all(weights[k]), totals[r * n_registers + v], x, z[v]
                    )
                else:
                    totals[r * n_registers + v] = add_term(term, p, totals[r * n_registers + v], x, z[v])
    for r in range(n_rows * n_registers if counts_bits(term) else 0):
        totals[r] = totals[r].counts_as_numbers()


cdef inline Py_ssize_t run_length(Py_ssize_t n_features, Py_ssize_t itemsize) noexcept nogil:
    """Features are summed in runs, and then the runs, so that rounding grows only as the root of their number."""
    if n_features <= 65536:
        return min(n_features, 1024 // itemsize)
    return round_up(<Py_ssize_t>sqrt(n_features), 16)


cdef inline void tile_in_runs(
    Term term, real p, const real* weights, const real** rows, int n_rows, const real* panel, Py_ssize_t panel_step,
    int n_registers, Py_ssize_t d, Lanes[real]* totals,
) noexcept nogil:
    """The tile over all d features."""
    cdef Lanes[real] more[TILE_SIZE]
    cdef Py_ssize_t run = run_length(d, sizeof(real))
    cdef Py_ssize_t feature = run
    cdef int cell
    tile(term, p, weights, rows, n_rows, panel, panel_step, n_registers, 0, run, totals)
    while feature < d:
        tile(term, p, weights, rows, n_rows, panel, panel_step, n_registers, feature, min(feature + run, d), more)
        for cell in range(n_rows * n_registers):
            totals[cell] = combine(GREATEST if term == LARGEST_MAGNITUDE else SUM, totals[cell], more[cell])
        feature += run


cdef void pack(const real* data, Py_ssize_t n_features, Span objects, Py_ssize_t depth, real* panel) noexcept nogil:
    """Lay `depth` features of the objects out as [register][feature][lane]. Spare lanes repeat the last object."""
    cdef Lanes[real] square[16]
    cdef const real* sources[16]
    cdef Py_ssize_t group, k, ahead
    cdef int i, width = lanes_of(data)
    for group in range((objects.count + width - 1) // width):
        for i in range(width):
            sources[i] = data + at(objects, min(group * width + i, objects.count - 1)) * n_features
        # Reading many rows at once defeats the hardware's prefetcher. Unless listed, the next group follows in memory.
        k, ahead = 0, 384 if objects.indices else width * n_features * sizeof(real)
        while k + width <= depth:
            for i in range(width):
                square[i] = Lanes[real].load(sources[i] + k)
                prefetch(<const void*>(<size_t>(sources[i] + k) + ahead))
            transpose(square)
            for i in range(width):
                square[i].store(panel + (k + i) * width)
            k += width
        if k < depth:
            for i in range(width):
                square[i] = Lanes[real].load_first(sources[i] + k, depth - k, 0)
            transpose(square)
            for i in range(width):
                if k + i < depth:
                    square[i].store(panel + (k + i) * width)
        panel += depth * width


cdef void copy_transposed(
    const real* block, Py_ssize_t block_stride, Py_ssize_t n_rows, Py_ssize_t n_columns, real* out, Py_ssize_t stride
) noexcept nogil:
    """out[j * stride + i] = block[i * block_stride + j]"""
    cdef Lanes[real] square[16]
    cdef int k, width = lanes_of(block)
    cdef Py_ssize_t i, j = 0, whole_rows
    while j < n_columns:
        whole_rows = n_rows // width * width if j + width <= n_columns else 0
        i = 0
        while i < whole_rows:
            for k in range(width):
                square[k] = Lanes[real].load(block + (i + k) * block_stride + j)
            transpose(square)
            for k in range(width):
                square[k].store(out + (j + k) * stride + i)
            i += width
        for i in range(whole_rows, n_rows):
            for k in range(min(width, n_columns - j)):
                out[(j + k) * stride + i] = block[i * block_stride + j + k]
        j += width


cdef void transpose_block(bint single, Block block, void* out, Py_ssize_t stride) noexcept nogil:
    if single:
        copy_transposed(<const float*>block.cells, block.stride, block.n_rows, block.n_columns, <float*>out, stride)
    else:
        copy_transposed(<const double*>block.cells, block.stride, block.n_rows, block.n_columns, <double*>out, stride)
