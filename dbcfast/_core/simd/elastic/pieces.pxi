# Slide short pieces along a series, a piece to a lane, in float32.
#
# A window and a piece are each split into a mean and the deviations from it. The means are subtracted first, so an
# offset costs nothing, and the deviations meet in a dot product.

cpdef enum:
    # The most values in a piece, and how many pieces share a way of cutting windows.
    PIECE_WIDTH = 11
    PIECES_ALIKE = 16


cdef enum:
    # Windows are cut this many at a time, so that they stay in cache for all the pieces that share them.
    WINDOWS = 256
    WINDOW_STRIDE = WINDOWS + 16


# How windows are cut: `width` values of a channel or of its differences, a `step` apart.
cdef struct Cut:
    Py_ssize_t channel
    Py_ssize_t order
    Py_ssize_t step
    Py_ssize_t width
    Py_ssize_t is_normalised


cdef Py_ssize_t read_channel(
    Sequence series, Py_ssize_t d, Cut cut, double centre, double scale, float* line
) noexcept nogil:
    """Write a channel on its scale, and return its number of windows. A short one repeats its last value."""
    cdef const double* values = <const double*>series.points + cut.channel
    cdef Py_ssize_t i, length = max(1, series.length - cut.order), span = (cut.width - 1) * cut.step + 1
    cdef double factor = 1 / scale
    if cut.is_normalised and not cut.order:
        centre = values[series.length // 2 * d]
    if cut.order:
        line[0] = 0
        for i in range(series.length - 1):
            line[i] = min(max((values[(i + 1) * d] - values[i * d]) * factor, -1e15), 1e15)
    else:
        for i in range(length):
            line[i] = min(max((values[i * d] - centre) * factor, -1e15), 1e15)
    for i in range(length, max(length, span) + 16):
        line[i] = line[length - 1]
    return max(1, length - span + 1)


cdef void cut_windows(const float* line, Py_ssize_t count, Cut cut, float flat, float* windows) noexcept nogil:
    """Lay windows out as [value][window]: their deviations, then the squared length of those, then the mean."""
    cdef Lanes[float] values[<int>PIECE_WIDTH]
    cdef Lanes[float] first, mean, square, factor, zero = Lanes[float].all(0)
    cdef Lanes[float] share = Lanes[float].all(1.0 / cut.width)
    cdef Py_ssize_t i = 0
    cdef int k
    while i < count:
        first, mean, square = Lanes[float].load(line + i), zero, zero
        for k in range(<int>PIECE_WIDTH):
            values[k] = Lanes[float].load(line + i + k * cut.step) - first if k < cut.width else zero
            mean = mean + values[k]
        mean = mean * share
        for k in range(<int>PIECE_WIDTH):
            values[k] = values[k] - mean if k < cut.width else zero
            square = values[k].times_plus(values[k], square)
        factor = Lanes[float].all(1)
        if cut.is_normalised:
            factor = factor / square.times_plus(share, Lanes[float].all(flat * flat)).sqrt()
        for k in range(<int>PIECE_WIDTH):
            (values[k] * factor).store(windows + k * WINDOW_STRIDE + i)
        (square * factor * factor).store(windows + <int>PIECE_WIDTH * WINDOW_STRIDE + i)
        mean = (first + mean) * Lanes[float].all(sqrtf(cut.width))
        mean.store(windows + (<int>PIECE_WIDTH + 1) * WINDOW_STRIDE + i)
        i += lanes_of(line)


cdef inline void slide(
    bint has_mean, const float* windows, Py_ssize_t first, Py_ssize_t count, const float* pieces, Py_ssize_t n_pieces,
    float* found,
) noexcept nogil:
    """Bring a register of pieces up to date with some windows. See `Matching` for `pieces` and `found`."""
    cdef Lanes[float] values[<int>PIECE_WIDTH]
    cdef Lanes[float] squares[4]
    cdef Lanes[float] gap, one = Lanes[float].all(1)
    cdef Lanes[float] mean = Lanes[float].load(pieces + <int>PIECE_WIDTH * n_pieces)
    cdef Lanes[float] reach = Lanes[float].load(pieces + (<int>PIECE_WIDTH + 1) * n_pieces)
    cdef Lanes[float] least = Lanes[float].load(found), place = Lanes[float].load(found + n_pieces)
    cdef Lanes[float] near = Lanes[float].load(found + 2 * n_pieces), here = Lanes[float].all(<float>first)
    cdef Py_ssize_t i = 0
    cdef int k, r
    for k in range(<int>PIECE_WIDTH):
        values[k] = Lanes[float].load(pieces + k * n_pieces)
    while i < count:
        for r in range(4):
            squares[r] = Lanes[float].all(windows[<int>PIECE_WIDTH * WINDOW_STRIDE + i + r])
            if has_mean:
                gap = Lanes[float].all(windows[(<int>PIECE_WIDTH + 1) * WINDOW_STRIDE + i + r]) - mean
                squares[r] = gap.times_plus(gap, squares[r])
        for k in range(<int>PIECE_WIDTH):
            for r in range(4):
                squares[r] = values[k].times_plus(Lanes[float].all(windows[k * WINDOW_STRIDE + i + r]), squares[r])
        for r in range(4):
            place = squares[r].if_less(least, here, place)
            least, near, here = least.min(squares[r]), squares[r].if_less(reach, near + one, near), here + one
        i += 4
    least.store(found)
    place.store(found + n_pieces)
    near.store(found + 2 * n_pieces)


cdef class Matching(Job):
    """`pieces` has a column for each: -2 times its deviations, its mean times the root of its width, its reach, and
    the squared length of its deviations. The reach is a squared distance less that length.

    For each series, `found` has three rows: the least distance, its place as a share of the windows, and the root of
    the share of windows within reach.
    """

    cdef vector[Sequence] series
    cdef Py_ssize_t n_channels
    cdef const Py_ssize_t[:, ::1] cuts
    cdef const double[:, :, ::1] frames
    cdef const float[:, ::1] pieces
    cdef float[:, :, ::1] found
    cdef float flat

    cdef int run(self, Workspace work, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef const Cut* cuts = <const Cut*>&self.cuts[0, 0]
        cdef Py_ssize_t i, first, last
        for i in range(start, stop):
            first = 0
            for last in range(1, self.cuts.shape[0] + 1):
                if last == self.cuts.shape[0] or memcmp(cuts + first, cuts + last, sizeof(Cut)):
                    self.match(work, i, cuts[first], first * <int>PIECES_ALIKE, last * <int>PIECES_ALIKE)
                    first = last
        return 0

    cdef int match(self, Workspace work, Py_ssize_t i, Cut cut, Py_ssize_t first, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t longest = max(self.series[i].length, cut.width * cut.step) + 16
        cdef float* line = <float*>work.reserve(LINE_BUFFER, longest * sizeof(float))
        cdef float* windows = <float*>work.reserve(PANEL_BUFFER, (<int>PIECE_WIDTH + 2) * WINDOW_STRIDE * sizeof(float))
        cdef const double* frame = &self.frames[cut.order, cut.channel, 0]
        cdef Py_ssize_t n_windows = read_channel(self.series[i], self.n_channels, cut, frame[0], frame[1], line)
        cdef Py_ssize_t j, count, start = 0, n_pieces = self.pieces.shape[1]
        for j in range(first, stop):
            self.found[i, 0, j], self.found[i, 1, j], self.found[i, 2, j] = INFINITY, 0, 0
        while start < n_windows:
            count = min(<Py_ssize_t>WINDOWS, n_windows - start)
            cut_windows(line + start, count, cut, self.flat, windows)
            for j in range(count, count + 3):
                windows[<int>PIECE_WIDTH * WINDOW_STRIDE + j] = INFINITY
            j = first
            while j < stop:
                if cut.is_normalised:
                    slide(False, windows, start, count, &self.pieces[0, j], n_pieces, &self.found[i, 0, j])
                else:
                    slide(True, windows, start, count, &self.pieces[0, j], n_pieces, &self.found[i, 0, j])
                j += lanes_of(line)
            work.spend(0.2 * count * (stop - first))
            start += count
        cdef float share = 1.0 / n_windows
        for j in range(first, stop):
            self.found[i, 0, j] = sqrtf(max(self.found[i, 0, j] + self.pieces[<int>PIECE_WIDTH + 2, j], <float>0))
            self.found[i, 1, j], self.found[i, 2, j] = self.found[i, 1, j] * share, sqrtf(self.found[i, 2, j] * share)
        return 0


def match_pieces(series, cuts, frames, pieces, float flat, found, n_jobs):
    """Fill `found` for float64 series of shape (length, channels). `cuts` has a row for each few pieces, in order.

    `frames[order, channel]` is a centre and a scale. A window whose deviation is below `flat` is not blown up.
    """
    cdef Matching job = Matching()
    cdef Workspace work = Workspace(n_jobs)
    job.cuts, job.frames, job.pieces, job.found, job.flat = cuts, frames, pieces, found, flat
    job.n_channels = job.frames.shape[1]
    cdef double length = index_sequences(series, False, job.n_channels, job.series)
    with nogil:
        share_out(job, work, job.series.size(), 1, 0.2 * length * job.series.size() * job.pieces.shape[1])
