"""All waiting: time limits that nest and follow work into other threads, and the retries and locks that obey them."""

import contextvars
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from skillgap.errors import DeadlineError, TransientError

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Result = TypeVar("Result")

LONGEST_WAIT_TO_RETRY = 30.0
LONGEST_WAIT_FOR_A_LOCK = 120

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


def retrying(work: Callable[[], Result], attempts: int = 3) -> Result:
    """Repeats `work`, which must be safe to repeat, after a TransientError. It gives up if asked to wait too long."""
    from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

    backoff = wait_random_exponential(multiplier=0.4, max=4)

    def wait(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
        return backoff(state) if asked is None else float(asked)

    def stop(state: RetryCallState) -> bool:
        return stop_after_attempt(attempts)(state) or state.upcoming_sleep >= time_left(LONGEST_WAIT_TO_RETRY)

    return Retrying(retry=retry_if_exception_type(TransientError), wait=wait, stop=stop, reraise=True)(work)


def seconds(value: object) -> float | None:
    """A wait that a service asked for, if it is a usable number."""
    try:
        wait = float(str(value))
    except ValueError:
        return None
    return wait if wait >= 0 else None


@contextmanager
def exclusive(lock_file: Path, what: str) -> Iterator[None]:
    """Keeps other skillgap processes out. The system frees the lock of one that dies, so none goes stale."""
    # Imported here, since most commands take no lock.
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock_file).acquire(timeout=time_left(LONGEST_WAIT_FOR_A_LOCK))
    except Timeout:
        raise DeadlineError(f"another skillgap process is still working on {what}. Try again later.") from None
    with held:
        yield
