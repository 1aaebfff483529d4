# The choice among a scan, the tree and the screen. It rests on counts of work, and never changes a result.

cdef double SHORTEST_SEARCH_NS = 150e3
# An index is built without a trial on a sample if that takes less than this share of the other route.
cdef double CHEAP_SHARE = 0.03
# An index must promise to take less than this share of a scan's time.
cdef double WORTHWHILE = 0.85
cdef bint HAS_VNNI = cpu.HAS_VNNI
# What a scan spends on each neighbour that it finds.
cdef double NEIGHBOUR_NS = 100
# Building: once, for a row at a level of the tree, for a word that is packed or rounded, and for a rounded row's sums.
cdef double STARTING_NS = 5e3, SPLITTING_NS = 3, PACKING_NS = 0.6, ROUNDING_NS = 0.15, FOLDING_NS = 12
# At best, the screen takes this share of a scan's time for a cell.
cdef double SCREEN_SHARE = 0.1
# No index pays unless the columns outnumber the neighbours so many times.
cdef Py_ssize_t COLUMNS_FOR_A_NEIGHBOUR = 20


cdef bint can_serve(Route route, Norms source) noexcept nogil:
    cdef Term term = source.norm.term
    if route == TREE:
        return term in (SQUARES, MAGNITUDES, LARGEST_MAGNITUDE, CUBES, WHOLE_POWERS, POWERS)
    return (
        term == SQUARES and source.norm.weights == NULL and not source.arcs
        and source.n_features <= MOST_SCREEN_FEATURES
    )


cdef double building_ns(Route route, Norms source, Py_ssize_t n_rows, Py_ssize_t n_columns) noexcept nogil:
    """With the arranging or the rounding of the rows."""
    cdef double words = source.n_features * (1 if source.single else 2)
    cdef double levels = max(1.0, log(<double>n_columns / leaf_rows(source.single)) / log(2))
    if route == TREE:
        return STARTING_NS + n_columns * (SPLITTING_NS * levels + PACKING_NS * words) + 4 * SPLITTING_NS * n_rows
    return STARTING_NS + (2 * SCREEN_SAMPLE + n_columns + n_rows) * ROUNDING_NS * words + n_columns * FOLDING_NS


cdef double least_row_ns(Route route, Norms source, Py_ssize_t k, Py_ssize_t n_columns) noexcept nogil:
    if route == TREE:
        return WALK_NS + RUNG_NS * k
    return SIEVE_NS + NEIGHBOUR_NS * k + n_columns * source.cell_ns * SCREEN_SHARE


cpdef double scan_ns(Source source, Py_ssize_t n_rows, Py_ssize_t n_columns, double k) noexcept:
    return n_rows * (n_columns * source.cell_ns + NEIGHBOUR_NS * k)


cdef Index built(Route route, Workspace work, Norms source, Span columns, Py_ssize_t count):
    """An index of so many evenly spread columns, or None."""
    cdef Index index = Tree() if route == TREE else Screen(HAS_VNNI)
    cdef Py_ssize_t i
    cdef bint serves
    index.objects = columns
    with nogil:
        if columns.indices or count < columns.count:
            for i in range(count):
                index.listed_objects.push_back(at(columns, i * columns.count // count))
            index.objects = listed(index.listed_objects.data(), 0, count)
        serves = index.build(work, source)
    return index if serves else None


cdef Index best_index(
    Workspace work, Norms source, Nearest nearest, Span rows, Span columns, Py_ssize_t n_rows, double rival_ns
):
    """The index that would serve `n_rows` such rows in clearly less than `rival_ns`, building included, or None."""
    cdef Index index, best = None
    cdef Route route, chosen = SCAN
    cdef Py_ssize_t m = columns.count, size = min(m, max(512, min(m // 16, 4096), 16 * nearest.k))
    cdef double building, ns, least = WORTHWHILE * rival_ns
    cdef bint is_dear, has_bytes = HAS_BYTE_PRODUCTS and source.n_features >= 6
    for route in (TREE, SCREEN):
        building = building_ns(route, source, n_rows, m)
        if not can_serve(route, source) or route == SCREEN and not has_bytes:
            continue
        if building + n_rows * least_row_ns(route, source, nearest.k, m) > least:
            continue
        if building > CHEAP_SHARE * least and not (route == TREE and source.n_features <= 4):
            is_dear = building_ns(route, source, 0, size) > 2 * CHEAP_SHARE * least
            if is_dear and source.n_features > 8 and route == TREE:
                continue
            index = built(route, work, source, columns, size)
        else:
            index = built(route, work, source, columns, m)
        if index is None:
            continue
        index.try_out(work, source, nearest, rows)
        if index.objects.count == m:
            ns = n_rows * index.row_ns
        else:
            ns = building + n_rows * index.grown_ns(source, nearest.k, <double>m / size)
        if ns < least:
            best, chosen, least = index, route, ns
    if best is None or best.objects.count == m:
        return best
    best = built(chosen, work, source, columns, m)
    if best is not None:
        best.try_out(work, source, nearest, rows)
    return best if best is not None and n_rows * best.row_ns < rival_ns else None


cdef int search_norms(
    Norms source, Workspace work, Nearest nearest, Span rows, Span columns, double rival_ns
) except -1:
    """Whether an index has done the search. A panel keeps one, once its scans have cost as much as that would."""
    cdef Panel panel = source.panel if columns.indices == NULL and columns.count == source.n_columns else None
    cdef Index index
    if nearest.route != CHEAPEST:
        index = built(nearest.route, work, source, columns, columns.count) if can_serve(nearest.route, source) else None
    elif COLUMNS_FOR_A_NEIGHBOUR * nearest.k > columns.count:
        return 0
    elif panel is None:
        index = best_index(work, source, nearest, rows, columns, rows.count, rival_ns)
    else:
        panel.scanned_ns += rival_ns
        if panel.index is None and panel.scanned_ns > 2 * building_ns(TREE, source, 0, columns.count):
            keep_index(source, work, nearest, rows)
        index = panel.index
        if index is None and panel.scanned_ns > 0:
            index = best_index(work, source, nearest, rows, columns, rows.count, rival_ns)
    return index is not None and search_with(index, work, source, nearest, rows, columns)


cdef int keep_index(Norms source, Workspace work, Nearest nearest, Span rows) except -1:
    """Choose once, as if for very many rows."""
    cdef Py_ssize_t m = source.n_columns, many = 100_000
    source.panel.scanned_ns = -INFINITY
    source.panel.index = best_index(
        work, source, nearest, rows, listed(NULL, 0, m), many, scan_ns(source, many, m, nearest.k)
    )
    return 0


def prepare_search(Source source not None, Py_ssize_t k):
    """If the source's columns are a panel, choose and build its index now, by a trial on the rows."""
    cdef Nearest nearest = Nearest.__new__(Nearest)
    cdef bint has_panel = isinstance(source, Norms) and (<Norms>source).panel is not None
    if has_panel and COLUMNS_FOR_A_NEIGHBOUR * k <= source.n_columns:
        nearest.k = k
        keep_index(<Norms>source, Workspace(), nearest, listed(NULL, 0, source.n_rows))
