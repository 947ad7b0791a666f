"""The one progress callback. It knows no display."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all. It may raise `Cancelled`."""


def silent(stage: str, done: int, total: int) -> None:
    """Ignores progress, for callers that show none."""
