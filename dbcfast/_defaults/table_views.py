"""The default for tables: two views on the same prototypes and the votes of near rows, fused on held-out scores.

Whatever is learned from labels is judged only by rows that had no part in it. With few rows, each of three folds
judges metrics of its own, and the model gets their mean.
"""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from .._base import Array
from .._base.progress import progress, stage
from .._core.threads import serial_blas
from .._data.targets import Targets
from .._training.data import TrainingData, sample_size
from .._training.groups import Judges
from .._training.moments import ClassMoments
from ..classifiers._ridge import ViewRidge
from ..classifiers._ridge_path import ALPHAS, RidgeSystem, squared_errors
from ..metrics import Metric
from ..metrics._curved import Curved
from ..metrics._embedded import Mapped
from .bases import BLUNT, KernelPenalty, KernelView, exponential_view, multiquadric_view
from .curve_learning import Lines, learn_rises
from .ensemble import Ensemble
from .fusion import Fusion, readings
from .map_learning import learn_maps
from .members import Member
from .placing import Pilot, count_that_pays, place
from .study import Study
from .votes import Votes

# The fusion sees at most this many scores of a view, or as many as the fewest judges have.
_MOST_SCORES, _FEWEST_JUDGES = 200_000, 300
# A view is kept if the held-out log loss would rise by this share without it. Votes cost more, and must gain more.
_VIEW_GAIN, _VOTES_GAIN = 0.003, 0.012
# A share is of the loss plus this, so that a model which is nearly always right stays cheap.
_BASE_LOSS = 0.2
# The strength moves by this factor, until the loss falls by less than this share.
_STEP, _FLAT = 5.0, 0.005
_USUAL_VOTERS = 5000
_FEW_FOR_SHARP = 500
_SMOOTH, _CURVED, _VOTES = range(3)


class JudgedView(NamedTuple):
    """`alpha` is for observations of weight 1. `moments` are the whole set's, if they are known already."""

    kernel: KernelView
    alpha: float
    loss: float
    scores: Array
    moments: ClassMoments | None


@dataclass
class Design:
    """All but the ridge regressions, which need every row."""

    views: list[JudgedView]
    fusion: Fusion
    votes: Votes | None
    idle: bool
    offsets: Array
    # For the ridge regressions: the weight of each class's rows, and that of a usual observation in the whole set.
    class_weights: Array
    unit: float

    def fit(self, data: TrainingData) -> Ensemble:
        assert data.classes is not None
        class_weight = dict(zip(data.classes.tolist(), self.class_weights.tolist(), strict=True))
        members: list[Member] = []
        for (view, penalty), alpha, loss, _, moments in progress(self.views):
            ridge = ViewRidge(
                float(alpha * self.unit), penalty=KernelPenalty.known(view, penalty), class_weight=class_weight
            )
            ridge.loss_ = loss
            # A view that only describes the model is not worth a pass over all the rows.
            rows = data.sample(sample_size(data.n_features)) if self.idle and not members else data
            members.append(Member(view, ridge.fit_batches(rows.batches(view), moments)))
        return Ensemble(members, self.fusion, self.votes, self.idle, self.offsets)


@serial_blas()
def design(study: Study, sources: Array, budget: int | None) -> Design:
    """`sources` numbers the column that each feature comes from. Only without a `budget` may all rows vote."""
    linear_map, fold_maps = learn_maps(study)
    smooth: list[Metric] = [Mapped(each) for each in (linear_map, *fold_maps)]
    curved = _learn_curves(study, sources)
    kinds = [(multiquadric_view, smooth), (exponential_view, curved)]
    pilots = [Pilot.of(study, partial(view_on, metrics[0])) for view_on, metrics in kinds]
    prototypes = place(study, pilots, budget or count_that_pays(study, pilots))
    judges = _judges(study)
    views = [
        _judge(study, judges, [view_on(metric, prototypes) for metric in metrics], pilot.alpha)
        for (view_on, metrics), pilot in zip(kinds, pilots, strict=True)
    ]
    # With more rows, the sharp multiquadric can mimic the blunt one.
    if len(study.leaders) < _FEW_FOR_SHARP:
        blunt = [multiquadric_view(metric, prototypes, BLUNT) for metric in smooth]
        views[0] = min(views[0], _judge(study, judges, blunt, pilots[0].alpha / _STEP), key=lambda view: view.loss)
    cases = _cases(study, judges)
    fused = _Fused.of({k: readings(view.scores) for k, view in enumerate(views)}, cases)
    votes = None
    if budget is None and (len(judges) == 1 or study.has_repeats):
        votes, fused = _with_votes(study, judges, curved[0], fused, cases)
    for view in (_CURVED, _SMOOTH):
        if _CURVED in fused.inputs and _SMOOTH in fused.inputs:
            without = _Fused.of({k: inputs for k, inputs in fused.inputs.items() if k != view}, cases)
            noise = np.log(fused.chances / without.chances).std() / np.sqrt(len(cases))
            fused = fused if fused.saves(without.loss - fused.loss - noise / 2, _VIEW_GAIN) else without
    kept, idle = views[: 1 + (_CURVED in fused.inputs)], _SMOOTH not in fused.inputs
    return Design(kept, fused.fusion, votes, idle, study.offsets, study.class_weights, study.whole_unit)


