# Everything that uses vector instructions. It is built once for each instruction set.

cimport cython
cimport numpy as cnp
from libc.float cimport DBL_MAX, DBL_MIN, FLT_MAX, FLT_MIN
from libc.math cimport INFINITY, NAN, fabs, ldexp, pow, sqrt, sqrtf
from libc.string cimport memcmp
from libcpp.algorithm cimport sort
from libcpp.numeric cimport gcd
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from .lanes cimport LANE_BYTES, LANE_REGISTERS, Lanes, lowest_bit, prefetch
from .sweep cimport (LINE_BUFFER, PANEL_BUFFER, SWAP_BUFFER, Block, Job, Neighbours, Reduction, Source, Span, Workspace,
                     at, is_single, listed, part, real, round_up, share_out, span_of)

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
include "elastic/bundles.pxi"
include "elastic/hausdorff.pxi"
include "elastic/dtw.pxi"
include "bases.pxi"
include "reductions.pxi"
include "search/nearest.pxi"
include "selection/points.pxi"
include "selection/pnn.pxi"
include "selection/lvq.pxi"
