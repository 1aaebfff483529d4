"""What every later layer needs: parameter checks, the memory guard, progress bars, and a fit that is all or nothing."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
