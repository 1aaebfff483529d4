cimport numpy as cnp

ctypedef fused real:
    float
    double


# Which objects of a collection: indices[start:start + count], or start, start + 1, ... when indices is NULL.
cdef struct Span:
    const Py_ssize_t* indices
    Py_ssize_t start
    Py_ssize_t count


# Dissimilarities, or their squares, with the position of the first one among the rows and columns of the sweep.
cdef struct Block:
    void* cells
    Py_ssize_t stride
    Py_ssize_t row
    Py_ssize_t n_rows
    Py_ssize_t column
    Py_ssize_t n_columns
    bint squared


# One buffer for each layer that can be at work at the same time.
cdef enum Buffer:
    BLOCK_BUFFER
    FLIPPED_BUFFER
    GROUP_BUFFER
    PLACES_BUFFER
    SWAP_BUFFER
    PANEL_BUFFER
    LINE_BUFFER
    N_BUFFERS


cdef class Workspace:
    cdef void* buffers[<int>N_BUFFERS]
    cdef size_t sizes[<int>N_BUFFERS]
    cdef double unchecked_ns
    cdef object n_jobs
    cdef void* reserve(self, Buffer which, size_t n_bytes) except NULL nogil
    cdef int spend(self, double ns) except -1 nogil


cdef class Reduction


cdef class Source:
    cdef readonly Py_ssize_t n_rows, n_columns
    cdef readonly bint single
    cdef readonly double cell_ns
    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil
    cdef int fill_squares(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil
    cdef int search(self, Workspace work, Reduction reduction, Span rows, Span columns, double rival_ns) except -1 nogil


cdef class Reduction:
    cdef char* matrix
    cdef Py_ssize_t matrix_stride
    cdef bint upper_only, takes_squares, searches, wants_wide
    cdef int take(self, bint single, Block block) except -1 nogil


# Each row's k nearest columns so far, as a heap with the farthest first. Ties go to the lowest column.
cdef class Neighbours(Reduction):
    cdef double* values
    cdef Py_ssize_t* columns
    cdef Py_ssize_t k
    # Added to a column's position in the sweep, for callers that sweep the columns in instalments.
    cdef Py_ssize_t first_column
    cdef Neighbours like(self)


cdef class Job:
    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil


cdef inline Py_ssize_t at(Span span, Py_ssize_t position) noexcept nogil:
    return span.indices[span.start + position] if span.indices else span.start + position


cdef inline Span part(Span span, Py_ssize_t start, Py_ssize_t count) noexcept nogil:
    span.start += start
    span.count = count
    return span


cdef inline Span listed(const Py_ssize_t* indices, Py_ssize_t start, Py_ssize_t count) noexcept nogil:
    cdef Span span
    span.indices, span.start, span.count = indices, start, count
    return span


cdef inline Py_ssize_t round_up(Py_ssize_t count, Py_ssize_t multiple) noexcept nogil:
    return (count + multiple - 1) // multiple * multiple


cdef Span span_of(cnp.ndarray indices, Py_ssize_t n_objects) except *
cdef bint is_single(cnp.ndarray array) except -1
cdef int sweep(Source source, Reduction reduction, Workspace work, Span rows, Span columns) except -1 nogil
cdef int sweep_threaded(Source source, Reduction reduction, Workspace work, Span rows, Span columns) except -1 nogil
cdef int share_out(Job job, Workspace work, Py_ssize_t count, Py_ssize_t grain, double ns) except -1 nogil
