"""What every fitted model shares: a fit that is all or nothing, and a version for its saved form."""

import copy
import dataclasses
import functools
from collections.abc import Callable
from typing import Any, ClassVar, Self, cast

from sklearn.base import BaseEstimator

from .parameters import is_compiled
from .progress import progress_bar

# Raise this when fitted attributes change, and migrate the older forms in `Model._migrate`.
FORMAT_VERSION = 2

type State = dict[str, Any]


def _check_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This model was saved in format {version} by a newer dbcfast. This one reads formats up to "
            f"{FORMAT_VERSION}: upgrade dbcfast to load it."
        )


def new_model(cls: type[Model], version: int) -> Model:
    """Pickles name this function. It runs before their contents, which may need classes of a newer version."""
    _check_format(version)
    return cls.__new__(cls)


class Record:
    """Base class of the dataclasses inside a model. Only their fields are saved, and never what is cached.

    A record carries no version. On loading, a field that is new takes its default, and one that is gone is dropped.
    """

    former_names: ClassVar[tuple[tuple[str, str], ...]] = ()

    def __getstate__(self) -> State:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(cast(Any, self))}

    def __setstate__(self, state: State) -> None:
        state = {dict(self.former_names).get(name, name): value for name, value in state.items()}
        for field in dataclasses.fields(cast(Any, self)):
            setattr(self, field.name, state.get(field.name, field.default))


class _Shared:
    """A parameter that `clone` passes on as it is."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __sklearn_clone__(self) -> Any:
        return self.value


def _shielded(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_shielded, value))
    return _Shared(value) if is_compiled(value) else value


class SharesCompiled(BaseEstimator):
    """Its clones share the compiled functions among its parameters, which cannot be copied."""

    def __sklearn_clone__(self) -> Self:
        shielded = copy.copy(self)
        shielded.__dict__.update({name: _shielded(value) for name, value in self.get_params(deep=False).items()})
        return BaseEstimator.__sklearn_clone__(shielded)


class Model(SharesCompiled):
    """An estimator that records `format_version_` when fitted, and refuses to load from a newer format."""

    def __reduce__(self) -> tuple[Any, ...]:
        return new_model, (type(self), getattr(self, "format_version_", FORMAT_VERSION)), self.__getstate__()

    def __setstate__(self, state: State) -> None:
        version = state.get("format_version_", FORMAT_VERSION)
        _check_format(version)
        if version < FORMAT_VERSION:
            state = self._migrate(state, version) | {"format_version_": FORMAT_VERSION}
        super().__setstate__(state)

    def _migrate(self, state: State, version: int) -> State:
        """The fitted attributes of an older format, as they would be now."""
        return state


def atomic_fit[Fit: Callable[..., Any]](fit: Fit) -> Fit:
    """Make `fit` start from a clean slate, and put the estimator back as it was if it fails or is interrupted.

    Under `verbose`, the whole of it has one progress bar.
    """

    @functools.wraps(fit)
    def fit_or_restore(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = vars(self)
        try:
            self.__dict__ = {name: value for name, value in before.items() if not name.endswith("_")}
            with progress_bar(getattr(self, "verbose", False), "Fitting"):
                result = fit(self, *args, **kwargs)
            self.format_version_ = FORMAT_VERSION
        except BaseException:
            self.__dict__ = before
            raise
        return result

    return cast(Fit, fit_or_restore)
