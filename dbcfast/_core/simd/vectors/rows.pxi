# Passes over single rows, with the lanes across features.

cdef enum:
    RUN_ACROSS_FEATURES = 2048


cdef Py_ssize_t find_not_finite(const real* values, Py_ssize_t count) noexcept nogil:
    cdef Lanes[real] zero = Lanes[real].all(0)
    cdef Lanes[real] poison[4]
    cdef Py_ssize_t start = 0, stop, k
    cdef int v, width = lanes_of(values)
    while start < count:
        stop = min(start + 4096, count)
        for v in range(4):
            poison[v] = zero
        k = start
        while k + 4 * width <= stop:
            for v in range(4):
                # Zero times a number is NaN just when the number is not finite.
                poison[v] = Lanes[real].load(values + k + v * width).times_plus(zero, poison[v])
            k += 4 * width
        while k < stop:
            poison[0] = load_some(values + k, stop - k, <real>0).times_plus(zero, poison[0])
            k += width
        if not all_at_most(poison[0] + poison[1] + poison[2] + poison[3], zero):
            for k in range(start, stop):
                if not fabs(values[k]) < INFINITY:
                    return k
        start = stop
    return -1


def first_not_finite(cnp.ndarray array not None):
    """The flat position of the first NaN or infinity, or -1."""
    cdef bint single = is_single(array)
    cdef const void* values = cnp.PyArray_DATA(array)
    cdef Py_ssize_t count = cnp.PyArray_SIZE(array)
    return find_not_finite(<const float*>values, count) if single else find_not_finite(<const double*>values, count)


cdef bint is_plain_matrix(array) noexcept:
    return (
        cnp.PyArray_CheckExact(array) and cnp.PyArray_NDIM(array) == 2 and cnp.PyArray_SIZE(array) > 0
        and cnp.PyArray_TYPE(array) in (cnp.NPY_FLOAT, cnp.NPY_DOUBLE) and cnp.PyArray_ISCARRAY_RO(array)
    )


def is_clean_matrix(array):
    """Whether the kernels can take this object as it is: a finite 2-D float array in plain layout."""
    return is_plain_matrix(array) and first_not_finite(array) < 0


def are_real_rows(cnp.ndarray X not None, cnp.ndarray Y not None):
    """Whether both are 2-D, not empty, equally wide, and of types that float64 can stand for."""
    return holds_real_rows(X) and holds_real_rows(Y) and cnp.PyArray_DIM(X, 1) == cnp.PyArray_DIM(Y, 1)


cdef bint holds_real_rows(cnp.ndarray array) noexcept:
    cdef int kind = cnp.PyArray_TYPE(array)
    return (
        cnp.PyArray_NDIM(array) == 2 and cnp.PyArray_SIZE(array) > 0
        and (kind <= cnp.NPY_DOUBLE or kind == cnp.NPY_FLOAT16)
    )


def is_skinny_pair(X, Y):
    """Whether both are matching 2-D float arrays in plain layout, and one has only a few rows."""
    return (
        is_plain_matrix(X) and is_plain_matrix(Y) and min(cnp.PyArray_DIM(X, 0), cnp.PyArray_DIM(Y, 0)) < 16
        and cnp.PyArray_TYPE(X) == cnp.PyArray_TYPE(Y) and cnp.PyArray_DIM(X, 1) == cnp.PyArray_DIM(Y, 1)
    )


cdef bint all_between(const real* values, Py_ssize_t count, real low, real high) noexcept nogil:
    cdef Lanes[real] x, zero = Lanes[real].all(0)
    cdef Py_ssize_t k = 0
    cdef unsigned outside = 0
    while k < count:
        x = load_some(values + k, count - k, <real>0).abs()
        outside |= (x.at_most(Lanes[real].all(low)) ^ x.at_most(zero)) | Lanes[real].all(high).at_most(x)
        k += lanes_of(values)
    return outside == 0


cdef bint is_moderate(cnp.ndarray array, double low, double high) except -1:
    """Whether every magnitude is 0 or between the limits."""
    if is_single(array):
        return all_between(<const float*>cnp.PyArray_DATA(array), cnp.PyArray_SIZE(array), <float>low, <float>high)
    return all_between(<const double*>cnp.PyArray_DATA(array), cnp.PyArray_SIZE(array), low, high)


cdef inline double scan(
    Term term, real p, const real* x, const real* z, const real* weights, real divisor, Py_ssize_t n_features
) noexcept nogil:
    """The total of one kind of term over (x - z) * weights / divisor."""
    cdef Lanes[real] total, difference, zero = Lanes[real].all(0)
    cdef Py_ssize_t k = 0, stop
    cdef double result = 0
    while k < n_features:
        total, stop = zero, min(k + RUN_ACROSS_FEATURES, n_features)
        while k < stop:
            difference = load_some(x + k, stop - k, <real>0) - load_some(z + k, stop - k, <real>0)
            if weights:
                difference = difference * load_some(weights + k, stop - k, <real>0)
            total = add_term(term, p, total, difference / Lanes[real].all(divisor), zero)
            k += lanes_of(x)
        result = max(result, fold(GREATEST, total)) if term == LARGEST_MAGNITUDE else result + fold(SUM, total)
    return result


cdef real careful_norm(
    const real* x, const real* z, const real* weights, Py_ssize_t n_features, double p
) noexcept nogil:
    """The p-norm of x - z in units of its largest element, where no power can overflow or vanish."""
    cdef real unit = scan(LARGEST_MAGNITUDE, <real>0, x, z, weights, <real>1, n_features)
    if unit == 0 or unit == INFINITY:
        return unit
    if p == 2:
        return unit * sqrt(scan(SQUARES, <real>2, x, z, weights, unit, n_features))
    cdef double total = scan(POWERS, <real>min(p, 1e30), x, z, weights, unit, n_features)
    # Half the root at a time: for tiny p the whole root can overflow where the norm does not.
    total = pow(total, 0.5 / p)
    return unit * total * total


