# A tree in lanes. A node holds the bounding boxes of its children, one to a lane, and a leaf is a packed panel.

cdef enum:
    CHILDREN = 16
    MOST_LEAF_ROWS = 64
    DEEPEST_NODE = 16
    ARRANGED_ROWS = 256
    RECENT_ROWS = 256
    # What a row costs before any leaf, for each neighbour, and for each cell that is looked at alone.
    WALK_NS = 60
    RUNG_NS = 30
    LOOK_NS = 5


cdef inline int leaf_rows(bint single) noexcept nogil:
    """Four registers take no longer than two, since each waits for its own sum."""
    return max(32, LANE_BYTES if single else LANE_BYTES // 2)


cdef struct Node:
    # A node's number, or ~n for the n-th leaf.
    Py_ssize_t children[CHILDREN]
    # The least position under each, which settles ties without a visit.
    Py_ssize_t lowest[CHILDREN]
    int count


@cython.final
cdef class Tree(Index):
    cdef vector[Node] nodes
    # Leaf after leaf, the rows' positions among the columns.
    cdef vector[Py_ssize_t] positions
    cdef Workspace memory
    # [node][feature][least, greatest][child], and [register][feature][lane].
    cdef void* boxes
    cdef void* leaves

    def __cinit__(self):
        self.memory = Workspace()

    cdef int build(self, Workspace work, Norms source) except -1 nogil:
        if source.single:
            return grow_tree(self, work, <const float*>source.column_data, source.n_features)
        return grow_tree(self, work, <const double*>source.column_data, source.n_features)

    cdef int arrange(
        self, Workspace work, Norms source, Span rows, Span columns, vector[Py_ssize_t]& order
    ) except -1 nogil:
        """Rows that are near each other then find the same leaves in cache."""
        cdef Splitter splitter
        if source.row_data == source.column_data and not memcmp(&rows, &columns, sizeof(Span)):
            order.assign(self.positions.begin(), self.positions.end())
        elif rows.count > ARRANGED_ROWS and self.objects.count * source.n_features > 50_000:
            equip(&splitter, work, source.n_features, rows)
            if source.single:
                split_evenly(work, &splitter, <const float*>source.row_data, order.data(), rows.count, ARRANGED_ROWS)
            else:
                split_evenly(work, &splitter, <const double*>source.row_data, order.data(), rows.count, ARRANGED_ROWS)
        return 0

    cdef double search(
        self, Workspace work, Norms source, Nearest nearest, Span rows, const Py_ssize_t* order, Py_ssize_t count
    ) except -1 nogil:
        cdef Py_ssize_t i, start, row_bytes = source.n_features * (4 if source.single else 8)
        cdef Finds finds
        cdef Ladder ladder
        cdef Py_ssize_t recent[RECENT_ROWS]
        cdef double ns, total = 0
        fill_n(&recent[0], <int>RECENT_ROWS if count > 1 else 0, -1)
        for i in range(count):
            finds, start = finds_of(nearest, order[i]), at(rows, order[i]) * source.n_features
            if i + 4 < count:
                prefetch(<const char*>source.row_data + at(rows, order[i + 4]) * row_bytes)
                prefetch(nearest.values + order[i + 4] * nearest.k)
                prefetch(nearest.columns + order[i + 4] * nearest.k)
            if count > 1 and takes_after_a_copy(source, nearest, rows, order[i], recent):
                continue
            climb(&ladder, &finds)
            if source.single:
                ns = walk_with_any_term(self, source, <const float*>source.row_data + start, &finds)
            else:
                ns = walk_with_any_term(self, source, <const double*>source.row_data + start, &finds)
            descend(&ladder, &finds)
            work.spend(ns)
            total += ns
        return total

    cdef double grown_ns(self, Norms source, Py_ssize_t k, double growth) noexcept nogil:
        """The share of the leaves that a row visits falls with their number, and the faster the smaller it is."""
        cdef double every_leaf = leaf_ns(source) * self.objects.count / leaf_rows(source.single)
        cdef double share = min(1.0, max(0.0, self.row_ns - RUNG_NS * k) / every_leaf)
        return self.row_ns + max(0.0, growth * pow(share, pow(growth, 0.4)) - share) * every_leaf


cdef inline bint takes_after_a_copy(
    Norms source, Nearest nearest, Span rows, Py_ssize_t row, Py_ssize_t* recent
) noexcept nogil:
    """Whether a row has taken the finds of an equal one among the `recent`. Ties make such rows the slowest."""
    cdef Py_ssize_t i, other, row_bytes = source.n_features * (4 if source.single else 8)
    cdef const char* x = <const char*>source.row_data + at(rows, row) * row_bytes
    cdef Finds theirs, finds = finds_of(nearest, row)
    cdef uint64_t key = 0
    cdef uint32_t word
    if not 0 < finds.k <= SMALL_HEAP or finds.columns[finds.k - 1] != PY_SSIZE_T_MAX or finds.values[0] < INFINITY:
        return False
    for i in range(min(row_bytes, 64) // 4):
        memcpy(&word, x + 4 * i, 4)
        key = (key ^ word) * 0x9E3779B97F4A7C15ULL
    other, recent[key >> 56] = recent[key >> 56], row
    if other < 0 or memcmp(x, <const char*>source.row_data + at(rows, other) * row_bytes, row_bytes):
        return False
    theirs = finds_of(nearest, other)
    # The columns that the two may not choose must both come after all that was found.
    if nearest.excluded and not (
        theirs.values[0] == 0 and theirs.columns[0] < finds.first_column + min(finds.excluded, theirs.excluded)
    ):
        return False
    memcpy(finds.values, theirs.values, finds.k * sizeof(double))
    memcpy(finds.columns, theirs.columns, finds.k * sizeof(Py_ssize_t))
    return True


cdef inline double leaf_ns(Norms source) noexcept nogil:
    return 10 + 1.8 * leaf_rows(source.single) * source.cell_ns


cdef int grow_tree(Tree tree, Workspace work, const real* data, Py_ssize_t d) except -1 nogil:
    cdef Py_ssize_t leaf_size = leaf_rows(sizeof(real) == 4)
    cdef Py_ssize_t i, j, count = tree.objects.count, n_leaves = (count + leaf_size - 1) // leaf_size
    cdef Py_ssize_t objects[MOST_LEAF_ROWS]
    # The leaves take the memory that the splitter has done with, which need not be fetched from the system again.
    cdef size_t row_bytes = max(d * sizeof(real), sizeof(Py_ssize_t))
    tree.leaves = tree.memory.reserve(PANEL_BUFFER, n_leaves * leaf_size * row_bytes)
    cdef Splitter splitter
    equip(&splitter, tree.memory, d, tree.objects)
    tree.positions.resize(count)
    for i in range(count):
        tree.positions[i] = i
    add_node(tree, work, &splitter, data, 0, count)
    tree.boxes = tree.memory.reserve(LINE_BUFFER, tree.nodes.size() * d * 2 * CHILDREN * sizeof(real))
    memset(tree.boxes, 0, tree.nodes.size() * d * 2 * CHILDREN * sizeof(real))
    for i in range(n_leaves):
        for j in range(leaf_size):
            objects[j] = at(tree.objects, tree.positions[min(i * leaf_size + j, count - 1)])
        pack(data, d, listed(objects, 0, leaf_size), d, <real*>tree.leaves + i * leaf_size * d)
        work.spend(leaf_size * d)
    # Children come after their parent.
    for i in range(<Py_ssize_t>tree.nodes.size() - 1, -1, -1):
        set_boxes(tree, i, d, <real*>tree.boxes)
    return 1


cdef Py_ssize_t add_node(
    Tree tree, Workspace work, const Splitter* splitter, const real* data, Py_ssize_t start, Py_ssize_t count
) except -1 nogil:
    """All children but the last are full."""
    cdef Py_ssize_t leaf_size = leaf_rows(sizeof(real) == 4)
    cdef Py_ssize_t number = tree.nodes.size(), size = leaf_size, first, own
    cdef Node node
    while size * CHILDREN < count:
        size *= CHILDREN
    tree.nodes.resize(number + 1)
    split_evenly(work, splitter, data, tree.positions.data() + start, count, size)
    memset(&node, 0, sizeof(Node))
    while node.count * size < count:
        first, own = start + node.count * size, min(size, count - node.count * size)
        if own <= leaf_size:
            node.children[node.count] = ~(first // leaf_size)
        else:
            node.children[node.count] = add_node(tree, work, splitter, data, first, own)
        node.count += 1
    tree.nodes[number] = node
    return number


cdef void set_boxes(Tree tree, Py_ssize_t number, Py_ssize_t d, real* boxes) noexcept nogil:
    cdef Py_ssize_t leaf_size = leaf_rows(sizeof(real) == 4)
    cdef Node* node = &tree.nodes[number]
    cdef Lanes[real] low, high, more
    cdef const real* inner
    cdef real* box
    cdef Py_ssize_t k, child, i
    cdef int lane, width = lanes_of(boxes)
    for lane in range(node.count):
        child, node.lowest[lane] = node.children[lane], tree.positions.size()
        if child < 0:
            for i in range(~child * leaf_size, min((~child + 1) * leaf_size, <Py_ssize_t>tree.positions.size())):
                node.lowest[lane] = min(node.lowest[lane], tree.positions[i])
        else:
            for i in range(tree.nodes[child].count):
                node.lowest[lane] = min(node.lowest[lane], tree.nodes[child].lowest[i])
        for k in range(d):
            box = boxes + (number * d + k) * 2 * CHILDREN + lane
            if child < 0:
                inner = <const real*>tree.leaves + ~child * leaf_size * d + k * width
                low = high = Lanes[real].load(inner)
                for i in range(1, leaf_size // width):
                    more = Lanes[real].load(inner + i * width * d)
                    low, high = low.min(more), high.max(more)
                box[0], box[CHILDREN] = fold(LEAST, low), fold(GREATEST, high)
            else:
                inner = boxes + (child * d + k) * 2 * CHILDREN
                box[0], box[CHILDREN] = inner[0], inner[CHILDREN]
                for i in range(1, tree.nodes[child].count):
                    box[0], box[CHILDREN] = min(box[0], inner[i]), max(box[CHILDREN], inner[CHILDREN + i])


cdef inline void box_totals(
    Term term, real p, const real* weights, const real* x, const real* box, Py_ssize_t d, int count, real* out
) noexcept nogil:
    """The total to the nearest point of each box. Rounding is monotone, so no row in the box has a lower one."""
    cdef Lanes[real] totals[CHILDREN]
    cdef Lanes[real] own, z
    cdef int v, width = lanes_of(x)
    cdef Py_ssize_t k
    for v in range(CHILDREN // width):
        totals[v] = Lanes[real].all(0)
    for k in range(d):
        own = Lanes[real].all(x[k])
        for v in range(CHILDREN // width):
            z = own.max(Lanes[real].load(box + v * width)).min(Lanes[real].load(box + CHILDREN + v * width))
            if weights:
                totals[v] = add_weighted_term(term, p, Lanes[real].all(weights[k]), totals[v], own, z)
            else:
                totals[v] = add_term(term, p, totals[v], own, z)
        box += 2 * CHILDREN
    for v in range(CHILDREN // width):
        # A gap that overflows gives NaN under a weight of 0.
        own, totals[v] = Lanes[real].all(<real>(count - v * width)), Lanes[real].all(0).max(totals[v])
        Lanes[real].positions().if_less(own, totals[v], Lanes[real].all(INFINITY)).store(out + v * width)


cdef inline unsigned at_most_mask(const real* totals, real limit) noexcept nogil:
    cdef unsigned mask = 0
    cdef int v, width = lanes_of(totals)
    for v in range(CHILDREN // width):
        mask |= Lanes[real].load(totals + v * width).at_most(Lanes[real].all(limit)) << (v * width)
    return mask


cdef inline int nearest_child(real* totals, unsigned mask, real* total) noexcept nogil:
    """Its total is then put at infinity. That is done in lanes, since a narrow store would stall the next load."""
    cdef Lanes[real] own, least = Lanes[real].load(totals)
    cdef int v, lane, width = lanes_of(totals)
    for v in range(1, CHILDREN // width):
        least = least.min(Lanes[real].load(totals + v * width))
    total[0] = fold(LEAST, least)
    lane = lowest_bit(mask & at_most_mask(<const real*>totals, total[0]))
    for v in range(CHILDREN // width):
        own = Lanes[real].all(<real>(lane - v * width))
        own.if_equal(Lanes[real].positions(), Lanes[real].all(INFINITY), Lanes[real].load(totals + v * width)).store(
            totals + v * width
        )
    return lane


cdef inline Py_ssize_t visit_leaf(
    Term term, const real* weights, Tree tree, Norms source, const real* x, Py_ssize_t leaf, Finds* finds, real* limit
) except -1 nogil:
    """Return how many rows were looked at one by one."""
    cdef Py_ssize_t leaf_size = leaf_rows(sizeof(real) == 4)
    cdef Lanes[real] totals[4]
    cdef real cells[MOST_LEAF_ROWS]
    cdef int v, width = lanes_of(x), n_registers = min(4, leaf_size // lanes_of(x))
    cdef Py_ssize_t j, group, d = source.n_features, first = leaf * leaf_size
    cdef Py_ssize_t count = min(leaf_size, <Py_ssize_t>tree.positions.size() - first)
    cdef Py_ssize_t n_needed = finds.k + (finds.excluded >= 0)
    cdef unsigned long long hits = 0
    cdef real kth
    for group in range(leaf_size // (n_registers * width)):
        j = group * n_registers * width
        tile_in_runs(
            term, <real>source.norm.p, weights, &x, 1, <const real*>tree.leaves + (first + j) * d, width * d,
            n_registers, d, totals,
        )
        for v in range(n_registers):
            totals[v].store(cells + j + v * width)
        if limit[0] == INFINITY and finds.k and n_needed <= n_registers * width and count == leaf_size:
            # This spares the heap most of the first leaf.
            kth = bound_on_kth(cells + j, n_registers * width, n_needed)
            limit[0] = total_limit(term, source, <real>cell_value(term, source, kth))
        for v in range(n_registers):
            hits |= <unsigned long long>totals[v].at_most(Lanes[real].all(limit[0])) << (j + v * width)
    hits &= ~0ULL >> (64 - count)
    if hits == 0:
        return 0
    for v in range(leaf_size // width):
        finish(term, &source.norm, Lanes[real].load(cells + v * width)).store(cells + v * width)
    if source.norm.guarded:
        repair_leaf(tree, source, x, first, hits, cells)
    if term == SQUARES and source.arcs:
        chords_to_arcs(cells, leaf_size)
    admit_some(finds, cells, tree.positions.data() + first, hits)
    limit[0] = min(limit[0], total_limit(term, source, <real>finds.values[0]))
    return count_bits(hits)


cdef inline void repair_leaf(
    Tree tree, Norms source, const real* x, Py_ssize_t first, unsigned long long hits, real* cells
) noexcept nogil:
    cdef Py_ssize_t leaf_size = leaf_rows(sizeof(real) == 4)
    cdef unsigned long long doubtful = 0
    cdef const real* z
    cdef int j, width = lanes_of(x)
    for j in range(leaf_size // width):
        doubtful |= <unsigned long long>doubtful_lanes(&source.norm, Lanes[real].load(cells + j * width)) << (j * width)
    hits &= doubtful
    while hits:
        j, hits = lowest_bit(hits), hits & (hits - 1)
        z = <const real*>source.column_data + at(tree.objects, tree.positions[first + j]) * source.n_features
        if memcmp(x, z, source.n_features * sizeof(real)):
            cells[j] = careful_norm(x, z, <const real*>source.norm.weights, source.n_features, source.norm.p)


cdef inline double walk(
    Term term, const real* weights, Tree tree, Norms source, const real* x, Finds* finds
) except -1 nogil:
    """Depth first, and the nearest child first."""
    cdef real totals[DEEPEST_NODE][CHILDREN]
    cdef unsigned unvisited[DEEPEST_NODE]
    cdef const Node* path[DEEPEST_NODE]
    cdef Py_ssize_t child = 0, d = source.n_features, n_leaves = 0, n_nodes = 0, n_looked = 0
    cdef real total, limit = total_limit(term, source, <real>finds.values[0])
    cdef int lane, depth = -1
    cdef double least
    # Then a box's value is no more than any row's, to the bit.
    cdef bint is_monotone = (
        term in (SQUARES, MAGNITUDES, LARGEST_MAGNITUDE) and not source.arcs and d <= run_length(d, sizeof(real))
    )
    cdef const real* boxes = <const real*>tree.boxes
    while True:
        if child < 0:
            n_looked += visit_leaf(term, weights, tree, source, x, ~child, finds, &limit)
            n_leaves += 1
        else:
            depth, n_nodes = depth + 1, n_nodes + 1
            path[depth], unvisited[depth] = &tree.nodes[child], (1u << tree.nodes[child].count) - 1
            box_totals(
                term, <real>source.norm.p, weights, x, boxes + child * d * 2 * CHILDREN, d, path[depth].count,
                <real*>totals[depth],
            )
        while True:
            # The choice of a child does not wait for the limit, so that its leaf overlaps with the last one.
            if unvisited[depth] & at_most_mask(<const real*>totals[depth], limit) == 0:
                depth -= 1
                if depth < 0:
                    return WALK_NS + (n_leaves + n_nodes) * leaf_ns(source) + LOOK_NS * n_looked
                continue
            lane = nearest_child(<real*>totals[depth], unvisited[depth], &total)
            unvisited[depth] &= ~(1u << lane)
            if total < limit * <real>0.999 and finds.values[0] > 0:
                break
            if finds.first_column + path[depth].lowest[lane] < finds.columns[0]:
                break
            # At best it ties, and would lose by its position.
            least = cell_value(term, source, total) if is_monotone and is_trusted(term, source, total) else 0
            if finds.values[0] > least:
                break
        child = path[depth].children[lane]


cdef double walk_with_any_term(Tree tree, Norms source, const real* x, Finds* finds) except -1 nogil:
    cdef const real* unweighted = NULL
    if source.norm.weights == NULL:
        if source.norm.term == SQUARES:
            return walk(SQUARES, unweighted, tree, source, x, finds)
        if source.norm.term == MAGNITUDES:
            return walk(MAGNITUDES, unweighted, tree, source, x, finds)
        if source.norm.term == LARGEST_MAGNITUDE:
            return walk(LARGEST_MAGNITUDE, unweighted, tree, source, x, finds)
    return walk(source.norm.term, <const real*>source.norm.weights, tree, source, x, finds)


cdef inline bint is_trusted(Term term, Norms source, real total) noexcept nogil:
    """Whether a scan would take this total's value as it is."""
    return not source.norm.guarded or (
        <real>source.norm.least_trusted <= norm_value(term, &source.norm, total) < INFINITY
    )


cdef inline real norm_value(Term term, const Norm* norm, real total) noexcept nogil:
    if term == SQUARES and norm.rooted:
        return root_if(True, total)
    return total if term in (MAGNITUDES, LARGEST_MAGNITUDE) else finish(term, norm, Lanes[real].all(total)).get(0)


cdef inline double cell_value(Term term, Norms source, real total) noexcept nogil:
    cdef real value = norm_value(term, &source.norm, total)
    if term == SQUARES and source.arcs:
        chords_to_arcs(&value, 1)
    return value


cdef inline real total_limit(Term term, Norms source, real value) noexcept nogil:
    """A total above this cannot give this value or a lower one. An arc is no shorter than its chord."""
    cdef double total, slack = 1e-4 if real is float else 1e-11
    cdef double most = max(<double>value, 2 * source.norm.least_trusted)
    if term == SQUARES:
        total = most * (most if source.norm.rooted else source.norm.divisor) * (1 + slack)
    elif term == MAGNITUDES or term == LARGEST_MAGNITUDE:
        total = most * (1 + slack)
    else:
        total = pow(most * (1 + slack), source.norm.p) * (1 + slack)
    return total + (FLT_MIN if real is float else DBL_MIN) if total < largest_finite(&value) else INFINITY
