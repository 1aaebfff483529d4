"""A Source fills blocks of dissimilarities, a Reduction takes them, and `sweep` joins the two."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport free, malloc

from . import threads

cnp.import_array()

# Times are estimates in nanoseconds. They only decide how work is cut up, never a result.
cdef double SIGNAL_CHECK_NS = 15e6
cdef double LONGEST_BLOCK_NS = 10e6
cdef double SHORTEST_TASK_NS = 100e3
cdef double SMALL_MATRIX_NS = 3e3
cdef size_t CACHE_LINE = 64


cdef class Workspace:
    """One thread's scratch memory, and its count of work done since it last looked for Ctrl-C."""

    def __init__(self, n_jobs=1):
        self.n_jobs = n_jobs

    def __dealloc__(self):
        for which in range(<int>N_BUFFERS):
            free(self.buffers[which])

    cdef void* reserve(self, Buffer which, size_t n_bytes) except NULL nogil:
        """Aligned memory, valid until the same buffer is reserved again."""
        if n_bytes >= self.sizes[<int>which]:
            free(self.buffers[<int>which])
            self.sizes[<int>which] = 0
            self.buffers[<int>which] = malloc(n_bytes + CACHE_LINE)
            if self.buffers[<int>which] == NULL:
                with gil:
                    raise MemoryError(f"Could not get {n_bytes:,} bytes of scratch memory.")
            self.sizes[<int>which] = n_bytes + 1
        return <void*>((<size_t>self.buffers[<int>which] + CACHE_LINE - 1) & ~(CACHE_LINE - 1))

    cdef int spend(self, double ns) except -1 nogil:
        self.unchecked_ns += ns
        if self.unchecked_ns > SIGNAL_CHECK_NS:
            self.unchecked_ns = 0
            with gil:
                PyErr_CheckSignals()
                threads.raise_if_cancelled()
        return 0


