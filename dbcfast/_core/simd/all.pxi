# Everything that uses vector instructions. It is built once for each instruction set.

cimport cython
cimport numpy as cnp
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.float cimport DBL_MAX, DBL_MIN, FLT_MAX, FLT_MIN
from libc.math cimport INFINITY, NAN, fabs, frexp, ldexp, log, nextafter, nextafterf, pow, sqrt, sqrtf
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memcpy, memset
from libcpp.algorithm cimport fill_n, is_sorted, lower_bound, nth_element, reverse, sort, unique
from libcpp.numeric cimport gcd
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from .lanes cimport (HAS_BYTE_PRODUCTS, LANE_BYTES, LANE_REGISTERS, ROW_BYTE_OFFSET, Lanes, count_bits, lowest_bit,
                     prefetch)
from .sweep cimport (LINE_BUFFER, PANEL_BUFFER, SWAP_BUFFER, Block, Job, Neighbours, Reduction, Source, Span, Workspace,
                     at, is_single, listed, part, real, round_up, share_out, span_of, sweep_threaded)

from . import cpu

cnp.import_array()

include "arithmetic.pxi"
include "tile.pxi"
include "vectors/rows.pxi"
include "vectors/panel.pxi"
include "vectors/norms.pxi"
include "vectors/median.pxi"
include "vectors/maps.pxi"
include "vectors/curves.pxi"
include "vectors/centring.pxi"
include "vectors/sparse.pxi"
include "vectors/bytes.pxi"
include "bits/words.pxi"
include "bits/overlaps.pxi"
include "elastic/bundles.pxi"
include "elastic/hausdorff.pxi"
include "elastic/alignment.pxi"
include "elastic/pieces.pxi"
include "bases.pxi"
include "composites.pxi"
include "reductions.pxi"
include "search/nearest.pxi"
include "search/ladder.pxi"
include "search/index.pxi"
include "search/splitting.pxi"
include "search/tree.pxi"
include "search/screen.pxi"
include "search/routes.pxi"
include "selection/points.pxi"
include "selection/pnn.pxi"
include "selection/lvq.pxi"
