"""One way to describe an object: its dissimilarities to some prototypes, perhaps through a radial basis function."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

from .._base import Array
from .._base.model import Record, State
from .._core import kernels
from .._data.objects import Objects
from .._search.dissimilarities import Dissimilarities
from ..metrics import Metric
from ..metrics._reference import Reference

BASES = {basis.name.lower(): basis for basis in kernels.Basis}


@dataclass
class Prototypes(Record):
    """What `Selector.make` returns.

    Attributes
    ----------
    objects : ndarray
        The prototypes, indexed like the training objects.
    labels : ndarray of int or None
        Their classes, numbered as in `TrainingSet.labels`.
    indices : ndarray of int or None
        Their positions in the training set, or None if they were created.
    """

    objects: Array
    labels: Array | None
    indices: Array | None = None

    def __len__(self) -> int:
        return self.objects.shape[0] if hasattr(self.objects, "shape") else len(self.objects)

    def label_names(self, classes: Array | None) -> Array | None:
        """The labels as the user wrote them."""
        return None if classes is None or self.labels is None else classes[self.labels]


@dataclass
class View(Record):
    """The basis gives the classifier u, u ** 2, exp(-u) or sqrt(u ** 2 + 1), where u = min(d, ceiling) / width.

    None gives d.
    """

    metric: Metric
    prototypes: Prototypes
    basis: str | None = None
    width: float = 1.0
    ceiling: float = inf

    former_names = (("link", "basis"), ("link_unit", "width"))

    def __setstate__(self, state: State) -> None:
        super().__setstate__(state)
        if self.basis == "hyperbola":  # Format 1.
            self.basis = "multiquadric"

    def __len__(self) -> int:
        return len(self.prototypes)

    @cached_property
    def reference(self) -> Reference:
        return self.metric.prepare(self.prototypes.objects, self.prototypes.labels)

    def without_basis(self) -> View:
        """The plain dissimilarities, to the same prepared prototypes."""
        plain = View(self.metric, self.prototypes)
        plain.reference = self.reference
        return plain

    def measure(self, objects: Objects, n_jobs: int | None) -> Dissimilarities:
        """The objects against the prototypes."""
        return self.reference.against(objects.values, n_jobs)

    def features(self, D: Dissimilarities) -> Dissimilarities:
        """What the classifier sees of the dissimilarities."""
        return D if self.basis is None else D.radial(BASES[self.basis], self.width, self.ceiling)

    def row_bytes(self, objects: Objects, n_outputs: int) -> int:
        """About how much memory one object needs on its way to `n_outputs` numbers."""
        return 8 * n_outputs + objects.row_bytes * self.reference.row_copies + self.reference.row_bytes
