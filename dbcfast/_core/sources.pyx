"""Sources that do no arithmetic: they look cells up, ask a function for them, or rearrange other sources."""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer
from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

import numpy as np

from .sweep cimport (FLIPPED_BUFFER, GROUP_BUFFER, PLACES_BUFFER, Source, Span, Workspace, at, is_single, listed,
                     part, real, span_of)

cnp.import_array()


cdef void copy_cells(
    const real* table, Py_ssize_t row_step, Py_ssize_t column_step, Span rows, Span columns,
    real* out, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef const real* row
    for i in range(rows.count):
        row = table + at(rows, i) * row_step
        if columns.indices == NULL and column_step == 1:
            memcpy(out + i * stride, row + columns.start, columns.count * sizeof(real))
        else:
            for j in range(columns.count):
                out[i * stride + j] = row[at(columns, j) * column_step]


cdef void copy_block(
    bint single, const void* table, Py_ssize_t row_step, Py_ssize_t column_step, Span rows, Span columns,
    void* out, Py_ssize_t stride,
) noexcept nogil:
    if single:
        copy_cells(<const float*>table, row_step, column_step, rows, columns, <float*>out, stride)
    else:
        copy_cells(<const double*>table, row_step, column_step, rows, columns, <double*>out, stride)


cdef class Table(Source):
    """A matrix that is already there."""

    cdef object matrix
    cdef const void* cells

    def __init__(self, cnp.ndarray matrix not None):
        self.single = is_single(matrix)
        self.matrix, self.cells = matrix, cnp.PyArray_DATA(matrix)
        self.n_rows, self.n_columns = self.matrix.shape
        self.cell_ns = 0.5

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        copy_block(self.single, self.cells, self.n_columns, 1, rows, columns, out, stride)
        return 0


cdef object index_array(Span span):
    if span.indices == NULL:
        return np.arange(span.start, span.start + span.count)
    indices = np.empty(span.count, np.intp)
    memcpy(cnp.PyArray_DATA(indices), span.indices + span.start, span.count * sizeof(Py_ssize_t))
    return indices


cdef class Callback(Source):
    """Blocks from a Python function of the row and column indices."""

    cdef object measure

    def __init__(self, measure, shape, double cell_ns, dtype=np.float64):
        self.measure, self.cell_ns, self.single = measure, cell_ns, np.dtype(dtype) == np.float32
        self.n_rows, self.n_columns = shape

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        cdef cnp.npy_intp size
        with gil:
            block = self.measure(index_array(rows), index_array(columns))
            if block.shape != (rows.count, columns.count):
                raise ValueError(f"The metric gave a block of shape {block.shape}, not {(rows.count, columns.count)}.")
            size = (rows.count - 1) * stride + columns.count
            cells = cnp.PyArray_SimpleNewFromData(1, &size, cnp.NPY_FLOAT if self.single else cnp.NPY_DOUBLE, out)
            np.ndarray(block.shape, cells.dtype, cells, 0, (stride * cells.itemsize, cells.itemsize))[...] = block
        return 0


ctypedef double (*OfDoubles)(const double*, const double*, Py_ssize_t, void*) noexcept nogil
ctypedef float (*OfFloats)(const float*, const float*, Py_ssize_t, void*) noexcept nogil


def capsule_address(capsule):
    return <size_t>PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule))


cdef class Compiled(Source):
    """Cells from the C function at an address, of two rows in their precision, their length and `user_data`.

    The platforms' calling conventions let a function ignore the last, and take the length as an int.
    """

    cdef object kept
    cdef void* function
    cdef void* user_data
    cdef const char* row_data
    cdef const char* column_data
    cdef Py_ssize_t n_features

    def __init__(
        self, cnp.ndarray rows not None, cnp.ndarray columns not None, size_t address, size_t user_data, owner
    ):
        self.single, self.n_features = is_single(rows), cnp.PyArray_DIM(rows, 1)
        if self.single != is_single(columns) or self.n_features != cnp.PyArray_DIM(columns, 1):
            raise ValueError("Both sides must have the same precision and number of features.")
        self.kept, self.function, self.user_data = (rows, columns, owner), <void*>address, <void*>user_data
        self.row_data, self.column_data = <char*>cnp.PyArray_DATA(rows), <char*>cnp.PyArray_DATA(columns)
        self.n_rows, self.n_columns = cnp.PyArray_DIM(rows, 0), cnp.PyArray_DIM(columns, 0)
        self.cell_ns = 10 + 2 * self.n_features

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        if self.single:
            return call_for_each(self, rows, columns, <float*>out, stride)
        return call_for_each(self, rows, columns, <double*>out, stride)


cdef int call_for_each(Compiled source, Span rows, Span columns, real* out, Py_ssize_t stride) except -1 nogil:
    cdef Py_ssize_t i, j, d = source.n_features
    cdef const real* row
    cdef const real* prototypes = <const real*>source.column_data
    cdef void* function = source.function
    cdef void* user_data = source.user_data
    cdef real value, rounding = 32 * (FLT_EPSILON if real is float else DBL_EPSILON)
    for i in range(rows.count):
        row = <const real*>source.row_data + at(rows, i) * d
        for j in range(columns.count):
            if real is float:
                value = (<OfFloats>function)(row, prototypes + at(columns, j) * d, d, user_data)
            else:
                value = (<OfDoubles>function)(row, prototypes + at(columns, j) * d, d, user_data)
            if not 0 <= value < INFINITY:
                # Formulas such as 1 - cos give equal objects a value just below 0.
                if not -rounding <= value < 0:
                    with gil:
                        raise bad_value(value, at(rows, i), at(columns, j))
                value = 0
            out[i * stride + j] = value
    return 0


