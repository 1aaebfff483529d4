# A set of float64 points that can move, join and leave, for the schemes that create prototypes.

cdef enum:
    VECTORS_IN_PANEL = 4
    POINT_LANES = LANE_BYTES // 8
    POINT_PANEL = VECTORS_IN_PANEL * POINT_LANES


@cython.final
cdef class Points:
    """Points packed for `tile`, with the lanes across them. Unused places lie at infinity.

    A point has a fixed number and a place, which changes when another leaves. `squares`, `values` and `tags` go by
    place. The last two are the caller's, and follow their point; they are doubles so that lanes can compare them.
    """

    cdef double* panels
    cdef Workspace memory
    cdef vector[double] squares, values, tags
    cdef vector[Py_ssize_t] numbers, places
    cdef Py_ssize_t count, d

    def __init__(self, Py_ssize_t capacity, Py_ssize_t d):
        cdef Py_ssize_t i
        capacity = round_up(capacity, POINT_PANEL)
        self.d, self.memory = d, Workspace()
        self.panels = <double*>self.memory.reserve(PANEL_BUFFER, capacity * d * sizeof(double))
        for i in range(capacity * d):
            self.panels[i] = INFINITY
        self.squares.resize(capacity)
        self.values.resize(capacity, INFINITY)
        self.tags.resize(capacity, -1)
        self.numbers.resize(capacity)
        self.places.resize(capacity)

    cdef inline double* start_of(self, Py_ssize_t place) noexcept nogil:
        return self.panels + place // POINT_LANES * POINT_LANES * self.d + place % POINT_LANES

    cdef void move(self, Py_ssize_t number, const double* x) noexcept nogil:
        cdef double* point = self.start_of(self.places[number])
        cdef Py_ssize_t f
        for f in range(self.d):
            point[f * POINT_LANES] = x[f]

    cdef void add(self, Py_ssize_t number, const double* x, double tag) noexcept nogil:
        self.numbers[self.count], self.places[number], self.tags[self.count] = number, self.count, tag
        self.count += 1
        self.move(number, x)

    cdef void remove(self, Py_ssize_t number) noexcept nogil:
        cdef Py_ssize_t place = self.places[number], last = self.count - 1, f
        cdef double* target = self.start_of(place)
        cdef double* source = self.start_of(last)
        for f in range(self.d):
            target[f * POINT_LANES] = source[f * POINT_LANES]
            source[f * POINT_LANES] = INFINITY
        self.places[self.numbers[last]] = place
        self.numbers[place] = self.numbers[last]
        self.values[place], self.tags[place] = self.values[last], self.tags[last]
        self.values[last], self.count = INFINITY, last

    cdef int measure(self, Workspace work, const double* x) except -1 nogil:
        """Set `squares` to each point's squared distance from x."""
        cdef Lanes[double] totals[VECTORS_IN_PANEL]
        cdef Py_ssize_t start = 0
        cdef int v
        while start < self.count:
            tile(
                SQUARES, <double>2, <const double*>NULL, &x, 1, <const double*>self.panels + start * self.d,
                POINT_LANES * self.d, VECTORS_IN_PANEL, 0, self.d, totals,
            )
            for v in range(VECTORS_IN_PANEL):
                totals[v].store(&self.squares[start])
                start += POINT_LANES
        return work.spend(0.3 * start * (self.d + 4))

    cdef Py_ssize_t least(self, const double* keys) noexcept nogil:
        """The place with the least key. Ties go to the lowest number."""
        cdef Lanes[double] lows[VECTORS_IN_PANEL]
        cdef Lanes[double] bound
        cdef Py_ssize_t start = 0, place, best = -1
        cdef unsigned ties
        cdef int v
        for v in range(VECTORS_IN_PANEL):
            lows[v] = Lanes[double].all(INFINITY)
        while start < self.count:
            for v in range(VECTORS_IN_PANEL):
                lows[v] = lows[v].min(Lanes[double].load(keys + start))
                start += POINT_LANES
        bound = Lanes[double].all(fold(LEAST, lows[0].min(lows[1]).min(lows[2].min(lows[3]))))
        start = 0
        while start < self.count:
            ties = Lanes[double].load(keys + start).at_most(bound)
            while ties:
                place = start + lowest_bit(ties)
                ties &= ties - 1
                if place < self.count and (best < 0 or self.numbers[place] < self.numbers[best]):
                    best = place
            start += POINT_LANES
        return max(best, 0)
