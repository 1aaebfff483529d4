# Rows of bytes, four to a word. The words are held as float32, so that the tile and its panels serve them as they are.
#
# The tile multiplies a row's bytes, plus ROW_BYTE_OFFSET, with a prototype's signed ones.

cdef enum:
    # A run of a tile's prototypes then stays in cache, and no total overflows.
    WORDS_IN_A_RUN = 512


cdef inline void byte_tile(
    Term term, const float** rows, int n_rows, const float* panel, Py_ssize_t n_words, Lanes[float]* totals
) noexcept nogil:
    cdef const float* unweighted = NULL
    cdef Py_ssize_t step = lanes_of(panel) * n_words
    tile(term, <float>0, unweighted, rows, n_rows, panel, step, byte_registers(), 0, n_words, totals)


cdef inline int byte_registers() noexcept nogil:
    return LANE_REGISTERS // 8


cdef inline void add_byte_products(
    Term term, const float* words, Py_ssize_t width, Span rows, const float* panel, Py_ssize_t n_words,
    Py_ssize_t count, double* out, Py_ssize_t stride,
) noexcept nogil:
    """Take twice the products with a tile's width of packed prototypes, of which `count` are meant, from `out`."""
    cdef Lanes[float] totals[TILE_SIZE]
    cdef int32_t products[TILE_SIZE * 16]
    cdef const float* some[4]
    cdef Py_ssize_t i = 0, j
    cdef int r, n_columns = byte_registers() * lanes_of(words)
    while i < rows.count:
        for r in range(4):
            some[r] = words + at(rows, min(i + r, rows.count - 1)) * width
        byte_tile(term, some, 4, panel, n_words, totals)
        for r in range(4 * byte_registers()):
            totals[r].store(<float*>products + r * lanes_of(words))
        for r in range(min(4, rows.count - i)):
            for j in range(count):
                out[(i + r) * stride + j] -= 2.0 * products[r * n_columns + j]
        i += 4


@cython.final
cdef class ByteRows:
    """uint8 or int8 rows as signed bytes plus `offset`, and each one's total of squares and of values."""

    cdef vector[uint8_t] cells
    cdef vector[double] squares, sums
    cdef Py_ssize_t n_words

    def __init__(self, cnp.ndarray rows not None, uint8_t offset):
        rows = cnp.PyArray_GETCONTIGUOUS(rows)
        cdef Py_ssize_t i, k, start, n_rows = cnp.PyArray_DIM(rows, 0), d = cnp.PyArray_DIM(rows, 1)
        cdef uint8_t shift = 128 * (cnp.PyArray_TYPE(rows) == cnp.NPY_UBYTE)
        cdef const uint8_t* row
        cdef uint8_t* out
        cdef int32_t value, total, square
        self.n_words = (d + 3) // 4
        self.cells.resize(n_rows * self.n_words * 4)
        self.squares.resize(n_rows)
        self.sums.resize(n_rows)
        for i in range(n_rows):
            row, out = <const uint8_t*>cnp.PyArray_DATA(rows) + i * d, self.cells.data() + i * self.n_words * 4
            for start in range(0, d, 65536):
                total = square = 0
                for k in range(start, min(d, start + 65536)):
                    value = <int8_t>(row[k] ^ shift)
                    out[k], total, square = row[k] ^ shift ^ offset, total + value, square + value * value
                self.sums[i] += total
                self.squares[i] += square


cdef class ByteNorms(Source):
    """The Euclidean distances of rows of bytes, or their squares. The sums are whole numbers, and so are exact."""

    cdef ByteRows rows, columns
    cdef bint rooted, by_vnni

    def __init__(self, cnp.ndarray rows not None, cnp.ndarray columns not None, bint rooted, bint by_vnni):
        if not (
            cnp.PyArray_TYPE(rows) == cnp.PyArray_TYPE(columns) and cnp.PyArray_ITEMSIZE(rows) == 1
            and cnp.PyArray_DIM(rows, 1) == cnp.PyArray_DIM(columns, 1)
        ):
            raise ValueError("Both sides must hold bytes of one type, and as many to a row.")
        self.rows, self.columns = ByteRows(rows, ROW_BYTE_OFFSET), ByteRows(columns, 0)
        self.n_rows, self.n_columns, self.rooted = len(rows), len(columns), rooted
        self.by_vnni = by_vnni and LANE_BYTES == 64
        self.cell_ns = 0.6 + self.rows.n_words * (0.6 if self.by_vnni else 2.0) / LANE_BYTES

    cdef int fill(self, Workspace work, Span rows, Span columns, void* out, Py_ssize_t stride) except -1 nogil:
        cdef Py_ssize_t i, j, start = 0, word, depth, width = self.rows.n_words
        cdef const float* words = <const float*>self.rows.cells.data()
        cdef int n_together = byte_registers() * lanes_of(words)
        cdef float* panel = <float*>work.reserve(PANEL_BUFFER, n_together * WORDS_IN_A_RUN * sizeof(float))
        cdef double* cells = <double*>out
        cdef double* totals = <double*>work.reserve(LINE_BUFFER, columns.count * sizeof(double))
        cdef Span some
        memset(panel, 0, n_together * min(width, WORDS_IN_A_RUN) * sizeof(float))
        for j in range(columns.count):
            totals[j] = self.columns.squares[at(columns, j)] + 2 * ROW_BYTE_OFFSET * self.columns.sums[at(columns, j)]
        for i in range(rows.count):
            for j in range(columns.count):
                cells[i * stride + j] = self.rows.squares[at(rows, i)] + totals[j]
        word = 0
        while word < width:
            depth, start = min(<Py_ssize_t>WORDS_IN_A_RUN, width - word), 0
            while start < columns.count:
                some = part(columns, start, min(n_together, columns.count - start))
                pack(<const float*>self.columns.cells.data() + word, width, some, depth, panel)
                if self.by_vnni:
                    add_byte_products(
                        BYTES_BY_VNNI, words + word, width, rows, panel, depth, some.count, cells + start, stride
                    )
                else:
                    add_byte_products(BYTES, words + word, width, rows, panel, depth, some.count, cells + start, stride)
                start += n_together
            word += depth
        for i in range(rows.count if self.rooted else 0):
            for j in range(columns.count):
                cells[i * stride + j] = sqrt(cells[i * stride + j])
        return 0
