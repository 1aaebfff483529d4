# An 8-bit screen for Euclidean distance.
#
# Rows are centred, and rounded to bytes with one step for all features. Let e(x) be the length of what a row loses by
# that, in steps. Integer products give the distance q of two rounded rows, and by the triangle inequality the true one
# is within e(x) + e(z) of q. So a column whose q exceeds a row's bound by more than that need not be measured.
# Those that pass meet a second bound, which is tighter among many unrelated features: the product of the rounded rows
# is within e(x) |z| + e(z) |x| + e(x) e(z) of the true one.

cdef enum:
    SCREEN_BLOCK = 96
    SCREEN_SAMPLE = 256
    MOST_SCREEN_FEATURES = 16384
    # A row's candidates are measured early if they grow to so many, as among very many equal rows.
    MOST_CANDIDATES = 4096
    # So long is spent on a first look at some columns, whose scores give a row its first bound.
    GLANCE_NS = 500
    # What a row costs before any column.
    SIEVE_NS = 200


ctypedef pair[float, Py_ssize_t] Candidate


# A row in steps: its bytes' total and total of squares, and its own length and the length of its loss.
cdef struct Rounded:
    double total
    double square
    double length
    double loss


# One row's progress. A column is a candidate if its score, which is q ** 2 less its own square, is at most
# `threshold`.
cdef struct Sieve:
    Finds finds
    Py_ssize_t row
    Rounded own
    # What the row and any usual column lose together, and what float32 may have done to a score.
    double error
    double rounding
    float threshold
    # A heap of the least scores, which bound the row's neighbours before any is measured.
    double* scores
    Py_ssize_t* scored


cdef inline Rounded round_to_bytes(
    const real* x, const real* centre, Py_ssize_t d, real factor, int most, uint8_t offset, uint8_t* out
) noexcept nogil:
    """The loss has room for its own rounding."""
    cdef Lanes[real] t, q, zero = Lanes[real].all(0), limit = Lanes[real].all(<real>most)
    cdef Lanes[real] lost = zero, total = zero, square = zero, whole = zero
    cdef Py_ssize_t k = 0
    while k < d:
        t = (load_some(x + k, d - k, <real>0) - load_some(centre + k, d - k, <real>0)) * Lanes[real].all(factor)
        q = t.min(limit).max(zero - limit).rounded()
        (q + Lanes[real].all(<real>offset)).store_bytes(out + k)
        lost, total, square = (t - q).times_plus(t - q, lost), total + q, q.times_plus(q, square)
        whole, k = t.times_plus(t, whole), k + lanes_of(x)
    return Rounded(
        fold(SUM, total), fold(SUM, square), sqrt(fold(SUM, whole)), sqrt(fold(SUM, lost)) * 1.001 + 1e-3 * sqrt(d)
    )