class _Fused(NamedTuple):
    """The fusion of some views' held-out inputs, its mean log loss, and the chance that it gives each case's label."""

    inputs: dict[int, list[Array]]
    fusion: Fusion
    loss: float
    chances: Array

    @classmethod
    def of(cls, inputs: dict[int, list[Array]], cases: Targets) -> _Fused:
        fusion, losses = Fusion.learn(list(inputs.values()), cases)
        return cls(inputs, fusion, float(np.average(losses, weights=cases.weights)), np.exp(-losses))

    def saves(self, gain: float, share: float) -> bool:
        return gain > share * (self.loss + _BASE_LOSS)


@stage(0.5, "Judging the votes")
def _with_votes(
    study: Study, judges: list[Judges], metric: Curved, fused: _Fused, cases: Targets
) -> tuple[Votes | None, _Fused]:
    """The votes, if they pay for measuring every row, and the fusion with them."""
    votes, as_new, as_repeat = Votes.judged(metric, study, np.concatenate([some.examples for some in judges]))
    needed = _VOTES_GAIN * max(1, len(study.data) / _USUAL_VOTERS)
    # With three folds, the metric has seen the judges. That does not decide which rows are repeats.
    if len(judges) == 1:
        voting = _Fused.of(fused.inputs | {_VOTES: [votes.log_tally(as_new)]}, cases)
        votes.is_input = fused.saves(fused.loss - voting.loss, needed)
        fused = voting if votes.is_input else fused
    gain = votes.learn_repeats(as_new, as_repeat, fused.chances, cases) if study.has_repeats else 0
    return votes if votes.is_input or fused.saves(gain, needed) else None, fused


@stage(0.25, "Learning the curves")
def _learn_curves(study: Study, sources: Array) -> list[Curved]:
    """The model's metric, and then the one that each fold judges."""
    data = study.of_leaders(study.learners)
    lines = Lines.by_rank(data.vectors("metric='auto'"), study.scalings[0].limits, sources, data.random)
    folds = progress(study.judged_folds)
    rises = [learn_rises(lines, data.subset(np.flatnonzero(study.folds != fold))) for fold in folds]
    metrics = [lines.metric(some) for some in rises]
    return [metrics[0] if len(rises) == 1 else lines.metric(np.mean(rises, axis=0)), *metrics]


def _judges(study: Study) -> list[Judges]:
    most = max(_FEWEST_JUDGES, _MOST_SCORES // study.data.targets.n_classes) // len(study.judged_folds)
    folds = [study.learners[study.folds == fold] for fold in study.judged_folds]
    return [study.judges(study.data.random.permutation(rows)[:most]) for rows in folds]


def _cases(study: Study, judges: list[Judges]) -> Targets:
    """All the judges, weighted so that the classes are as heavy as in the study and the mean weight is 1."""
    cases = Targets.concat([some.targets for some in judges]).with_class_totals(study.data.class_totals)
    n_observations = len(cases) * max(1, study.groups.n_observations / len(study.data))
    return replace(cases, weights=cases.row_weights * (n_observations / cases.row_weights.sum()))


@stage(0.35, "Judging the views")
def _judge(study: Study, judges: list[Judges], kernels: list[KernelView], start: float) -> JudgedView:
    """Choose the strength for the model's view, which comes first, by those of the folds. It walks from `start`."""
    data, cases, systems, leave_out = study.data, _cases(study, judges), [], []
    for some, (view, penalty) in progress(zip(judges, kernels[1:], strict=True)):
        batches = data.batches(view)
        system = RidgeSystem(batches.total(ClassMoments.of), penalty)
        systems.append(system)
        leave_out.append(partial(system.leave_out, some, system.centred_means(some, batches.read(some.rows))))

    @cache
    def held_out(step: int) -> tuple[float, Array]:
        scores = np.vstack([fold(start * _STEP**step * study.unit) for fold in leave_out])
        return float(np.average(squared_errors(scores, cases.labels), weights=cases.weights)), scores

    best = 0
    for direction in (1, -1):
        while ALPHAS[0] <= start * _STEP ** (best + direction) <= ALPHAS[-1]:
            gain = 1 - held_out(best + direction)[0] / held_out(best)[0]
            best += direction * (gain > 0)
            if gain < _FLAT:
                break
        if best:
            break
    moments = systems[0].moments if len(systems) == 1 and study.share == 1 else None
    return JudgedView(kernels[0], start * _STEP**best, *held_out(best), moments)
