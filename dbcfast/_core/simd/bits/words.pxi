# Rows of bits as words of 64. They are held as float64, so that the tile and its panels serve them as they are.

cdef inline uint64_t word_of(const uint8_t* cells) noexcept nogil:
    """A bit for each of 64 bytes that is not 0. Their order does not matter, as long as it is always the same."""
    cdef uint64_t eight[8]
    cdef uint64_t word = 0, low_bits = 0x7F7F7F7F7F7F7F7FULL
    cdef int k
    memcpy(eight, cells, 64)
    for k in range(8):
        word |= ((((eight[k] & low_bits) + low_bits) | eight[k]) & ~low_bits) >> k
    return word


cdef double pack_row(
    const uint8_t* cells, Py_ssize_t count, bint packed, uint64_t* words, Py_ssize_t n_words
) noexcept nogil:
    """Return how many bits are set."""
    cdef uint8_t rest[64]
    cdef Py_ssize_t k, total = 0
    if packed:
        words[n_words - 1] = 0
        memcpy(words, cells, count)
    else:
        for k in range(count // 64):
            words[k] = word_of(cells + 64 * k)
        if count % 64:
            memset(rest, 0, 64)
            memcpy(rest, cells + count // 64 * 64, count % 64)
            words[n_words - 1] = word_of(rest)
    for k in range(n_words):
        total += count_bits(words[k])
    return total


def as_words(cnp.ndarray rows not None, bint packed):
    """The words of each row, and how many of its bits are set. `packed` rows are bytes that hold eight bits each."""
    if cnp.PyArray_ITEMSIZE(rows) > 1:
        rows = rows.astype("uint8") if packed else rows != 0
    rows = cnp.PyArray_GETCONTIGUOUS(rows)
    cdef Py_ssize_t i, width = cnp.PyArray_DIM(rows, 1)
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = cnp.PyArray_DIM(rows, 0), (width + 7) // 8 if packed else (width + 63) // 64
    cdef cnp.ndarray words = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 0)
    cdef cnp.ndarray sizes = cnp.PyArray_EMPTY(1, shape, cnp.NPY_DOUBLE, 0)
    cdef const uint8_t* cells = <const uint8_t*>cnp.PyArray_DATA(rows)
    cdef uint64_t* out = <uint64_t*>cnp.PyArray_DATA(words)
    cdef double* counts = <double*>cnp.PyArray_DATA(sizes)
    with nogil:
        for i in range(shape[0]):
            counts[i] = pack_row(cells + i * width, width, packed, out + i * shape[1], shape[1])
    return words, sizes
