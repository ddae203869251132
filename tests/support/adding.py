"""For tests that install skills with `add`."""

import hashlib
import json

from support.cli import skillgap

REQUIRES_FORK = {"scripts/skill_requires.sh": "# Reads `requires` at the top or under `metadata`.\n"}
KEYED = """\
Set `TIDEWISE_API_KEY` (required).

```bash
curl -H "Authorization: Bearer $TIDEWISE_API_KEY" https://api.tidewise.example/v1
```"""


def add(repo, source, *args):
    return skillgap("add", f"acme/skills={source}", *args, "--repo", repo, "--today", "2026-03-10")


def lock(repo):
    return json.loads((repo / "skills.lock").read_text())


def lfs_pointer(content):
    oid = hashlib.sha256(content).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(content)}\n"
