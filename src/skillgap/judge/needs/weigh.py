"""From all the sightings of a thing to one need: required, optional, or none at all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.sighting import Force, Sighting
from skillgap.model import Need, NeedKind

_UNSAFE_IN_A_NAME = re.compile(r"[^A-Za-z0-9_.@/+-]")


def weigh(sightings: Iterable[Sighting], runner: Runner, subject: str, teaches: bool) -> Iterator[Need]:
    groups: dict[tuple[NeedKind, str], list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        groups[sighting.kind, sighting.name].append(sighting)
    packages = {word for kind, name in groups if kind == "pkg" for word in (name, *re.split(r"[@/-]", name))}
    for (kind, name), group in groups.items():
        count = Counter(sighting.force for sighting in group)
        first = min(group, key=lambda sighting: sighting.force.value)
        if count[Force.DECLARED]:
            required = True
        elif teaches or count[Force.MENTIONED] == len(group):
            continue
        elif count[Force.DECLARED_OPTIONAL]:
            required = False
        else:
            central = name.lower() in subject
            required = 3 * count[Force.STATED] + count[Force.USED] + 2 * central - 3 * count[Force.WAIVED] >= 3
        has = runner.secrets if kind == "env" else runner.programs if kind in ("bin", "pkg") else frozenset()
        available = not has.isdisjoint((name, *first.alternatives))
        kind = "pkg" if kind == "bin" and name in packages and not available else kind
        yield Need(kind, _UNSAFE_IN_A_NAME.sub("", name)[:64], first.file, first.line, not required, available)
