"""The line that says where a search looked, and what each place gave."""

from collections.abc import Mapping

from skillgap.text import defang

_ALWAYS_NAMED = ("npx", "vercel", "anthropics", "bankr", "index", "skills.sh")


def sources_line(statuses: Mapping[str, int | str], between: str = " ") -> str:
    """Beyond the usual places, catalogs with no match are counted and not named."""
    silent = [label for label, status in statuses.items() if status == 0 and label not in _ALWAYS_NAMED]
    summed = silent if len(silent) > 1 else []
    named = (
        f"{label if label in _ALWAYS_NAMED else defang(label)}={status}"
        for label, status in statuses.items()
        if label not in summed
    )
    return between.join([*named, *([f"({len(summed)} catalogs with no match)"] if summed else [])])
