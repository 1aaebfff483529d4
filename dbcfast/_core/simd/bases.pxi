# Radial basis functions, applied to each dissimilarity on its way to a linear classifier.

cpdef enum Basis:
    LINEAR
    SQUARE
    EXPONENTIAL
    MULTIQUADRIC


cdef void apply_basis(
    Basis basis, double width, double ceiling, bint squared, real* cells, Py_ssize_t count
) noexcept nogil:
    cdef Lanes[real] u, factor = Lanes[real].all(<real>(1 / width)), minus_log2_e = Lanes[real].all(-1.4426950408889634)
    ceiling = ceiling * ceiling if squared else ceiling
    cdef Lanes[real] most = Lanes[real].all(<real>(ceiling if ceiling < largest_finite(cells) else INFINITY))
    cdef Py_ssize_t j = 0
    while j < count:
        u = load_some(cells + j, count - j, <real>0).min(most) * factor
        if basis == SQUARE or basis == MULTIQUADRIC:
            u = u * (factor if squared else u)
        if basis == MULTIQUADRIC:
            u = (u + Lanes[real].all(1)).sqrt()
        elif basis == EXPONENTIAL:
            u = exp2(u * minus_log2_e)
        store_some(u, cells + j, count - j)
        j += lanes_of(cells)


cdef class Radial(Source):
    """With u = min(d, ceiling) / width for each cell d of another source: u, u ** 2, exp(-u) or sqrt(u ** 2 + 1)."""

    cdef Source inner
    cdef Basis basis
    cdef double width, ceiling

    def __init__(self, Source inner not None, Basis basis, double width, double ceiling):
        self.inner, self.basis, self.width, self.ceiling = inner, basis, width, ceiling
        self.n_rows, self.n_columns, self.single = inner.n_rows, inner.n_columns, inner.single
        self.cell_ns = inner.cell_ns + 0.2

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        cdef Py_ssize_t i
        cdef bint squared = self.basis == SQUARE or self.basis == MULTIQUADRIC
        squared = squared and self.inner.fill_squares(work, rows, columns, out, stride)
        if not squared:
            self.inner.fill(work, rows, columns, out, stride)
        for i in range(rows.count):
            if self.single:
                apply_basis(self.basis, self.width, self.ceiling, squared, <float*>out + i * stride, columns.count)
            else:
                apply_basis(self.basis, self.width, self.ceiling, squared, <double*>out + i * stride, columns.count)
        return 0
