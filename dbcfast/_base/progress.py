"""Progress bars."""

from collections.abc import Iterable
from typing import TypeVar

Step = TypeVar("Step")


def progress(steps: Iterable[Step], description: str, verbose: bool) -> Iterable[Step]:
    """The steps, with a progress bar if the user asked for one."""
    if not verbose:
        return steps
    # In Jupyter without ipywidgets, this import warns.
    from tqdm.auto import tqdm

    return tqdm(steps, desc=description)
