# Prototypes that are packed once, for any number of sweeps.

# [run][register][feature][lane], with `n_lanes` lanes in all. NULL cells mean that nothing is packed.
cdef struct Packed:
    const void* cells
    Py_ssize_t n_lanes


cdef Packed pack_all(const real* data, Py_ssize_t n_rows, Py_ssize_t n_features, Workspace memory) except *:
    cdef Packed packed
    cdef Py_ssize_t run = run_length(n_features, sizeof(real)), feature
    packed.n_lanes = round_up(n_rows, lanes_of(data))
    cdef real* cells = <real*>memory.reserve(PANEL_BUFFER, packed.n_lanes * n_features * sizeof(real))
    for feature in range(0, n_features, run):
        pack(
            data + feature, n_features, listed(NULL, 0, n_rows), min(run, n_features - feature),
            cells + feature * packed.n_lanes,
        )
    packed.cells = cells
    return packed


@cython.final
cdef class Panel:
    """Rows of numbers, and a copy of them laid out as the tile reads it."""

    cdef readonly cnp.ndarray rows
    cdef Packed packed
    cdef Workspace memory
    # An `Index` of the rows, once their searches have cost enough to call for one.
    cdef readonly object index
    cdef double scanned_ns

    def __init__(self, cnp.ndarray rows not None):
        cdef Py_ssize_t n_rows = cnp.PyArray_DIM(rows, 0), n_features = cnp.PyArray_DIM(rows, 1)
        self.rows, self.memory = rows, Workspace()
        if is_single(rows):
            self.packed = pack_all(<const float*>cnp.PyArray_DATA(rows), n_rows, n_features, self.memory)
        else:
            self.packed = pack_all(<const double*>cnp.PyArray_DATA(rows), n_rows, n_features, self.memory)
