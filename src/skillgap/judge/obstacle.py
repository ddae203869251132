"""Whether another skill would run into the very thing that stops the troubled one."""

from collections.abc import Sequence

from skillgap.judge.fit.words import content_words
from skillgap.judge.needs import hosts_named
from skillgap.layouts.installed import Installed
from skillgap.model import Gap, Runtime, SkillFile


def shared_obstacle(gap: Gap, installed: Installed, files: Sequence[SkillFile], runtime: Runtime) -> str | None:
    if gap.secret and any(gap.secret.encode() in file.data for file in files):
        return f"it relies on {gap.secret} too, which is not set"
    troubled = installed.called(gap.skill)
    if gap.symptom != "source" or troubled is None:
        return None
    # A service that refuses the runner may well answer a request that carries a key.
    keys = (need.name for need in runtime.needs if need.kind == "env" and not need.optional)
    if any(key not in troubled.text for key in keys):
        return None
    refusing = domains_for(gap.query, troubled.files) & domains_for(gap.query, files)
    return f"it calls {min(refusing)} the way {troubled.name} does, which fails" if refusing else None


def domains_for(query: str, files: Sequence[SkillFile]) -> set[str]:
    """The domains in the files that the query names: `reddit.com` for "reddit api"."""
    words = content_words(query)
    names = {*words, "".join(words)}
    domains = (host.split(".")[-2:] for host in hosts_named(files))
    return {".".join(labels) for labels in domains if labels[0].replace("-", "") in names}
