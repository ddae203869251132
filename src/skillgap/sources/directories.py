"""`npx skills find` and skills.sh. Both give only pointers: a repository and a name."""

import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from skillgap.errors import ServiceError
from skillgap.host import process
from skillgap.host.environment import skills_api_url
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.text import strip_colours

# The newest release that still runs on Node 18 and 20.
SKILLS_CLI = "skills@1.5.18"
NPX_SECONDS = 30
MAX_HITS = 10

_NPX_ROW = re.compile(rf"({REPOSITORY_NAME.pattern})@(.+?)(?: [\d.]+[KM]? installs?)?")
_NETWORK_VARIABLES = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "NODE_EXTRA_CA_CERTS", "SKILLS_API_URL")
_NPX_VARIABLES = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "npm_config_ignore_scripts": "true"}


@dataclass(frozen=True)
class Hit:
    source: str
    name: str


def ask_npx(query: str) -> list[Hit]:
    """No rows is a failure: the program prints the same for an outage as for no results."""
    if not shutil.which("npx"):
        raise ServiceError("npx is not installed")
    env = process.environment_without_secrets(*_NETWORK_VARIABLES) | _NPX_VARIABLES
    command = ["npx", "--yes", SKILLS_CLI, "find", query.lstrip("- ")]
    # An empty folder, so that no .npmrc or node_modules of the repository decides what runs.
    with tempfile.TemporaryDirectory(prefix="skillgap-") as folder:
        outcome = process.run(command, cwd=Path(folder), env=env, timeout=NPX_SECONDS)
    if outcome.code:
        raise ServiceError(f"npx failed: {outcome.complaint}")
    if hits := parse_npx_output(outcome.text):
        return hits
    raise ServiceError("npx listed no skills")


def parse_npx_output(text: str) -> list[Hit]:
    rows = (_NPX_ROW.fullmatch(line.strip()[:300]) for line in strip_colours(text).split("\n"))
    return [Hit(row[1], row[2]) for row in rows if row][:MAX_HITS]


def ask_skills_sh(query: str) -> list[Hit]:
    # Imported here, so that a search of folders alone loads no HTTP client.
    from skillgap.host import http

    body = http.get(f"{skills_api_url()}/api/search", "skills.sh", params={"q": query, "limit": str(MAX_HITS)})
    return parse_skills_sh_reply(body)


def parse_skills_sh_reply(body: bytes) -> list[Hit]:
    try:
        rows = json.loads(body)["skills"]
    except (ValueError, LookupError, TypeError, RecursionError):
        rows = None
    if not isinstance(rows, list):
        raise ServiceError("skills.sh sent a reply that is not a list of skills")
    named = ((row.get("source"), row.get("name") or row.get("skillId")) for row in rows if isinstance(row, dict))
    hits = [Hit(source, name) for source, name in named if isinstance(source, str) and isinstance(name, str)]
    return [hit for hit in hits if REPOSITORY_NAME.fullmatch(hit.source)][:MAX_HITS]
