"""Many items, prepared on every core and saved by one writer. One bad item does not stop the rest."""

import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from engine.domain.errors import Cancelled, ModelUnavailable, VoxcaseError, WorkspaceUnavailable
from engine.domain.progress import Progress
from engine.domain.workspace import Failure
from engine.runtime.parallel import each

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")
Saved = TypeVar("Saved")

_ENDS_A_BATCH = (Cancelled, ModelUnavailable, WorkspaceUnavailable)


@dataclass(frozen=True)
class Batch(Generic[Saved]):
    done: tuple[Saved, ...] = ()
    failures: tuple[Failure, ...] = ()
    notices: tuple[str, ...] = ()
    """What was passed over or assumed in reading a list or an archive."""

    def all_done(self) -> tuple[Saved, ...]:
        """Returns the results, or raises if any item failed, for callers that cannot go on without them all."""
        if self.failures:
            raise VoxcaseError("\n".join(failure.message for failure in self.failures))
        return self.done


def run_batch(
    items: Sequence[Item],
    name: Callable[[Item], str],
    prepare: Callable[[Item, Progress], Prepared],
    save: Callable[[Item, Prepared], Saved],
    progress: Progress,
    stage: str,
    threads: int | None = None,
) -> Batch[Saved]:
    """A lone item reports its own stages. Among several, an item's progress is only a chance to be cancelled."""
    turn, ended, finished = threading.Lock(), threading.Event(), 0

    def report(*_: object) -> None:
        with turn:
            if ended.is_set():
                raise Cancelled
            progress(stage, finished, len(items))

    def attempt(item: Item) -> Prepared | VoxcaseError:
        try:
            return prepare(item, progress if len(items) == 1 else report)
        except _ENDS_A_BATCH:
            raise
        except VoxcaseError as error:
            return error

    done, failures = [], []
    if items:
        attempts = each(attempt, items, threads=threads)
        with closing(cast(Generator[Prepared | VoxcaseError, None, None], attempts)) as results:
            try:
                report()
                for item, result in zip(items, results, strict=True):
                    try:
                        if isinstance(result, VoxcaseError):
                            raise result
                        done.append(save(item, result))
                    except _ENDS_A_BATCH:
                        raise
                    except VoxcaseError as error:
                        failures.append(Failure(name(item), str(error)))
                    finished += 1
                    report()
            finally:
                ended.set()
    return Batch(tuple(done), tuple(failures))