cdef inline Lanes[real] adjusted(Lanes[real] x, bint centre, real factor, real first, real mean) noexcept nogil:
    """Taking the first value off is exact for an offset or a constant row. Taking the mean off at once is not."""
    x = x * Lanes[real].all(factor)
    return x - Lanes[real].all(first) - Lanes[real].all(mean) if centre else x


cdef inline double adjusted_total(
    bint square, const real* x, Py_ssize_t d, bint centre, real factor, real first, real mean
) noexcept nogil:
    cdef Lanes[real] value, total, zero = Lanes[real].all(0), positions = Lanes[real].positions()
    cdef Py_ssize_t k = 0, stop
    cdef double result = 0
    while k < d:
        total, stop = zero, min(k + RUN_ACROSS_FEATURES, d)
        while k < stop:
            value = adjusted(load_some(x + k, stop - k, <real>0), centre, factor, first, mean)
            if centre and stop - k < lanes_of(x):
                value = positions.if_less(Lanes[real].all(<real>(stop - k)), value, zero)
            total = value.times_plus(value, total) if square else total + value
            k += lanes_of(x)
        result += fold(SUM, total)
    return result


cdef inline bint normalise_row(
    const real* x, Py_ssize_t d, bint centre, real factor, real blank, real* out
) noexcept nogil:
    """Write x * factor, scaled to length 1, and tell whether its squares could be trusted."""
    cdef real first = x[0] * factor, mean = 0, least_trusted = 1e-24 if real is float else 1e-200
    if centre:
        mean = adjusted_total(False, x, d, centre, factor, first, mean) / d
    cdef double squares = adjusted_total(True, x, d, centre, factor, first, mean)
    cdef Lanes[real] scale = Lanes[real].all(<real>(1 / sqrt(squares) if squares > 0 else 0))
    cdef Py_ssize_t k = 0
    while k < d:
        store_some(adjusted(load_some(x + k, d - k, <real>0), centre, factor, first, mean) * scale, out + k, d - k)
        k += lanes_of(x)
    out[d] = blank if squares == 0 else 0
    return least_trusted < squares < INFINITY


cdef void normalise_rows(
    const real* x, Py_ssize_t n_rows, Py_ssize_t d, bint centre, real blank, real* out
) noexcept nogil:
    cdef real jump = ldexp(1, 90 if real is float else 600), one = 1
    for _ in range(n_rows):
        if not (normalise_row(x, d, True, one, blank, out) if centre else normalise_row(x, d, False, one, blank, out)):
            # Too large or too small to square: go round again, scaled by an exact power of two.
            normalise_row(x, d, centre, jump if all_between(x, d, <real>0, one) else 1 / jump, blank, out)
        x += d
        out += d + 1


cdef cnp.ndarray one_column_wider(cnp.ndarray rows):
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = cnp.PyArray_DIM(rows, 0), cnp.PyArray_DIM(rows, 1) + 1
    return cnp.PyArray_EMPTY(2, shape, cnp.PyArray_TYPE(rows), 0)


def normalise(cnp.ndarray rows not None, bint centre, double blank=1):
    """Rows scaled to length 1. One more column holds `blank` for the rows that have no direction of their own."""
    cdef bint single = is_single(rows)
    cdef cnp.ndarray unit_rows = one_column_wider(rows)
    cdef Py_ssize_t n_rows = cnp.PyArray_DIM(rows, 0), d = cnp.PyArray_DIM(rows, 1)
    cdef const void* source = cnp.PyArray_DATA(rows)
    cdef void* target = cnp.PyArray_DATA(unit_rows)
    with nogil:
        if single:
            normalise_rows(<const float*>source, n_rows, d, centre, <float>blank, <float*>target)
        else:
            normalise_rows(<const double*>source, n_rows, d, centre, blank, <double*>target)
    return unit_rows


cdef bint share_rows(const real* x, Py_ssize_t n_rows, Py_ssize_t d, bint allows_empty, real* out) noexcept nogil:
    cdef Lanes[real] values, least = Lanes[real].all(0)
    cdef real factor, total, zero = 0
    cdef Py_ssize_t k
    for _ in range(n_rows):
        factor, k = 1, 0
        total = adjusted_total(False, x, d, False, factor, zero, zero)
        if total == INFINITY:
            factor = ldexp(1, -40)
            total = adjusted_total(False, x, d, False, factor, zero, zero)
        while k < d:
            values = load_some(x + k, d - k, zero)
            least = least.min(values)
            store_some(values * Lanes[real].all(factor) / Lanes[real].all(total if total else 1), out + k, d - k)
            k += lanes_of(x)
        if total == 0 and not allows_empty:
            return False
        out[d] = total == 0
        x, out = x + d, out + d + 1
    return fold(LEAST, least) == 0


def shares(cnp.ndarray rows not None, bint allows_empty):
    """Rows scaled to a sum of 1, or None if one cannot be. One more column holds all of a row that is empty."""
    cdef cnp.ndarray out = one_column_wider(rows)
    cdef Py_ssize_t n_rows = cnp.PyArray_DIM(rows, 0), d = cnp.PyArray_DIM(rows, 1)
    cdef const void* source = cnp.PyArray_DATA(rows)
    cdef void* target = cnp.PyArray_DATA(out)
    if is_single(rows):
        return out if share_rows(<const float*>source, n_rows, d, allows_empty, <float*>target) else None
    return out if share_rows(<const double*>source, n_rows, d, allows_empty, <double*>target) else None
