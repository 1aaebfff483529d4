# Functions of whole registers. `cdef inline` always inlines here, so a constant argument specialises a function.

cdef inline int lanes_of(const real* _typed) noexcept nogil:
    return LANE_BYTES // sizeof(real)


cdef inline real largest_finite(const real* _typed) noexcept nogil:
    return FLT_MAX if real is float else DBL_MAX


cdef inline Lanes[real] load_some(const real* source, Py_ssize_t count, real rest) noexcept nogil:
    """Up to a register of the `count` values that are left."""
    if count >= lanes_of(source):
        return Lanes[real].load(source)
    return Lanes[real].load_first(source, max(count, 0), rest)


cdef inline void store_some(Lanes[real] values, real* target, Py_ssize_t count) noexcept nogil:
    if count >= lanes_of(target):
        values.store(target)
    else:
        values.store_first(target, count)


cdef inline Lanes[real] plus(Lanes[real] a, Lanes[real] b, real one) noexcept nogil:
    """a + b, by a multiply-add on pipes that would be idle. The compiler must not know that `one` is 1."""
    return a.times_plus(Lanes[real].all(one), b) if LANE_BYTES > 16 else a + b


cdef inline bint all_at_most(Lanes[real] a, Lanes[real] b) noexcept nogil:
    return a.at_most(b) == (1u << (LANE_BYTES // sizeof(real))) - 1


cdef enum Fold:
    SUM
    LEAST
    GREATEST


cdef inline Lanes[real] combine(Fold how, Lanes[real] a, Lanes[real] b) noexcept nogil:
    if how == SUM:
        return a + b
    return a.min(b) if how == LEAST else a.max(b)


cdef inline real fold(Fold how, Lanes[real] values) noexcept nogil:
    """Combine the lanes of one register."""
    cdef int level
    for level in range(lowest_bit(LANE_BYTES // sizeof(real))):
        values = combine(how, values, values.odd_groups(values, 1 << level))
    return values.get(0)


cdef inline void exchange_blocks(Lanes[real]* square, int size) noexcept nogil:
    cdef Lanes[real] a, b
    cdef int pair, i, width = LANE_BYTES // sizeof(real)
    for pair in range(width // 2 if size < width else 0):
        i = pair + (pair & -size)
        a, b = square[i], square[i + size]
        square[i], square[i + size] = a.even_groups(b, size), a.odd_groups(b, size)


cdef inline void transpose(Lanes[real]* square) noexcept nogil:
    """Transpose as many registers as there are lanes, by exchanging ever larger blocks across the diagonal."""
    exchange_blocks(square, 1)
    exchange_blocks(square, 2)
    exchange_blocks(square, 4)
    exchange_blocks(square, 8)


cdef inline Lanes[real] horner(Lanes[real] total, Lanes[real] x, double coefficient) noexcept nogil:
    return total.times_plus(x, Lanes[real].all(<real>coefficient))


cdef inline Lanes[real] log2(Lanes[real] x) noexcept nogil:
    """For normal x. The polynomials are Chebyshev fits of log2((1 + s) / (1 - s)) / s, in s squared."""
    cdef Lanes[real] one = Lanes[real].all(1), significand = x.significand()
    cdef Lanes[real] s = (significand - one) / (significand + one)
    cdef Lanes[real] z = s * s, total
    if real is float:
        total = horner(Lanes[real].all(0.5957787816766621), z, 0.9615885239635291)
        total = horner(total, z, 2.885390422995362)
    else:
        total = horner(Lanes[real].all(0.24293824606326322), z, 0.26144245557136553)
        total = horner(horner(total, z, 0.3206164421244846), z, 0.4121984013068434)
        total = horner(horner(total, z, 0.5770780172508729), z, 0.9617966939243245)
        total = horner(total, z, 2.885390081777927)
    return total.times_plus(s, x.exponent())


cdef inline Lanes[real] exp2(Lanes[real] x) noexcept nogil:
    """Saturates to 0 and infinity. The polynomials are Chebyshev fits of (2 ** f - 1) / f on [-1/2, 1/2]."""
    cdef real bias = 127 if real is float else 1023
    x = x.max(Lanes[real].all(-bias)).min(Lanes[real].all(bias + 1))
    cdef Lanes[real] f = x - x.rounded(), total
    if real is float:
        total = horner(Lanes[real].all(0.0013381302537320797), f, 0.009666368515385448)
        total = horner(horner(total, f, 0.05550381013796457), f, 0.2402234903802036)
    else:
        total = horner(Lanes[real].all(7.070977866508138e-09), f, 1.0205905413765595e-07)
        total = horner(horner(total, f, 1.3215451633221434e-06), f, 1.5252672924850737e-05)
        total = horner(horner(total, f, 0.00015403530424776529), f, 0.0013333558200794592)
        total = horner(horner(total, f, 0.009618129107618665), f, 0.05550410866465167)
        total = horner(total, f, 0.24022650695910075)
    return horner(horner(total, f, 0.6931471805599453), f, 1) * x.two_to_rounded()


cdef inline Lanes[real] power(Lanes[real] x, real p) noexcept nogil:
    """x ** p for finite x >= 0, with subnormal x taken as 0."""
    cdef Lanes[real] smallest = Lanes[real].all(FLT_MIN if real is float else DBL_MIN)
    return x.if_less(smallest, Lanes[real].all(0), exp2(log2(x) * Lanes[real].all(p)))


cdef inline Lanes[real] arcsine(Lanes[real] x) noexcept nogil:
    """For x from 0 to 1, by Taylor's series. Above a half, from the arcsine of sqrt((1 - x) / 2)."""
    cdef Lanes[real] half = Lanes[real].all(0.5)
    cdef Lanes[real] z = half.if_less(x, half - half * x, x * x)
    cdef Lanes[real] total = Lanes[real].all(1)
    cdef int k
    for k in range(22 if real is double else 9, 0, -1):
        total = horner(total, z * Lanes[real].all(<real>((k - 0.5) * (k - 0.5) / (k * (k + 0.5)))), 1)
    return half.if_less(x, horner(z.sqrt() * total, Lanes[real].all(-2), 1.5707963267948966), x * total)


cdef inline Lanes[real] divergence(Lanes[real] t) noexcept nogil:
    """(1 + t) ln(1 + t) + (1 - t) ln(1 - t) for t from 0 to 1. Near 0 its terms cancel, so a series takes over."""
    cdef Lanes[real] more = Lanes[real].all(1) + t, less = Lanes[real].all(1) - t
    cdef Lanes[real] series = Lanes[real].all(0), z = t * t
    cdef int k
    for k in range(8 if real is double else 4, 0, -1):
        series = horner(series, z, 1.0 / (k * (2 * k - 1)))
    cdef Lanes[real] logs = more.times_plus(log2(more), less * log2(less)) * Lanes[real].all(0.6931471805599453)
    return t.if_less(Lanes[real].all(0.125), series * z, logs)


cdef inline Lanes[real] whole_power(Lanes[real] x, int p) noexcept nogil:
    """x ** p for 1 <= p < 32, by squaring."""
    cdef Lanes[real] result = x if p & 1 else Lanes[real].all(1)
    cdef int bit
    for bit in range(1, 5):
        if p >> bit == 0:
            break
        x = x * x
        if p >> bit & 1:
            result = result * x
    return result
