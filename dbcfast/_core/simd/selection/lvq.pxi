# Kohonen's LVQ3 steps.

def lvq3_steps(
    const double[:, ::1] X, const Py_ssize_t[::1] labels, double[:, ::1] Z, const Py_ssize_t[::1] prototype_labels,
    const Py_ssize_t[::1] order, const double[::1] rates, double epsilon, double least_ratio,
):
    """Show row `order[t]` at `rates[t]` to the two or more prototypes in `Z`, and move them in place."""
    cdef Points points = Points(Z.shape[0], Z.shape[1])
    cdef Workspace work = Workspace()
    cdef Py_ssize_t two[2]
    cdef double squares[2]
    cdef bint right[2]
    cdef Py_ssize_t t, i, j, f
    cdef double step
    with nogil:
        for j in range(Z.shape[0]):
            points.add(j, &Z[j, 0], 0)
        for t in range(order.shape[0]):
            i = order[t]
            points.measure(work, &X[i, 0])
            for j in range(2):
                two[j] = points.least(points.squares.data())
                squares[j], right[j] = points.squares[two[j]], prototype_labels[two[j]] == labels[i]
                points.squares[two[j]] = INFINITY
            if right[0] and right[1]:
                step = epsilon * rates[t]
            elif right[0] != right[1] and squares[0] > least_ratio * least_ratio * squares[1]:
                step = rates[t]
            else:
                continue
            for j in range(2):
                for f in range(Z.shape[1]):
                    Z[two[j], f] += (step if right[j] else -step) * (X[i, f] - Z[two[j], f])
                points.move(two[j], &Z[two[j], 0])
