# A small heap in registers. A column enters it without a branch, which would be guessed wrongly half of the time.

cdef enum:
    LADDER_REGISTERS = 4
    RUNGS = LADDER_REGISTERS * LANE_BYTES // 8


# A row's finds in descending order, and then values below any. `home` is where they came from.
cdef struct Ladder:
    double values[RUNGS]
    Py_ssize_t columns[RUNGS]
    Finds home


cdef inline void climb(Ladder* ladder, Finds* finds) noexcept nogil:
    """Move the finds into the ladder, if they are few."""
    cdef int v, width = LANE_BYTES // 8
    if not 1 < finds.k <= min(<int>RUNGS, <int>SMALL_HEAP):
        return
    ladder.home = finds[0]
    finds.n_registers = (finds.k + width - 1) // width
    for v in range(finds.n_registers):
        load_some(finds.values + v * width, finds.k - v * width, -INFINITY).store(ladder.values + v * width)
    memcpy(ladder.columns, finds.columns, finds.k * sizeof(Py_ssize_t))
    finds.values, finds.columns = ladder.values, ladder.columns


cdef inline void descend(Ladder* ladder, Finds* finds) noexcept nogil:
    if finds.n_registers:
        memcpy(ladder.home.values, ladder.values, finds.k * sizeof(double))
        memcpy(ladder.home.columns, ladder.columns, finds.k * sizeof(Py_ssize_t))


cdef inline Lanes[double] if_before(
    Lanes[double] value, Lanes[double] column, Lanes[double] other, Lanes[double] other_column, Lanes[double] yes,
    Lanes[double] no,
) noexcept nogil:
    return value.if_equal(other, column.if_less_bits(other_column, yes, no), value.if_less(other, yes, no))


cdef inline void admit_in_lanes(
    int n_registers, Finds* finds, const real* cells, const Py_ssize_t* positions, unsigned long long hits
) noexcept nogil:
    cdef Lanes[double] values[LADDER_REGISTERS + 1]
    cdef Lanes[double] columns[LADDER_REGISTERS + 1]
    cdef Lanes[double] value, column, nearer, nearer_column
    cdef int j, v, width = LANE_BYTES // 8
    for v in range(n_registers):
        values[v] = Lanes[double].load(finds.values + v * width)
        columns[v] = Lanes[double].load(<double*>finds.columns + v * width)
    values[n_registers] = columns[n_registers] = Lanes[double].all(-INFINITY)
    while hits:
        j, hits = lowest_bit(hits), hits & (hits - 1)
        if positions[j] == finds.excluded:
            continue
        value, column = Lanes[double].all(cells[j]), whole_in_all_lanes(finds.first_column + positions[j])
        for v in range(n_registers):
            nearer, nearer_column = values[v].shifted(values[v + 1]), columns[v].shifted(columns[v + 1])
            columns[v] = if_before(
                value, column, nearer, nearer_column, nearer_column,
                if_before(value, column, values[v], columns[v], column, columns[v]),
            )
            values[v] = values[v].min(value).max(nearer)
    for v in range(n_registers):
        values[v].store(finds.values + v * width)
        columns[v].store(<double*>finds.columns + v * width)


cdef inline Lanes[double] whole_in_all_lanes(Py_ssize_t number) noexcept nogil:
    return Lanes[double].all_bits(<const double*>&number)


cdef int admit_some(
    Finds* finds, const real* cells, const Py_ssize_t* positions, unsigned long long hits
) except -1 nogil:
    """Offer the cells whose bits are set in `hits`."""
    # Very many are ties, nearly all of which a plain test turns away.
    cdef int j, n_registers = finds.n_registers if count_bits(hits) < 2 * finds.k + 12 else 0
    if n_registers == 1:
        admit_in_lanes(1, finds, cells, positions, hits)
    elif n_registers == 2:
        admit_in_lanes(2, finds, cells, positions, hits)
    elif n_registers == 3:
        admit_in_lanes(3, finds, cells, positions, hits)
    elif n_registers == 4:
        admit_in_lanes(4, finds, cells, positions, hits)
    else:
        while hits:
            j, hits = lowest_bit(hits), hits & (hits - 1)
            admit(finds, cells[j], positions[j])
    return 0
