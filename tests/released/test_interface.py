"""A program written against a release keeps working. `interface.json` is what `support.interface` read off it."""

import json
from pathlib import Path

from support import interface

RELEASED = json.loads((Path(__file__).parent / "f4e87b4/interface.json").read_text())


def lost(released, present):
    missing = {name: sorted(set(items) - set(present.get(name, ()))) for name, items in released.items()}
    return {name: items for name, items in missing.items() if items or name not in present}


def test_commands_and_flags_are_still_there():
    assert lost(RELEASED["flags"], interface.flags()) == {}


def test_action_inputs_and_outputs_are_still_there():
    assert lost(RELEASED["action"], interface.action()) == {}


def test_json_keys_are_still_there(world):
    assert lost(RELEASED["json"], interface.json_keys(world)) == {}


def test_json_keys_of_updates_are_still_there(world):
    assert lost(RELEASED["json of updates"], interface.json_keys_of_updates(world)) == {}
