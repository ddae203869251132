"""What a search costs on the wire."""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from skillgap.bench.generate import catalog_files
from skillgap.bench.rig import Figure, Rig
from skillgap.bench.server import CatalogServer
from skillgap.formats.settings import Settings
from skillgap.host.files import MEGABYTE, write_atomically
from skillgap.host.git import Git

OTHER_FILES = 20 * MEGABYTE
DELAY = 0.2
SLOW_DELAY = 2.0
MANY = 20
_FILES_PER_CATALOG = 100
_SKILLS_IF_GENERATED = 60


def network(rig: Rig) -> Iterator[Figure]:
    names, served = Settings().catalogs, rig.new_folder()
    for name in names:
        _publish(rig, name, served, OTHER_FILES // len(names))
    with CatalogServer(served) as server:
        search = partial(_search, rig, server)
        search(names, cache := rig.empty_cache())
        cold = sum(server.sizes)
        yield Figure("traffic, cold", f"{cold / 1e6:.2f} MB", "at most 2 MB", cold <= 2e6)
        search(names, cache)
        warm, calls = sum(server.sizes), len(server.api_paths) / len(names)
        measured = f"{warm / 1e3:.1f} KB, {calls:g} API call(s) a catalog"
        yield Figure("traffic, unchanged", measured, "at most 50 KB and 2 calls", warm <= 50e3 and calls <= 2)
        server.delay = DELAY
        together, *alone = rig.medians(partial(search, names), *(partial(search, (name,)) for name in names))
        measured = f"{together:.2f} s, {together / max(alone):.2f} times the slowest alone ({max(alone):.2f} s)"
        yield Figure("cold search, 200 ms a reply", measured, "at most 1.5 times", together <= 1.5 * max(alone))


def many_catalogs(rig: Rig) -> Iterator[Figure]:
    served, cache = rig.new_folder(), rig.empty_cache()
    slow, *others = names = [f"owner-{number}/skills" for number in range(MANY)]
    for number, name in enumerate(names):
        _serve(rig.new_folder(catalog_files(max(1, rig.skills // MANY), f"m{number}")), name, served)
    with CatalogServer(served) as server:
        search = partial(_search, rig, server, cache=cache)
        search(names)
        search(names)
        calls = len(server.api_paths) / MANY
        requests, size = len(server.sizes) / MANY - calls, sum(server.sizes) / MANY
        measured = f"each: {requests:g} git requests, {calls:g} API call(s), {size / 1e3:.1f} KB"
        met = requests <= 3 and calls <= 1
        yield Figure(f"{MANY} catalogs, unchanged", measured, "one fetch (3 requests), 1 call", met)
        server.delay, server.delayed = SLOW_DELAY, f"/{slow}"
        together, alone, rest = rig.medians(*(partial(search, some) for some in (names, [slow], others)))
        measured = f"{together:.1f} s; the slow one alone {alone:.1f} s, the others {rest:.1f} s"
        yield Figure(f"{MANY} catalogs, one with 2 s a reply", measured, "at most their sum", together <= alone + rest)


def _search(rig: Rig, server: CatalogServer, catalogs: Sequence[str], cache: dict[str, str] | None = None) -> None:
    server.sizes.clear()
    server.api_paths.clear()
    hosts = {"GITHUB_SERVER_URL": server.url, "GITHUB_API_URL": server.url}
    rig.find(catalogs, hosts | (cache or rig.empty_cache()))()


def _publish(rig: Rig, name: str, served: Path, padding: int) -> None:
    """The other files lie inside the skills' own folders, and do not compress."""
    if rig.given_catalogs and name in rig.catalogs:
        folder = rig.copy_of(name)
    else:
        folder = rig.new_folder(catalog_files(_SKILLS_IF_GENERATED, name.partition("/")[0].lower()))
    chance = random.Random(name)
    skills = sorted(file.parent for file in folder.rglob("SKILL.md")) or [folder]
    for number in range(_FILES_PER_CATALOG):
        asset = skills[number % len(skills)] / "assets" / f"{number}.bin"
        write_atomically(asset, chance.randbytes(padding // _FILES_PER_CATALOG))
    _serve(folder, name, served)


def _serve(folder: Path, name: str, served: Path) -> None:
    Git(folder).commit_everything("Add the catalog", datetime.now(UTC))
    Git(served).run("clone", "--quiet", "--bare", "--no-local", str(folder), f"{name}.git")
