# A tree in lanes. A node holds the bounding boxes of its children, one to a lane, and a leaf is a packed panel.

cdef enum:
    CHILDREN = 16
    LEAF_ROWS = 32
    DEEPEST_NODE = 16
    # The feature to split by is judged on so many rows.
    SPREAD_ROWS = 24

# A row's value in the feature being split, and its position. Equal rows are thus split by position.
ctypedef pair[double, Py_ssize_t] Key


cdef inline bint key_before(Key a, Key b) noexcept nogil:
    return comes_before(a.first, a.second, b.first, b.second)


cdef void select_keys(Key* keys, Py_ssize_t count, Py_ssize_t rank) noexcept nogil:
    """Put the least `rank` keys first. It is quickselect, with no branch that depends on a key."""
    cdef Py_ssize_t i, low, n_picks, inwards
    cdef Key pivot, key
    cdef pair[Key, Py_ssize_t] picks[15]
    while 0 < rank < count:
        # A pivot near the wanted rank leaves little for the next round.
        n_picks = 15 if count > 256 else 3 if count > 8 else 1
        for i in range(n_picks):
            low = (2 * i + 1) * count // (2 * n_picks)
            picks[i] = pair[Key, Py_ssize_t](keys[low], low)
        sort(picks, picks + n_picks)
        inwards = count // n_picks if 2 * rank < count else -count // n_picks
        i = picks[min(n_picks - 1, (2 * rank + inwards) * n_picks // (2 * count))].second
        pivot, low = keys[i], 0
        keys[i] = keys[count - 1]
        for i in range(count - 1):
            key = keys[i]
            keys[i] = keys[low]
            keys[low] = key
            low += key_before(key, pivot)
        keys[count - 1] = keys[low]
        keys[low] = pivot
        if rank <= low:
            count = low
        else:
            keys, count, rank = keys + low + 1, count - low - 1, rank - low - 1


cdef int split_evenly(
    Workspace work, const real* data, Py_ssize_t d, Span objects, Key* keys, Py_ssize_t count, Py_ssize_t size
) except -1 nogil:
    """Halve the rows across their widest feature, again and again, into parts of `size` and a last smaller one."""
    if count <= size:
        return 0
    cdef Py_ssize_t i, k = 0, widest = 0, half = (count + size - 1) // size // 2 * size
    cdef const real* rows[SPREAD_ROWS]
    cdef Lanes[real] first, gap, total, square
    cdef real spread, best = -1
    cdef int lane
    for i in range(SPREAD_ROWS):
        rows[i] = data + at(objects, keys[i * count // SPREAD_ROWS].second) * d
    while k < d:
        first, total = load_some(rows[0] + k, d - k, <real>0), Lanes[real].all(0)
        square = total
        for i in range(1, SPREAD_ROWS):
            gap = load_some(rows[i] + k, d - k, <real>0) - first
            total, square = total + gap, gap.times_plus(gap, square)
        square = square - total * total * Lanes[real].all(<real>(1.0 / SPREAD_ROWS))
        for lane in range(min(lanes_of(data), d - k)):
            spread = square.get(lane)
            if spread > best:
                best, widest = spread, k + lane
        k += lanes_of(data)
    for i in range(count):
        keys[i].first = data[at(objects, keys[i].second) * d + widest]
    select_keys(keys, count, half)
    work.spend(8.0 * count)
    split_evenly(work, data, d, objects, keys, half, size)
    return split_evenly(work, data, d, objects, keys + half, count - half, size)


cdef vector[Key] numbered_keys(Py_ssize_t count) except * nogil:
    cdef vector[Key] keys = vector[Key](count)
    cdef Py_ssize_t i
    for i in range(count):
        keys[i].second = i
    return keys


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
        cdef Py_ssize_t i, d = source.n_features
        cdef vector[Key] keys
        if source.row_data == source.column_data and not memcmp(&rows, &columns, sizeof(Span)):
            order.assign(self.positions.begin(), self.positions.end())
        elif rows.count > 256 and self.objects.size() * d > 50_000:
            keys = numbered_keys(rows.count)
            if source.single:
                split_evenly(work, <const float*>source.row_data, d, rows, keys.data(), rows.count, 256)
            else:
                split_evenly(work, <const double*>source.row_data, d, rows, keys.data(), rows.count, 256)
            for i in range(rows.count):
                order[i] = keys[i].second
        return 0

    cdef double search(
        self, Workspace work, Norms source, Nearest nearest, Span rows, const Py_ssize_t* order, Py_ssize_t count
    ) except -1 nogil:
        cdef Py_ssize_t i, start, row_bytes = source.n_features * (4 if source.single else 8)
        cdef Finds finds
        cdef double ns, total = 0
        for i in range(count):
            finds, start = finds_of(nearest, order[i]), at(rows, order[i]) * source.n_features
            if i + 4 < count:
                prefetch(<const char*>source.row_data + at(rows, order[i + 4]) * row_bytes)
                prefetch(nearest.values + order[i + 4] * nearest.k)
                prefetch(nearest.columns + order[i + 4] * nearest.k)
            if source.single:
                ns = walk_with_any_term(self, source, <const float*>source.row_data + start, &finds)
            else:
                ns = walk_with_any_term(self, source, <const double*>source.row_data + start, &finds)
            work.spend(ns)
            total += ns
        return total

    cdef double grown_ns(self, Norms source, Py_ssize_t k, double growth) noexcept nogil:
        """The share of the leaves that a row visits falls with their number, and the faster the smaller it is."""
        cdef double every_leaf = leaf_ns(source) * self.objects.size() / LEAF_ROWS
        cdef double share = min(1.0, max(0.0, self.row_ns - 60 * k) / every_leaf)
        return self.row_ns + max(0.0, growth * pow(share, pow(growth, 0.4)) - share) * every_leaf


cdef inline double leaf_ns(Norms source) noexcept nogil:
    return 10 + 1.8 * LEAF_ROWS * source.cell_ns


cdef int grow_tree(Tree tree, Workspace work, const real* data, Py_ssize_t d) except -1 nogil:
    cdef Py_ssize_t i, count = tree.objects.size(), n_leaves = (count + LEAF_ROWS - 1) // LEAF_ROWS
    cdef vector[Key] keys = numbered_keys(count)
    cdef vector[Py_ssize_t] objects = vector[Py_ssize_t](n_leaves * LEAF_ROWS)
    add_node(tree, work, data, d, keys.data(), 0, count)
    tree.positions.resize(count)
    for i in range(count):
        tree.positions[i] = keys[i].second
    for i in range(n_leaves * LEAF_ROWS):
        objects[i] = tree.objects[keys[min(i, count - 1)].second]
    tree.leaves = tree.memory.reserve(PANEL_BUFFER, objects.size() * d * sizeof(real))
    tree.boxes = tree.memory.reserve(LINE_BUFFER, tree.nodes.size() * d * 2 * CHILDREN * sizeof(real))
    memset(tree.boxes, 0, tree.nodes.size() * d * 2 * CHILDREN * sizeof(real))
    for i in range(n_leaves):
        pack(data, d, listed(objects.data(), i * LEAF_ROWS, LEAF_ROWS), d, <real*>tree.leaves + i * LEAF_ROWS * d)
        work.spend(LEAF_ROWS * d)
    # Children come after their parent.
    for i in range(<Py_ssize_t>tree.nodes.size() - 1, -1, -1):
        set_boxes(tree, i, d, <real*>tree.boxes)
    return 1


cdef Py_ssize_t add_node(
    Tree tree, Workspace work, const real* data, Py_ssize_t d, Key* keys, Py_ssize_t start, Py_ssize_t count
) except -1 nogil:
    """All children but the last are full."""
    cdef Py_ssize_t number = tree.nodes.size(), size = LEAF_ROWS, first, own
    cdef Node node
    while size * CHILDREN < count:
        size *= CHILDREN
    tree.nodes.resize(number + 1)
    split_evenly(work, data, d, listed(tree.objects.data(), 0, 0), keys + start, count, size)
    memset(&node, 0, sizeof(Node))
    while node.count * size < count:
        first, own = start + node.count * size, min(size, count - node.count * size)
        if own <= LEAF_ROWS:
            node.children[node.count] = ~(first // LEAF_ROWS)
        else:
            node.children[node.count] = add_node(tree, work, data, d, keys, first, own)
        node.count += 1
    tree.nodes[number] = node
    return number


cdef void set_boxes(Tree tree, Py_ssize_t number, Py_ssize_t d, real* boxes) noexcept nogil:
    cdef Node* node = &tree.nodes[number]
    cdef Lanes[real] low, high, more
    cdef const real* inner
    cdef real* box
    cdef Py_ssize_t k, child, i
    cdef int lane, width = lanes_of(boxes)
    for lane in range(node.count):
        child, node.lowest[lane] = node.children[lane], tree.positions.size()
        if child < 0:
            for i in range(~child * LEAF_ROWS, min((~child + 1) * LEAF_ROWS, <Py_ssize_t>tree.positions.size())):
                node.lowest[lane] = min(node.lowest[lane], tree.positions[i])
        else:
            for i in range(tree.nodes[child].count):
                node.lowest[lane] = min(node.lowest[lane], tree.nodes[child].lowest[i])
        for k in range(d):
            box = boxes + (number * d + k) * 2 * CHILDREN + lane
            if child < 0:
                inner = <const real*>tree.leaves + ~child * LEAF_ROWS * d + k * width
                low = high = Lanes[real].load(inner)
                for i in range(1, LEAF_ROWS // width):
                    more = Lanes[real].load(inner + i * width * d)
                    low, high = low.min(more), high.max(more)
                box[0], box[CHILDREN] = fold(LEAST, low), fold(GREATEST, high)
            else:
                inner = boxes + (child * d + k) * 2 * CHILDREN
                box[0], box[CHILDREN] = inner[0], inner[CHILDREN]
                for i in range(1, tree.nodes[child].count):
                    box[0], box[CHILDREN] = min(box[0], inner[i]), max(box[CHILDREN], inner[CHILDREN + i])


cdef inline void box_totals(
    Term term, real p, const real* weights, const real* x, const real* box, Py_ssize_t d, real* out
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
        totals[v].store(out + v * width)


cdef inline unsigned at_most_mask(const real* totals, real limit) noexcept nogil:
    cdef unsigned mask = 0
    cdef int v, width = lanes_of(totals)
    for v in range(CHILDREN // width):
        mask |= Lanes[real].load(totals + v * width).at_most(Lanes[real].all(limit)) << (v * width)
    return mask


cdef inline int nearest_child(const real* totals, unsigned mask) noexcept nogil:
    """Those that have been visited are at infinity."""
    cdef Lanes[real] least = Lanes[real].load(totals)
    cdef int v, width = lanes_of(totals)
    if mask & (mask - 1):
        for v in range(1, CHILDREN // width):
            least = least.min(Lanes[real].load(totals + v * width))
        mask &= at_most_mask(totals, fold(LEAST, least))
    return lowest_bit(mask)


cdef inline Py_ssize_t visit_leaf(
    Term term, const real* weights, Tree tree, Norms source, const real* x, Py_ssize_t leaf, Finds* finds, real* limit
) except -1 nogil:
    """Return how many rows were looked at one by one."""
    cdef Lanes[real] totals[4]
    cdef real cells[LEAF_ROWS]
    cdef int v, width = lanes_of(x), n_registers = min(4, LEAF_ROWS // lanes_of(x))
    cdef Py_ssize_t j, position, group, d = source.n_features, first = leaf * LEAF_ROWS, n_looked = 0
    cdef Py_ssize_t count = min(<Py_ssize_t>LEAF_ROWS, <Py_ssize_t>tree.positions.size() - first)
    cdef Py_ssize_t n_needed = finds.k + (finds.excluded >= 0)
    cdef unsigned long long hits = 0
    cdef double value
    for group in range(LEAF_ROWS // (n_registers * width)):
        j = group * n_registers * width
        tile_in_runs(
            term, <real>source.norm.p, weights, &x, 1, <const real*>tree.leaves + (first + j) * d, width * d,
            n_registers, d, totals,
        )
        if limit[0] == INFINITY and finds.k and n_needed <= n_registers * width and count == LEAF_ROWS:
            # This spares the heap most of the first leaf.
            value = cell_value(term, source, kth_of_minima(totals, n_registers, n_needed))
            limit[0] = total_limit(term, source, <real>value)
        for v in range(n_registers):
            totals[v].store(cells + j + v * width)
            hits |= <unsigned long long>totals[v].at_most(Lanes[real].all(limit[0])) << (j + v * width)
    hits &= (1ULL << count) - 1
    while hits:
        j, hits = lowest_bit(hits), hits & (hits - 1)
        position = tree.positions[first + j]
        if cells[j] > limit[0] or finds.values[0] == 0 and finds.first_column + position > finds.columns[0]:
            continue
        value, n_looked = cell_value(term, source, cells[j]), n_looked + 1
        if source.norm.rooted and not is_trusted(term, source, cells[j]):
            value = careful_value(source, x, <const real*>source.column_data + tree.objects[position] * d)
        if admit(finds, value, position):
            limit[0] = min(limit[0], total_limit(term, source, <real>finds.values[0]))
    return n_looked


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
            box_totals(term, <real>source.norm.p, weights, x, boxes + child * d * 2 * CHILDREN, d, <real*>totals[depth])
            for lane in range(path[depth].count, CHILDREN):
                totals[depth][lane] = INFINITY
        while True:
            unvisited[depth] &= at_most_mask(<const real*>totals[depth], limit)
            if unvisited[depth] == 0:
                depth -= 1
                if depth < 0:
                    return 60 + (n_leaves + n_nodes) * leaf_ns(source) + 25 * n_looked
                continue
            lane = nearest_child(<const real*>totals[depth], unvisited[depth])
            total, totals[depth][lane] = totals[depth][lane], INFINITY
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
    return not source.norm.rooted or (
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


cdef double careful_value(Norms source, const real* x, const real* z) noexcept nogil:
    if memcmp(x, z, source.n_features * sizeof(real)) == 0:
        return 0
    cdef real value = careful_norm(x, z, <const real*>source.norm.weights, source.n_features, source.norm.p)
    if source.arcs:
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