cdef class Source:
    """Two collections bound by a metric. `single` means float32 cells, and `cell_ns` is about what one costs."""

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        """Write the cell for the i-th row and j-th column of the spans, which are not empty, to out[i * stride + j]."""
        with gil:
            raise NotImplementedError

    cdef int fill_squares(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        """Optional: write the numbers whose roots are the cells, and return 1. Roots cost as much as ten features."""
        return 0

    cdef int search(
        self, Workspace work, Reduction reduction, Span rows, Span columns, double rival_ns
    ) except -1 nogil:
        """Optional: serve a reduction that `searches` by skipping cells, in less than `rival_ns`, and return 1."""
        return 0


cdef class Reduction:
    """Takes each block while it is in cache. A row's blocks come from one thread, from left to right.

    When `matrix` is set, blocks are filled straight into it. `upper_only` skips those below the diagonal.
    """

    cdef int take(self, bint single, Block block) except -1 nogil:
        with gil:
            raise NotImplementedError


cdef class Neighbours(Reduction):
    """The fields of the nearest-neighbour reduction, which compiled loops point at arrays of their own."""

    cdef Neighbours like(self):
        """Another with k = 1, for the same instruction set."""
        cdef Neighbours other = type(self).__new__(type(self))
        other.k, other.takes_squares, other.searches = 1, True, True
        return other


cdef class Job:
    """Work on a range of independent items."""

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        with gil:
            raise NotImplementedError

    def run_range(self, Py_ssize_t start, Py_ssize_t stop):
        cdef Workspace work = Workspace()
        with nogil:
            self.run(work, start, stop)


cdef int share_out(Job job, Workspace work, Py_ssize_t count, Py_ssize_t grain, double ns) except -1 nogil:
    """Run a job of `count` items and about `ns` in all on the pool, in multiples of `grain`."""
    cdef Py_ssize_t n_threads = 1, step
    if ns >= 3 * SHORTEST_TASK_NS and count > grain:
        with gil:
            n_threads = threads.count(work.n_jobs)
            if n_threads > 1:
                step = round_up(1 + <Py_ssize_t>(count / min(ns / SHORTEST_TASK_NS, 8.0 * n_threads)), grain)
                ranges = [(start, min(start + step, count)) for start in range(0, count, step)]
                threads.run_all(job.run_range, ranges, n_threads)
    if n_threads == 1:
        job.run(work, 0, count)
    return 0


cdef Block block_shape(Source source, Reduction reduction, Py_ssize_t n_columns) noexcept nogil:
    """The width does not depend on the number of rows, so neither does the rounding of a row's sum."""
    cdef Block shape
    cdef Py_ssize_t itemsize = 4 if source.single else 8
    if reduction.matrix:
        shape.n_rows, shape.n_columns = 1024, 4096
        if reduction.upper_only:
            shape.n_rows = 128 if source.cell_ns < 4 else 512
    else:
        # A cheap block must stay in cache. A costly one must be tall, to repay the packing of its columns.
        shape.n_rows, shape.n_columns = 64 if source.cell_ns < 1 else 256, 4096 // itemsize
        if reduction.wants_wide and source.cell_ns < 1:
            shape.n_rows, shape.n_columns = 32, 4 * shape.n_columns
        shape.n_rows = max(shape.n_rows, 65536 // round_up(n_columns * itemsize, CACHE_LINE) // 4 * 4)
    shape.n_columns = min(shape.n_columns, round_up(n_columns, 16) if n_columns > 1 else 1)
    while shape.n_rows * shape.n_columns * source.cell_ns > LONGEST_BLOCK_NS and shape.n_rows > 1:
        if 2 * shape.n_columns > shape.n_rows and shape.n_columns > 16:
            shape.n_columns = round_up(shape.n_columns // 2, 16)
        else:
            shape.n_rows //= 2
    if reduction.upper_only and not reduction.matrix:
        # A square on the diagonal must fit in the buffer.
        shape.n_rows = min(shape.n_rows, shape.n_columns)
    return shape


cdef int sweep_part(
    Source source, Reduction reduction, Workspace work, Span rows, Span columns, Block region
) except -1 nogil:
    if region.n_rows == 0 or region.n_columns == 0:
        return 0
    cdef Block block = region, shape = block_shape(source, reduction, columns.count)
    cdef Py_ssize_t row_stop = region.row + region.n_rows, column_stop = region.column + region.n_columns
    block.stride = reduction.matrix_stride if reduction.matrix else shape.n_columns
    if not reduction.matrix:
        block.cells = work.reserve(BLOCK_BUFFER, min(shape.n_rows, region.n_rows) * block.stride * sizeof(double))
    while block.row < row_stop:
        block.n_rows, block.column = min(shape.n_rows, row_stop - block.row), region.column
        if reduction.upper_only:
            block.column = block.row
            sweep_diagonal(source, reduction, work, rows, columns, block)
            block.column += block.n_rows
        while block.column < column_stop:
            block.n_columns = min(shape.n_columns, column_stop - block.column)
            pass_block(source, reduction, work, rows, columns, block)
            block.column += block.n_columns
        block.row += block.n_rows
    return 0


cdef int sweep_diagonal(
    Source source, Reduction reduction, Workspace work, Span rows, Span columns, Block square
) except -1 nogil:
    """The upper half of a square on the diagonal: one corner whole, and two smaller such squares."""
    cdef Py_ssize_t size = square.n_rows, half = round_up(size // 2, 16)
    square.n_columns = size
    if size <= (32 if source.cell_ns < 20 else 16):
        return pass_block(source, reduction, work, rows, columns, square)
    square.n_rows = half
    sweep_diagonal(source, reduction, work, rows, columns, square)
    square.column, square.n_columns = square.column + half, size - half
    pass_block(source, reduction, work, rows, columns, square)
    square.row, square.n_rows = square.column, square.n_columns
    return sweep_diagonal(source, reduction, work, rows, columns, square)


cdef int pass_block(
    Source source, Reduction reduction, Workspace work, Span rows, Span columns, Block block
) except -1 nogil:
    rows, columns = part(rows, block.row, block.n_rows), part(columns, block.column, block.n_columns)
    if reduction.matrix:
        block.cells = reduction.matrix + (block.row * block.stride + block.column) * (4 if source.single else 8)
    block.squared = reduction.takes_squares and source.fill_squares(work, rows, columns, block.cells, block.stride)
    if not block.squared:
        source.fill(work, rows, columns, block.cells, block.stride)
    reduction.take(source.single, block)
    return work.spend(block.n_rows * block.n_columns * (source.cell_ns + 0.5))


cdef inline Block whole(Span rows, Span columns) noexcept nogil:
    cdef Block region
    region.cells, region.stride, region.squared = NULL, 0, False
    region.row, region.n_rows, region.column, region.n_columns = 0, rows.count, 0, columns.count
    return region


cdef int sweep(Source source, Reduction reduction, Workspace work, Span rows, Span columns) except -1 nogil:
    """Pass every block of rows by columns to the reduction, on this thread."""
    return sweep_part(source, reduction, work, rows, columns, whole(rows, columns))


cdef class Sweep(Job):
    cdef Source source
    cdef Reduction reduction
    cdef Span rows, columns
    cdef bint by_columns

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef Block region = whole(self.rows, self.columns)
        if self.by_columns:
            region.column, region.n_columns = start, stop - start
        else:
            region.row, region.n_rows = start, stop - start
        return sweep_part(self.source, self.reduction, work, self.rows, self.columns, region)


cdef int sweep_threaded(Source source, Reduction reduction, Workspace work, Span rows, Span columns) except -1 nogil:
    """`sweep`, on the workspace's `n_jobs` threads where the work repays them, or by the source's own search."""
    # Reading an object costs about as much as four cells.
    cdef double ns = (rows.count + 4.0) * (columns.count + 4.0) * source.cell_ns
    if reduction.searches and rows.count and columns.count and source.search(work, reduction, rows, columns, ns):
        return 0
    if ns < 3 * SHORTEST_TASK_NS:
        return sweep(source, reduction, work, rows, columns)
    with gil:
        return share_sweep(source, reduction, work, rows, columns, ns)


cdef int share_sweep(Source source, Reduction reduction, Workspace work, Span rows, Span columns, double ns) except -1:
    cdef Sweep job = Sweep()
    job.source, job.reduction, job.rows, job.columns = source, reduction, rows, columns
    # Each task packs its columns afresh, so few rows are better left together.
    job.by_columns = reduction.matrix != NULL and not reduction.upper_only and rows.count < min(1024, columns.count)
    with nogil:
        if job.by_columns:
            return share_out(job, work, columns.count, 64 if columns.count > 256 else 16, ns)
        return share_out(job, work, rows.count, 32 if rows.count > 128 else 4, ns)


cdef Span span_of(cnp.ndarray indices, Py_ssize_t n_objects) except *:
    """The span of an array of positions, or of all objects for None. Kernels read it raw, so its type is checked."""
    if indices is None:
        return listed(NULL, 0, n_objects)
    if not (cnp.PyArray_EquivTypenums(cnp.PyArray_TYPE(indices), cnp.NPY_INTP) and cnp.PyArray_ISCARRAY_RO(indices)):
        raise TypeError("The kernels need positions as a C-ordered, aligned array of intp.")
    return listed(<Py_ssize_t*>cnp.PyArray_DATA(indices), 0, cnp.PyArray_SIZE(indices))


cdef bint is_single(cnp.ndarray array) except -1:
    """Whether an array is float32 rather than float64. Kernels take raw pointers, so any other is refused."""
    cdef int kind = cnp.PyArray_TYPE(array)
    if kind not in (cnp.NPY_FLOAT, cnp.NPY_DOUBLE) or not cnp.PyArray_ISCARRAY_RO(array):
        raise TypeError("The kernels need C-ordered, aligned, native float32 or float64 arrays.")
    return kind == cnp.NPY_FLOAT


def reduce(Source source not None, Reduction reduction not None, cnp.ndarray rows, cnp.ndarray columns, n_jobs):
    """Sweep the given rows and columns of a source (None for all) into a reduction."""
    cdef Workspace work = Workspace.__new__(Workspace)
    cdef Span row_span = span_of(rows, source.n_rows), column_span = span_of(columns, source.n_columns)
    work.n_jobs = n_jobs
    with nogil:
        sweep_threaded(source, reduction, work, row_span, column_span)


def search(
    Source source not None, Neighbours reduction not None, cnp.ndarray rows, cnp.ndarray columns, n_jobs,
    double rival_ns,
):
    """Whether the source could serve the reduction by skipping cells, in less than `rival_ns`, and has done so."""
    cdef Span row_span = span_of(rows, source.n_rows), column_span = span_of(columns, source.n_columns)
    return source.search(Workspace(n_jobs), reduction, row_span, column_span, rival_ns) == 1


def small_matrix(Source source not None):
    """All of a source's cells if they are so few that a sweep would take longer than they do, or else None."""
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = source.n_rows, source.n_columns
    if not 0 < <double>shape[0] * shape[1] * (source.cell_ns + 1) < SMALL_MATRIX_NS:
        return None
    cdef cnp.ndarray out = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT if source.single else cnp.NPY_DOUBLE, 0)
    cdef Workspace work = Workspace.__new__(Workspace)
    source.fill(work, listed(NULL, 0, shape[0]), listed(NULL, 0, shape[1]), cnp.PyArray_DATA(out), shape[1])
    return out


cdef class RowByRow(Job):
    cdef Source source
    cdef Span rows
    cdef const Py_ssize_t[:, ::1] columns
    cdef char* out

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t i, k = self.columns.shape[1], row_bytes = k * (4 if self.source.single else 8)
        for i in range(start, stop):
            self.source.fill(
                work, part(self.rows, i, 1), listed(&self.columns[i, 0], 0, k), self.out + i * row_bytes, k
            )
            work.spend(100 + 4 * k * self.source.cell_ns)
        return 0


def gather(Source source not None, cnp.ndarray rows, const Py_ssize_t[:, ::1] columns, cnp.ndarray out, n_jobs):
    """Measure each row against its own list of columns."""
    cdef RowByRow job = RowByRow()
    cdef Workspace work = Workspace(n_jobs)
    job.source, job.rows, job.columns = source, span_of(rows, source.n_rows), columns
    job.out = <char*>cnp.PyArray_DATA(out)
    with nogil:
        share_out(job, work, job.rows.count, 1, job.rows.count * (50 + 4 * columns.shape[1] * source.cell_ns))
