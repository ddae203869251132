"""Expected failures. Each message says what failed, on what, and what to do next."""


class SkillgapError(Exception):
    """A failure that its message explains, so no traceback is needed."""

    def __init__(self, message: str, *details: str) -> None:
        """`details` may quote a skill, so they are shown to the operator but never stored in `memory/`."""
        super().__init__(message)
        self.details = details


class InputError(SkillgapError):
    """A file or an argument is not usable. Trying again will not help."""


class ServiceError(SkillgapError):
    """A program or a remote service failed or refused."""


class TransientError(ServiceError):
    """A service failed in a way that may pass: a 5xx, a rate limit, a broken connection."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class DeadlineError(ServiceError):
    """Time ran out."""


def explain(error: Exception) -> str:
    """The message of an expected failure. Of any other only the kind, since its text may quote anything."""
    if isinstance(error, SkillgapError | OSError):
        return str(error)
    return f"unexpected {type(error).__name__}. Run again with --debug and report the traceback."
