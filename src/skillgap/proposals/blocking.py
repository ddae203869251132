"""Git stores branches like files in folders, so `a` and `a/b` cannot both exist."""

from collections.abc import Iterable


def why_blocked(wanted: str, existing: Iterable[str]) -> str | None:
    """Why the branch `wanted` cannot be created, with the fix."""
    for name in existing:
        if wanted.startswith(f"{name}/") or name.startswith(f"{wanted}/"):
            return f"git cannot create {wanted} while there is a branch called {name}. Rename or delete that branch"
    return None
