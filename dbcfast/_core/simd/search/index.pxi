# What the routes that skip cells share. They only rule columns out: every value is the one that a scan gives.

cdef class Index:
    """Some columns of a `Norms`, arranged for searching. It serves any source on the same columns."""

    # The columns' rows in their array, and their list unless they simply follow each other.
    cdef Span objects
    cdef vector[Py_ssize_t] listed_objects
    # About what a row costs, by the last trial.
    cdef double row_ns

    cdef int build(self, Workspace work, Norms source) except -1 nogil:
        """Return 0 if it cannot serve these columns."""
        with gil:
            raise NotImplementedError

    cdef double search(
        self, Workspace work, Norms source, Nearest nearest, Span rows, const Py_ssize_t* order, Py_ssize_t count
    ) except -1 nogil:
        """Improve the finds of the rows at some positions, and return about how many nanoseconds that took."""
        with gil:
            raise NotImplementedError

    cdef int arrange(
        self, Workspace work, Norms source, Span rows, Span columns, vector[Py_ssize_t]& order
    ) except -1 nogil:
        """Put the rows' positions in a good order for searching."""
        return 0

    cdef double grown_ns(self, Norms source, Py_ssize_t k, double growth) noexcept nogil:
        """What `row_ns` would be with so many times the columns."""
        return self.row_ns * growth

    cdef int try_out(self, Workspace work, Norms source, Nearest like, Span rows) except -1:
        """Search for a few of the rows, from where `like` stands and without changing it."""
        cdef Nearest trial = like.scratch(rows.count)
        cdef vector[Py_ssize_t] some, order
        cdef Py_ssize_t i, count = min(<Py_ssize_t>PROBE_ROWS, rows.count)
        for i in range(count):
            some.push_back(at(rows, probed_row(i, rows.count)))
            order.push_back(i)
        with nogil:
            self.row_ns = self.search(work, source, trial, listed(some.data(), 0, count), order.data(), count) / count
        return 0


cdef inline Py_ssize_t probed_row(Py_ssize_t i, Py_ssize_t n_rows) noexcept nogil:
    return (2 * i + 1) * n_rows // (2 * min(<Py_ssize_t>PROBE_ROWS, n_rows))


cdef class Search(Job):
    cdef Index index
    cdef Norms source
    cdef Nearest nearest
    cdef Span rows
    cdef vector[Py_ssize_t] order

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t i, k = self.nearest.k
        self.index.search(work, self.source, self.nearest, self.rows, self.order.data() + start, stop - start)
        for i in range(start, stop if self.nearest.sort_after else start):
            sort_heap(self.nearest.values + self.order[i] * k, self.nearest.columns + self.order[i] * k, k)
        return 0


cdef int search_with(Index index, Workspace work, Norms source, Nearest nearest, Span rows, Span columns) except -1:
    cdef Search job = Search()
    cdef Py_ssize_t i
    job.index, job.source, job.nearest, job.rows = index, source, nearest, rows
    job.order.resize(rows.count)
    with nogil:
        for i in range(rows.count):
            job.order[i] = i
        index.arrange(work, source, rows, columns, job.order)
        share_out(job, work, rows.count, 48, rows.count * index.row_ns)
    return 1
