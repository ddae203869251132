"""Whether another skill would run into the very thing that stops the troubled one."""

from collections.abc import Sequence

from skillgap.judge.fit.words import content_words
from skillgap.judge.needs import hosts_named
from skillgap.layouts.installed import Installed
from skillgap.model import Gap, Runtime, SkillFile
from skillgap.skill.secrets import JOB_TOKEN_NAMES, service_words


def shared_obstacle(gap: Gap, installed: Installed, files: Sequence[SkillFile], runtime: Runtime) -> str | None:
    if gap.secret and any(gap.secret.encode() in file.data for file in files):
        return f"it relies on {gap.secret} too, which is not set"
    troubled = installed.called(gap.skill)
    if troubled is None or gap.symptom not in ("source", "failing"):
        return None
    keys = [need for need in runtime.needs if need.kind == "env" and need.name not in JOB_TOKEN_NAMES]
    words = set(content_words(gap.query))
    # A service that refuses the runner may well answer a request that carries a key of its own.
    if any(not key.optional and key.name not in troubled.text and words & set(service_words(key.name)) for key in keys):
        return None
    shared = [key.name for key in keys if key.name in troubled.text]
    shared += sorted(domains_for(gap.query, troubled.files) & domains_for(gap.query, files))
    return f"it goes through {shared[0]}, as {troubled.name} does, which is in trouble" if shared else None


def domains_for(query: str, files: Sequence[SkillFile]) -> set[str]:
    """The domains in the files that the query names: `reddit.com` for "reddit api"."""
    words = content_words(query)
    names = {*words, "".join(words)}
    domains = (host.split(".")[-2:] for host in hosts_named(files))
    return {".".join(labels) for labels in domains if labels[0].replace("-", "") in names}
