"""YAML from strangers: parsed safely, and refused quickly when it is built to exhaust the parser."""

from typing import Any

import yaml

from skillgap.errors import InputError

MAX_DEPTH = 32
MAX_NODES = 100_000

_TOO_DEEP = f"YAML nested deeper than the limit of {MAX_DEPTH} levels"
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class YamlSyntaxError(InputError):
    """The text is not YAML, as opposed to being past a limit."""


def load_yaml(text: str, label: str) -> Any:
    try:
        _check_limits(text, label)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        # libyaml reads ahead, so it may reach its own limit on nesting before the count below reaches ours.
        if "nesting depth" in (error.problem or ""):
            raise InputError(f"{label}: {_TOO_DEEP}") from error
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise YamlSyntaxError(f"{label}: not valid YAML{place}: {error.problem}") from error
    # PyYAML lets a bad date or an explicit tag on the wrong value escape as a built-in error.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise YamlSyntaxError(f"{label}: not valid YAML: {str(error).partition(chr(10))[0]}") from error


def _check_limits(text: str, label: str) -> None:
    """Count nodes as they would be with every alias expanded, without expanding any."""
    nodes = 0
    sizes: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, nodes))
            # An alias of a collection that is still open has no end.
            sizes[event.anchor] = MAX_NODES
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, nodes_before = open_collections.pop()
            sizes[anchor] = nodes - nodes_before
        nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_collections) > MAX_DEPTH:
            raise InputError(f"{label}: {_TOO_DEEP}")
        if nodes > MAX_NODES:
            raise InputError(f"{label}: YAML that expands, with its aliases, past the limit of {MAX_NODES:,} values")
