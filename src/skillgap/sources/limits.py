"""How much of a source is read. docs/security.md states these numbers."""

from dataclasses import astuple, dataclass

from skillgap.errors import InputError
from skillgap.host.files import MEGABYTE

MAX_SKILL_FILE_SIZE = MEGABYTE
MAX_FILE_SIZE = 10 * MEGABYTE
MAX_SKILL_SIZE = 50 * MEGABYTE
MAX_FILES = 2000
# Of all the skills that match one query.
MAX_MATCHING_BYTES = 100 * MEGABYTE
MAX_LINK_SIZE = 512
# GitHub takes no file above 100 MB.
MAX_GIT_OBJECT = 110 * MEGABYTE


@dataclass(frozen=True)
class CatalogLimits:
    entries: int
    tree_bytes: int
    """Of git's list of all files and folders."""
    skills: int
    skill_file_bytes: int
    description_bytes: int
    bytes_at_once: int = 4 * MEGABYTE

    def times(self, share: float) -> "CatalogLimits":
        return CatalogLimits(*(int(limit * share) for limit in astuple(self)))


REMOTE_LIMITS = CatalogLimits(100_000, 20 * MEGABYTE, 10_000, 150 * MEGABYTE, 5 * MEGABYTE)
LOCAL_LIMITS = CatalogLimits(500_000, 100 * MEGABYTE, 50_000, 750 * MEGABYTE, 25 * MEGABYTE)


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"it has more than the limit of {limit:,} {what}")


def check_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"{what} come to more than the limit of {limit / MEGABYTE:.3g} MB")
