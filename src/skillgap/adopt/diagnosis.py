"""How a check of `doctor` says what it found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, ParamSpec

from skillgap.errors import InputError, ServiceError

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Diagnosis:
    check: str
    state: Literal["ok", "problem", "unknown"]
    detail: str
    fix: str | None = None


class Problem(Exception):
    def __init__(self, detail: str, fix: str | None = None, state: Literal["problem", "unknown"] = "problem") -> None:
        self.detail, self.fix, self.state = detail, fix, state


def check(
    name: str, fix: str = "Mend or restore the file."
) -> Callable[[Callable[Arguments, str]], Callable[Arguments, Diagnosis]]:
    """For a function that says what is fine, or raises. A service that fails leaves it `unknown`, never `ok`."""

    def decorate(look: Callable[Arguments, str]) -> Callable[Arguments, Diagnosis]:
        def diagnose(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Diagnosis:
            try:
                return Diagnosis(name, "ok", look(*args, **kwargs))
            except Problem as problem:
                return Diagnosis(name, problem.state, problem.detail, problem.fix or fix)
            except InputError as error:
                return Diagnosis(name, "problem", str(error), fix)
            except ServiceError as error:
                return Diagnosis(name, "unknown", f"Could not check: {error}.", fix)

        return diagnose

    return decorate
