import json

import pytest

from skillgap.formats.settings import Settings
from skillgap.index.sources import wanted_sources
from support.cli import write_files
from support.repos import skill

TIDES = "Look up tide tables and tide times for any harbour."


@pytest.fixture
def indexed(world, monkeypatch):
    """A world whose index covers two sources of its own, and none of the shipped list."""
    monkeypatch.delenv("SKILLGAP_INDEX")
    owners = sorted({name.partition("/")[0] for name in wanted_sources(Settings())})
    base = {
        "index_skip": owners,
        "index_add": ["sea/kit", "land/kit"],
        "catalogs": [],
        "npx": False,
        "skills_sh": False,
    }

    def set_up(*, hosted=False, **settings):
        if hosted:
            world.configure(**base | settings)
        else:
            write_files(world.checkout, {".github/skillgap.yml": json.dumps(base | settings)})

    world.set_up, world.shipped = set_up, tuple(owners)
    world.answers = lambda query="tide tables", **options: [
        (answer["source"], answer["skill"])
        for answer in world.skillgap("find", query, "--json", **options).json["answers"]
    ]
    world.publish("sea/kit", skill("tide-tables", TIDES) | {"film.bin": "Never read."})
    world.publish("land/kit", skill("soil", "Test the soil of a garden."))
    world.requests.clear()
    set_up()
    return world
