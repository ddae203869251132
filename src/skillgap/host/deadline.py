"""Time limits that nest, and that follow work into other threads."""

import contextvars
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from skillgap.errors import DeadlineError

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Result = TypeVar("Result")

_ends_at = contextvars.ContextVar("ends_at", default=math.inf)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Every process and request started inside ends within `seconds`, or sooner if an outer limit does."""
    token = _ends_at.set(min(_ends_at.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _ends_at.reset(token)


def time_left(at_most: float = math.inf) -> float:
    return max(0.0, min(at_most, _ends_at.get() - time.monotonic()))


def start(work: Callable[[], Result]) -> "Future[Result]":
    """Run `work` in a thread that cannot keep the process alive."""
    from concurrent.futures import Future

    future: Future[Result] = Future()

    def settle() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(settle,), daemon=True).start()
    return future


def within(seconds: float, what: str, work: Callable[[], Result]) -> Result:
    """Give up on `work` after `seconds`. A socket timeout alone never ends a reply that trickles."""
    allowed = time_left(seconds)
    if not allowed:
        raise DeadlineError(f"time ran out before {what} was asked")
    future = start(work)
    try:
        future.exception(allowed)
    except TimeoutError:
        raise DeadlineError(f"{what} did not answer within {allowed:.0f} s") from None
    return future.result()


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on every item at once; results come in the items' order."""
    return [future.result() for future in [start(partial(work, item)) for item in items]]
