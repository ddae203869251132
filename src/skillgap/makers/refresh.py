"""Keeps the ledger's suggestions current. Catalogs are read when the dependencies change, and once a week."""

import hashlib
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from skillgap.formats.ledger import Ledger
from skillgap.host.deadline import time_limit
from skillgap.layouts.layout import Layout
from skillgap.makers.packages import Package, read_packages
from skillgap.model.changes import skill_on
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.sources.catalog import Catalog, says_it_is_gone

DAYS_BETWEEN_LOOKS = 7
SECONDS = 120
_KEY = "dependency/"


def with_suggestions(
    ledger: Ledger, layout: Layout, catalogs: Sequence[Catalog], today: date, listed: Sequence[str] = ()
) -> tuple[Ledger, list[str]]:
    """The ledger, and warnings. `listed` are the index's sources. Only one owned by a dependency's maker is read."""
    packages, problems = read_packages(layout.root)
    curated = {catalog.name.lower() for catalog in catalogs}
    others = {name: Catalog.github(name) for name in listed if name.lower() not in curated}
    makers = {each: made for each in (*catalogs, *others.values()) if (made := _made_by_its_owner(each, packages))}
    pairs = sorted((catalog.name, package.name) for catalog, made in makers.items() for package in made)
    fingerprint = hashlib.sha256(ascii(pairs).encode()).hexdigest()[:16]
    looked = ledger.dependencies.get(fingerprint)
    ours = {key.removeprefix(_KEY): row for key, row in ledger.suggestions.items() if key.startswith(_KEY)}
    foreign = {key: row for key, row in ledger.suggestions.items() if not key.startswith(_KEY)}

    if not makers and not problems:
        return replace(ledger, suggestions=foreign, dependencies={}), []
    if makers and (looked is None or (today - looked).days >= DAYS_BETWEEN_LOOKS):
        # Imported here, as most nights do without it.
        from skillgap.makers.search import find_suggestions

        proposed = {skill_on(branch) for branch, p in ledger.proposals.items() if p.state != "forgotten"}
        with time_limit(SECONDS):
            found, failures = find_suggestions(layout, makers, proposed, today)
        problems += [f"could not look for skills for the dependencies: {failure}" for failure in failures.values()]
        # A failure takes no suggestion away. The next night looks again, but not for a listed source that is gone.
        ours = ours | found if problems else found
        gone = {name for name in others if says_it_is_gone(failures.get(name, ""))}
        is_outage = bool(failures.keys() - gone) or len(failures) == len(makers) > 1
        ledger = ledger if is_outage else replace(ledger, dependencies={fingerprint: today})
    present = layout.switched_on()
    rows = {_KEY + name: row for name, row in ours.items() if name not in present}
    return replace(ledger, suggestions=foreign | rows), problems


def _made_by_its_owner(catalog: Catalog, packages: list[Package]) -> list[Package]:
    owner = catalog.name.partition("/")[0] if REPOSITORY_NAME.fullmatch(catalog.name) else ""
    return [package for package in packages if package.maker_among(owner)]