def bad_value(value, row, column):
    return ValueError(
        f"The metric gave {value} for row {row} and column {column}. "
        "A dissimilarity cannot be NaN, infinity or negative."
    )


cdef class Flipped(Source):
    """Another source with its rows and columns exchanged."""

    cdef Source inner

    def __init__(self, Source inner not None):
        self.inner, self.single, self.cell_ns = inner, inner.single, inner.cell_ns + 0.5
        self.n_rows, self.n_columns = inner.n_columns, inner.n_rows

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        cdef void* block = work.reserve(FLIPPED_BUFFER, rows.count * columns.count * sizeof(double))
        self.inner.fill(work, columns, rows, block, rows.count)
        copy_block(
            self.single, block, 1, rows.count, listed(NULL, 0, rows.count), listed(NULL, 0, columns.count), out, stride
        )
        return 0


def flipped(Source source not None):
    """The transpose of a source."""
    return (<Flipped>source).inner if isinstance(source, Flipped) else Flipped(source)


cdef void scatter_columns(
    const real* block, Py_ssize_t block_stride, Py_ssize_t n_rows, const Py_ssize_t* positions, Py_ssize_t count,
    real* out, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(n_rows):
        for j in range(count):
            out[i * stride + positions[j]] = block[i * block_stride + j]


cdef enum:
    # Every group writes to the same rows, so they are taken few enough at a time to stay in cache.
    GROUPED_ROWS = 64
    WIDEST_REGISTER = 16


cdef class Grouped(Source):
    """Each group of columns has its own version of the rows.

    The inner source has those versions one after another. Cell (i, j) is its (groups[j] * n_rows + i, places[j]).
    """

    cdef Source inner
    cdef Py_ssize_t n_groups
    cdef object arrays
    cdef const Py_ssize_t* groups
    cdef const Py_ssize_t* places

    def __init__(self, Source inner not None, Py_ssize_t n_groups, cnp.ndarray groups, cnp.ndarray places):
        self.inner, self.n_groups, self.arrays = inner, n_groups, (groups, places)
        self.groups, self.places = span_of(groups, 0).indices, span_of(places, 0).indices
        self.n_rows, self.n_columns = inner.n_rows // n_groups, cnp.PyArray_SIZE(groups)
        self.single, self.cell_ns = inner.single, inner.cell_ns + 0.5

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        cdef Py_ssize_t* places = <Py_ssize_t*>work.reserve(
            PLACES_BUFFER, (2 * columns.count + self.n_groups + 2) * sizeof(Py_ssize_t)
        )
        cdef Py_ssize_t* positions = places + columns.count
        cdef Py_ssize_t* starts = positions + columns.count
        cdef Py_ssize_t group, j, slot, row = 0
        # A counting sort by group. Each group's start serves as the cursor of the group before it.
        memset(starts, 0, (self.n_groups + 2) * sizeof(Py_ssize_t))
        for j in range(columns.count):
            starts[self.groups[at(columns, j)] + 2] += 1
        for group in range(self.n_groups):
            starts[group + 2] += starts[group + 1]
        for j in range(columns.count):
            group = self.groups[at(columns, j)]
            slot = starts[group + 1]
            places[slot], positions[slot], starts[group + 1] = self.places[at(columns, j)], j, slot + 1
        while row < rows.count:
            for group in range(self.n_groups):
                if starts[group + 1] > starts[group]:
                    self.fill_group(
                        work, group, part(rows, row, min(<Py_ssize_t>GROUPED_ROWS, rows.count - row)),
                        listed(places, starts[group], starts[group + 1] - starts[group]), positions + starts[group],
                        <char*>out + row * stride * (4 if self.single else 8), stride,
                    )
            row += GROUPED_ROWS
        return 0

    cdef int fill_group(
        self, Workspace work, Py_ssize_t group, Span rows, Span places, const Py_ssize_t* positions, char* out,
        Py_ssize_t stride,
    ) except -1 nogil:
        cdef Py_ssize_t versions[GROUPED_ROWS]
        cdef Py_ssize_t i, count = places.count, lead = 0, itemsize = 4 if self.single else 8
        for i in range(rows.count):
            versions[i] = group * self.n_rows + at(rows, i)
        rows, i = listed(versions, 0, rows.count), 1
        while i < count and at(places, i) == at(places, 0) + i:
            i += 1
        if i == count:
            # For a few rows, packing costs more than the spare columns that let a packed panel serve.
            lead = at(places, 0) % WIDEST_REGISTER if rows.count < 8 else 0
            places = listed(NULL, at(places, 0) - lead, count + lead)
        if lead == 0 and positions[count - 1] - positions[0] == count - 1:
            return self.inner.fill(work, rows, places, out + positions[0] * itemsize, stride)
        cdef void* block = work.reserve(GROUP_BUFFER, rows.count * places.count * itemsize)
        self.inner.fill(work, rows, places, block, places.count)
        if self.single:
            scatter_columns(<const float*>block + lead, places.count, rows.count, positions, count, <float*>out, stride)
        else:
            scatter_columns(
                <const double*>block + lead, places.count, rows.count, positions, count, <double*>out, stride
            )
        return 0
