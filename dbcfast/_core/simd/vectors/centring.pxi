# Rows less their class means.

cdef void centre_rows(
    const real* X, Py_ssize_t n_rows, Py_ssize_t d, const Py_ssize_t* labels, Py_ssize_t n_classes,
    const double* weights, double factor, double* means, double* deviations,
) noexcept nogil:
    # Taking a member off first leaves exactly 0 where a class is constant, which its rounded mean would not.
    cdef vector[Py_ssize_t] firsts = vector[Py_ssize_t](n_classes, -1)
    cdef vector[double] totals = vector[double](n_classes, 0)
    cdef Py_ssize_t i, k, label
    cdef const real* first
    cdef double* mean
    cdef double weight
    for i in range(n_rows):
        label, weight = labels[i], weights[i] if weights else 1
        if firsts[label] < 0:
            firsts[label] = i
        first, mean = X + firsts[label] * d, means + label * d
        totals[label] += weight
        for k in range(d):
            mean[k] += weight * (X[i * d + k] * factor - first[k] * factor)
    for label in range(n_classes):
        for k in range(d if totals[label] > 0 else 0):
            means[label * d + k] /= totals[label]
    for i in range(n_rows):
        first, mean, weight = X + firsts[labels[i]] * d, means + labels[i] * d, sqrt(weights[i]) if weights else 1
        for k in range(d):
            deviations[i * d + k] = weight * (X[i * d + k] * factor - first[k] * factor - mean[k])
    for label in range(n_classes):
        for k in range(d if firsts[label] >= 0 else 0):
            means[label * d + k] += X[firsts[label] * d + k] * factor


def centre_classes(
    cnp.ndarray X not None, const Py_ssize_t[::1] labels, Py_ssize_t n_classes, const double[::1] weights, double factor
):
    """For X * factor, in float64: the weighted class means, and each row less its own times the root of its weight."""
    cdef bint single = is_single(X)
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = n_classes, cnp.PyArray_DIM(X, 1)
    cdef cnp.ndarray means = cnp.PyArray_ZEROS(2, shape, cnp.NPY_DOUBLE, 0)
    shape[0] = cnp.PyArray_DIM(X, 0)
    cdef cnp.ndarray deviations = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 0)
    cdef const void* cells = cnp.PyArray_DATA(X)
    cdef const double* row_weights = NULL
    cdef double* mean_cells = <double*>cnp.PyArray_DATA(means)
    cdef double* out = <double*>cnp.PyArray_DATA(deviations)
    if weights is not None:
        row_weights = &weights[0]
    with nogil:
        if single:
            centre_rows(
                <const float*>cells, shape[0], shape[1], &labels[0], n_classes, row_weights, factor, mean_cells, out
            )
        else:
            centre_rows(
                <const double*>cells, shape[0], shape[1], &labels[0], n_classes, row_weights, factor, mean_cells, out
            )
    return means, deviations