@cython.final
cdef class Screen(Index):
    cdef Workspace memory
    cdef void* centre
    # The steps in a unit of the data, and what a usual column loses at most.
    cdef double factor, error
    # The columns' words, a tile's width of them at a time, and what each adds to its scores.
    cdef float* panel
    cdef float* biases
    cdef Py_ssize_t n_words
    cdef vector[Rounded] rounded
    # Columns that lose much more are always measured.
    cdef vector[Py_ssize_t] wild
    cdef Term term
    # Without VNNI, a pair of products must fit 16 bits, so the columns take steps twice as long.
    cdef int coarseness

    def __cinit__(self, bint by_vnni):
        self.memory = Workspace()
        self.term = BYTES_BY_VNNI if by_vnni and LANE_BYTES == 64 else SMALL_BYTES
        self.coarseness = 2 if self.term == SMALL_BYTES and ROW_BYTE_OFFSET else 1

    cdef int build(self, Workspace work, Norms source) except -1 nogil:
        if source.single:
            return round_columns(self, work, <const float*>source.column_data, source.n_features)
        return round_columns(self, work, <const double*>source.column_data, source.n_features)

    cdef inline double column_ns(self) noexcept nogil:
        return (self.n_words + 3) * (0.65 if self.term == BYTES_BY_VNNI else 1.15) / LANE_BYTES

    cdef double grown_ns(self, Norms source, Py_ssize_t k, double growth) noexcept nogil:
        cdef double sifting = self.column_ns() * self.objects.count
        return sifting * growth + (self.row_ns - sifting) * pow(growth, 0.3)

    cdef double search(
        self, Workspace work, Norms source, Nearest nearest, Span rows, const Py_ssize_t* order, Py_ssize_t count
    ) except -1 nogil:
        cdef Py_ssize_t i, n, start = 0, k = nearest.k, width = self.n_words + 4, d = source.n_features
        cdef Py_ssize_t height = min(<Py_ssize_t>SCREEN_BLOCK, count)
        cdef vector[float] words = vector[float](height * width)
        cdef vector[double] scores = vector[double](height * k + 1)
        cdef vector[Py_ssize_t] scored = vector[Py_ssize_t](height * k + 1)
        cdef vector[vector[Candidate]] candidates = vector[vector[Candidate]](height)
        cdef Sieve sieves[SCREEN_BLOCK]
        cdef Sieve* sieve
        cdef double ns = count * (self.column_ns() * self.objects.count + SIEVE_NS)
        cdef uint8_t* out
        while start < count:
            n = min(height, count - start)
            scores.assign(scores.size(), INFINITY)
            for i in range(n):
                sieve, out = &sieves[i], <uint8_t*>&words[i * width]
                sieve.finds, sieve.row = finds_of(nearest, order[start + i]), at(rows, order[start + i])
                sieve.scores, sieve.scored = &scores[i * k], &scored[i * k]
                if source.single:
                    sieve.own = round_to_bytes(
                        <const float*>source.row_data + sieve.row * d, <const float*>self.centre, d, <float>self.factor,
                        127, ROW_BYTE_OFFSET, out,
                    )
                else:
                    sieve.own = round_to_bytes(
                        <const double*>source.row_data + sieve.row * d, <const double*>self.centre, d, self.factor, 127,
                        ROW_BYTE_OFFSET, out,
                    )
                sieve.error, sieve.rounding = sieve.own.loss + self.error, 0.05 * d + 1e-4 * sieve.own.square
                sieve.threshold = INFINITY
                self.tighten(source, sieve)
            if self.term == BYTES_BY_VNNI:
                ns += sift(BYTES_BY_VNNI, self, work, source, words.data(), width, sieves, candidates.data(), n)
            else:
                ns += sift(SMALL_BYTES, self, work, source, words.data(), width, sieves, candidates.data(), n)
            for i in range(n):
                ns += self.settle(work, source, &sieves[i], candidates[i], self.wild.size())
            start += n
        return ns

    cdef inline double reach(self, Norms source, Sieve* sieve) noexcept nogil:
        """The row's bound so far, in steps."""
        cdef double value = sieve.finds.values[0]
        return (value if source.norm.rooted else sqrt(value * source.norm.divisor)) * self.factor

    cdef inline void tighten(self, Norms source, Sieve* sieve) noexcept nogil:
        cdef double reach = self.reach(source, sieve)
        if sieve.finds.k:
            reach = min(reach, sqrt(max(0.0, sieve.scores[0] + sieve.own.square + sieve.rounding)) + sieve.error)
        # The values themselves are rounded too.
        reach = reach * 1.0002 + sieve.error
        reach = reach * reach * 1.0001 - sieve.own.square + sieve.rounding
        if reach < sieve.threshold:
            sieve.threshold = reach

    cdef double note(
        self, Workspace work, Norms source, Sieve* sieve, vector[Candidate]& candidates, const float* scores,
        unsigned long long hits, Py_ssize_t first,
    ) except -1 nogil:
        """List the columns that have passed, and return about how long that took."""
        cdef Py_ssize_t j, k = sieve.finds.k
        cdef double ns = 15 + 4 * count_bits(hits), before = sieve.scores[0]
        while hits:
            j, hits = lowest_bit(hits), hits & (hits - 1)
            if first + j != sieve.finds.excluded:
                candidates.push_back(Candidate(scores[j], first + j))
                if k and scores[j] < sieve.scores[0]:
                    replace_farthest(sieve.scores, sieve.scored, k, scores[j], 0)
                    ns += 15
        if sieve.scores[0] < before:
            self.tighten(source, sieve)
        if <Py_ssize_t>candidates.size() > MOST_CANDIDATES + 8 * k:
            ns += self.settle(work, source, sieve, candidates, 0)
        return ns

    cdef double settle(
        self, Workspace work, Norms source, Sieve* sieve, vector[Candidate]& candidates, Py_ssize_t n_wild
    ) except -1 nogil:
        """Measure the candidates that can still count, and so many wild columns. Return about how long that took."""
        cdef Py_ssize_t i, count = 0, k = sieve.finds.k, n_likely = 0
        cdef double ns = 0
        for i in range(<Py_ssize_t>candidates.size()):
            candidates[count] = candidates[i]
            count += candidates[i].first <= sieve.threshold
        candidates.resize(count)
        for i in range(n_wild):
            candidates.push_back(Candidate(-INFINITY, self.wild[i]))
        cdef Candidate* left = candidates.data()
        # The likeliest fill the heap, and its bound then rules most of the others out.
        if k:
            for i in range(count):
                if left[i].first <= sieve.scores[0] and n_likely < 2 * k:
                    left[i], left[n_likely] = left[n_likely], left[i]
                    n_likely += 1
            ns += self.measure(work, source, sieve, left, n_likely)
        left += n_likely
        count = self.within_by_products(source, sieve, left, count + n_wild - n_likely)
        if k:
            ns += count * (8 + 6 * source.cell_ns)
            count = self.roughly_within(source, sieve, left, count)
        ns += self.measure(work, source, sieve, left, count)
        candidates.clear()
        work.spend(ns)
        return ns

    cdef double measure(
        self, Workspace work, Norms source, Sieve* sieve, const Candidate* left, Py_ssize_t count
    ) except -1 nogil:
        cdef Py_ssize_t objects[64]
        cdef double values[64]
        cdef Py_ssize_t i, n, start
        for start in range(0, count, 64):
            n = min(count - start, 64)
            for i in range(n):
                objects[i] = at(self.objects, left[start + i].second)
                self.fetch(source, left[start + i].second)
            source.fill(work, listed(NULL, sieve.row, 1), listed(objects, 0, n), values, n)
            for i in range(n):
                admit(&sieve.finds, (<float*>values)[i] if source.single else values[i], left[start + i].second)
        self.tighten(source, sieve)
        return round_up(count, LANE_BYTES // (4 if source.single else 8)) * (8 + 10 * source.cell_ns)

    cdef Py_ssize_t within_by_products(
        self, Norms source, Sieve* sieve, Candidate* left, Py_ssize_t count
    ) noexcept nogil:
        """Keep the candidates that pass the second bound."""
        cdef Py_ssize_t i, n = 0
        cdef Rounded z, x = sieve.own
        cdef double least, most = self.reach(source, sieve) * 1.001
        for i in range(count):
            z = self.rounded[left[i].second]
            least = left[i].first - sieve.rounding - z.square + 0.9996 * (x.length * x.length + z.length * z.length)
            least -= 2.002 * (x.loss * z.length + z.loss * x.length + x.loss * z.loss)
            left[n] = left[i]
            n += (left[i].first <= sieve.threshold) & (not most * most < least < INFINITY)
        return n

    cdef inline void fetch(self, Norms source, Py_ssize_t position) noexcept nogil:
        """A row is too short for the hardware to see it coming."""
        cdef Py_ssize_t line, row_bytes = source.n_features * (4 if source.single else 8)
        for line in range((min(row_bytes, 4096) + 63) // 64):
            prefetch(<const char*>source.column_data + at(self.objects, position) * row_bytes + 64 * line)

    cdef Py_ssize_t roughly_within(self, Norms source, Sieve* sieve, Candidate* left, Py_ssize_t count) noexcept nogil:
        """Keep the candidates that may still count. A sum along the rows rounds differently, but needs no packing."""
        cdef Py_ssize_t i, column, n = 0, d = source.n_features
        cdef double total, most = (self.reach(source, sieve) * 1.001 + 1e-3) / self.factor
        for i in range(count):
            column = at(self.objects, left[i].second)
            if i + 2 < count:
                self.fetch(source, left[i + 2].second)
            if source.single:
                total = rough_square(source, <const float*>source.row_data + sieve.row * d, column)
            else:
                total = rough_square(source, <const double*>source.row_data + sieve.row * d, column)
            left[n] = left[i]
            n += not most * most < total < INFINITY
        return n


cdef inline double rough_square(Norms source, const real* x, Py_ssize_t column) noexcept nogil:
    cdef const real* z = <const real*>source.column_data + column * source.n_features
    return scan(SQUARES, <real>2, x, z, <const real*>NULL, <real>1, source.n_features)


cdef inline double glance(
    Term term, Screen screen, Norms source, const float* words, Py_ssize_t width, Sieve* sieves, Py_ssize_t n_rows
) noexcept nogil:
    """Bound each row by each lane's least score among the first columns. Most would otherwise become candidates."""
    cdef Lanes[float] totals[TILE_SIZE]
    cdef float minima[4][64]
    cdef const float* rows[4]
    cdef int r, v, n = byte_registers(), lanes = lanes_of(words)
    cdef Py_ssize_t i, j, k = sieves[0].finds.k
    cdef Sieve* sieve
    cdef Py_ssize_t n_tiles = <Py_ssize_t>min(GLANCE_NS / screen.column_ns(), screen.objects.count / 6.0) // (n * lanes)
    if n_tiles == 0 or not 0 < 2 * k <= n * lanes or sieves[0].threshold < INFINITY:
        return 0
    for i in range(0, n_rows, 4):
        for r in range(4):
            rows[r] = words + min(i + r, n_rows - 1) * width
            for v in range(n):
                Lanes[float].all(INFINITY).store(minima[r] + v * lanes)
        for j in range(n_tiles):
            score_tile(term, screen, rows, 4, j * n * lanes, totals)
            for r in range(4):
                for v in range(n):
                    Lanes[float].load(minima[r] + v * lanes).min(totals[r * n + v]).store(minima[r] + v * lanes)
        for r in range(min(4, n_rows - i)):
            sieve = &sieves[i + r]
            fill_n(sieve.scores, k, bound_on_kth(<const float*>minima[r], n * lanes, k + (sieve.finds.excluded >= 0)))
            screen.tighten(source, sieve)
    return n_rows * n_tiles * n * lanes * screen.column_ns()


cdef inline void score_tile(
    Term term, Screen screen, const float** rows, int n_rows, Py_ssize_t first, Lanes[float]* totals
) noexcept nogil:
    cdef Lanes[float] factor = Lanes[float].all(-2.0 * screen.coarseness)
    cdef int r, v, n = byte_registers()
    byte_tile(term, rows, n_rows, screen.panel + first * screen.n_words, screen.n_words, totals)
    for r in range(n_rows):
        for v in range(n):
            totals[r * n + v] = totals[r * n + v].whole_as_numbers().times_plus(
                factor, Lanes[float].load(screen.biases + first + v * lanes_of(screen.biases))
            )


cdef inline double sift(
    Term term, Screen screen, Workspace work, Norms source, const float* words, Py_ssize_t width, Sieve* sieves,
    vector[Candidate]* candidates, Py_ssize_t n_rows,
) except -1 nogil:
    """Pass some rows over all the columns, and return about how long their candidates took."""
    cdef Py_ssize_t i, first = 0, n_columns = screen.objects.count, n_together = byte_registers() * lanes_of(words)
    cdef double ns = glance(term, screen, source, words, width, sieves, n_rows)
    while first < n_columns:
        i = 0
        while i + 4 <= n_rows:
            ns += sift_tile(term, screen, work, source, words + i * width, width, 4, first, sieves + i, candidates + i)
            i += 4
        while i < n_rows:
            ns += sift_tile(term, screen, work, source, words + i * width, width, 1, first, sieves + i, candidates + i)
            i += 1
        first += n_together
        if first % 4096 == 0:
            work.spend(4096 * n_rows * screen.column_ns())
    return ns


cdef inline double sift_tile(
    Term term, Screen screen, Workspace work, Norms source, const float* words, Py_ssize_t width, int n_rows,
    Py_ssize_t first, Sieve* sieves, vector[Candidate]* candidates,
) except -1 nogil:
    cdef Lanes[float] totals[TILE_SIZE]
    cdef Lanes[float] least
    cdef float scores[4][64]
    cdef const float* rows[4]
    cdef int r, v, n = byte_registers(), lanes = lanes_of(words)
    cdef unsigned passed = 0
    cdef unsigned long long hits
    cdef double ns = 0
    for r in range(n_rows):
        rows[r] = words + r * width
    score_tile(term, screen, rows, n_rows, first, totals)
    for r in range(n_rows):
        least = Lanes[float].all(INFINITY)
        for v in range(n):
            least = least.min(totals[r * n + v])
        passed |= (least.at_most(Lanes[float].all(sieves[r].threshold)) != 0) << r
    if passed == 0:
        return 0
    for r in range(n_rows):
        for v in range(n):
            totals[r * n + v].store(scores[r] + v * lanes)
    while passed:
        r, passed, hits = lowest_bit(passed), passed & (passed - 1), 0
        least = Lanes[float].all(sieves[r].threshold)
        for v in range(n):
            hits |= <unsigned long long>Lanes[float].load(scores[r] + v * lanes).at_most(least) << (v * lanes)
        ns += screen.note(work, source, &sieves[r], candidates[r], scores[r], hits, first)
    return ns


cdef double usual_extent(Screen screen, const real* data, Py_ssize_t d, real* centre) except -1 nogil:
    """Centre each feature on a sample, and return how far from that nearly every row of the sample stays."""
    cdef Py_ssize_t i, k, count = screen.objects.count, n = min(<Py_ssize_t>SCREEN_SAMPLE, count)
    cdef const real* rows[SCREEN_SAMPLE]
    cdef double extents[SCREEN_SAMPLE]
    cdef Lanes[real] a, b, c, total
    for i in range(n):
        rows[i] = data + at(screen.objects, i * count // n) * d
    k = 0
    while k < d:
        # The mean of medians of three, which a few wild rows cannot move.
        total = Lanes[real].all(0)
        for i in range(n):
            a, b = load_some(rows[i] + k, d - k, <real>0), load_some(rows[(i + 1) % n] + k, d - k, <real>0)
            c = load_some(rows[(i + 2) % n] + k, d - k, <real>0)
            total = total + (a.min(b).max(a.max(b).min(c))) * Lanes[real].all(<real>(1.0 / n))
        store_some(total, centre + k, d - k)
        k += lanes_of(data)
    for i in range(n):
        extents[i] = scan(LARGEST_MAGNITUDE, <real>0, rows[i], <const real*>centre, <const real*>NULL, <real>1, d)
    sort(extents, extents + n)
    return min(1.05 * extents[n - 1], 1.5 * extents[n - 1 - n // 50])


cdef int round_columns(Screen screen, Workspace work, const real* data, Py_ssize_t d) except -1 nogil:
    cdef Py_ssize_t i, first = 0, count = screen.objects.count, n_words = (d + 3) // 4, width = n_words + 4
    cdef Py_ssize_t n_together = byte_registers() * (LANE_BYTES // 4), padded = round_up(count, n_together)
    cdef real* centre = <real*>screen.memory.reserve(LINE_BUFFER, d * sizeof(real))
    cdef double extent = usual_extent(screen, data, d, centre), farthest = 1e12 if real is float else 1e100
    if not 1 / farthest < extent < farthest:
        return 0
    cdef int coarseness = screen.coarseness
    cdef vector[float] words = vector[float](n_together * width)
    cdef Rounded z
    screen.rounded.resize(count)
    screen.centre, screen.factor, screen.n_words = centre, <real>(127 / extent), n_words
    screen.panel = <float*>screen.memory.reserve(PANEL_BUFFER, padded * n_words * sizeof(float))
    screen.biases = <float*>screen.memory.reserve(SWAP_BUFFER, padded * sizeof(float))
    while first < count:
        for i in range(first, min(count, first + n_together)):
            z = round_to_bytes(
                data + at(screen.objects, i) * d, <const real*>centre, d, <real>(screen.factor / coarseness),
                128 // coarseness - 1, 0, <uint8_t*>&words[(i - first) * width],
            )
            z.total, z.length, z.loss = coarseness * z.total, coarseness * z.length, coarseness * z.loss
            z.square *= coarseness * coarseness
            screen.rounded[i], screen.biases[i] = z, z.square + 2 * ROW_BYTE_OFFSET * z.total
        pack(<const float*>words.data(), width, listed(NULL, 0, n_together), n_words, screen.panel + first * n_words)
        work.spend(n_together * d)
        first += n_together
    # Rounding alone loses at most half a step in each feature, and usually far less.
    cdef double most = coarseness * (sqrt(d / 12.0) * 1.1 + 0.6)
    for i in range(padded):
        if i < count and screen.rounded[i].loss <= most:
            screen.error = max(screen.error, screen.rounded[i].loss)
            continue
        screen.biases[i] = NAN
        if i < count:
            screen.wild.push_back(i)
    return 1
