"""The one retry policy, for calls that are safe to repeat."""

from collections.abc import Callable
from typing import TypeVar

from skillgap.errors import TransientError
from skillgap.host.deadline import time_left

Result = TypeVar("Result")

LONGEST_WAIT = 30.0


def retrying(work: Callable[[], Result], attempts: int = 3) -> Result:
    """Repeat `work` after a TransientError. It waits as the service asks, or gives up if that is too long."""
    from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

    backoff = wait_random_exponential(multiplier=0.4, max=4)

    def wait(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
        return backoff(state) if asked is None else float(asked)

    def stop(state: RetryCallState) -> bool:
        return stop_after_attempt(attempts)(state) or state.upcoming_sleep >= time_left(LONGEST_WAIT)

    return Retrying(retry=retry_if_exception_type(TransientError), wait=wait, stop=stop, reraise=True)(work)


def seconds(value: object) -> float | None:
    """A wait that a service asked for, if it is a usable number."""
    try:
        wait = float(str(value))
    except ValueError:
        return None
    return wait if wait >= 0 else None
