"""Our one comment on an issue or a pull request."""

from skillgap.errors import ServiceError
from skillgap.host.github import get_rows, request_json
from skillgap.host.issues import WORKFLOW_AUTHOR, own_login
from skillgap.host.retry import retrying


def keep_comment(repository: str, number: int, topic: str, text: str, *, only_edit: bool = False) -> None:
    """Posts it, or edits the one that we posted on that topic. A failed reply to a post is followed by a look."""
    issues, marker = f"/repos/{repository}/issues", f"<!-- skillgap {topic} -->"
    body = f"{marker}\n{text}".strip()

    def write() -> None:
        marked = (row for row in get_rows(f"{issues}/{number}/comments") if (row["body"] or "").startswith(marker))
        ours = next((row for row in marked if _is_us((row["user"] or {}).get("login", ""))), None)
        if ours and ours["body"].replace("\r\n", "\n").strip() != body:
            request_json("PATCH", f"{issues}/comments/{int(ours['id'])}", {"body": body})
        elif not ours and not only_edit:
            request_json("POST", f"{issues}/{number}/comments", {"body": body})

    try:
        retrying(write)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ServiceError("GitHub's reply does not describe comments") from None


def _is_us(author: str) -> bool:
    """Anyone can copy the marker. An app's token cannot ask for its own name, so there any app counts."""
    login = own_login()
    return author.endswith("[bot]") if login == WORKFLOW_AUTHOR else author == login
