"""YAML from strangers: parsed safely, and refused quickly when it is built to exhaust the parser."""

from typing import Any

import yaml

from skillgap.errors import InputError

MAX_DEPTH = 32
MAX_NODES = 100_000
MAX_ALIASED_CHARACTERS = 1_000_000
LONGEST_NUMBER = 100

_TOO_DEEP = f"YAML nested deeper than the limit of {MAX_DEPTH} levels"
_EXPANDS = "YAML that expands, with its aliases, past the limit of"
_Loader: Any = type("_Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})


def _number_or_text(loader: Any, node: yaml.ScalarNode) -> Any:
    """Python takes minutes to build a number of a million digits, and then refuses to print it."""
    if len(node.value) > LONGEST_NUMBER:
        return loader.construct_scalar(node)
    return yaml.SafeLoader.yaml_constructors[node.tag](loader, node)


_Loader.add_constructor("tag:yaml.org,2002:int", _number_or_text)
_Loader.add_constructor("tag:yaml.org,2002:float", _number_or_text)
# The order of a set would differ from run to run.
_Loader.add_constructor("tag:yaml.org,2002:set", yaml.SafeLoader.construct_yaml_map)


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
    except (yaml.YAMLError, ValueError, ArithmeticError, LookupError, AttributeError, TypeError) as error:
        raise YamlSyntaxError(f"{label}: not valid YAML: {str(error).partition(chr(10))[0]}") from error


def _check_limits(text: str, label: str) -> None:
    """Count nodes and characters as they would be with every alias expanded, without expanding any."""
    nodes = characters = 0
    sizes: dict[str | None, tuple[int, int]] = {}
    open_collections: list[tuple[str | None, int, int]] = []
    for event in yaml.parse(text, _Loader):
        size = (1, 0)
        if isinstance(event, yaml.ScalarEvent):
            size = sizes[event.anchor] = (1, len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, size)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, nodes, characters))
            # An alias of a collection that is still open has no end.
            sizes[event.anchor] = (MAX_NODES, 0)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, nodes_before, characters_before = open_collections.pop()
            sizes[anchor] = (nodes - nodes_before, characters - characters_before)
        nodes, characters = nodes + size[0], characters + size[1]
        if len(open_collections) > MAX_DEPTH:
            raise InputError(f"{label}: {_TOO_DEEP}")
        if nodes > MAX_NODES:
            raise InputError(f"{label}: {_EXPANDS} {MAX_NODES:,} values")
        if characters > len(text) + MAX_ALIASED_CHARACTERS:
            raise InputError(f"{label}: {_EXPANDS} {MAX_ALIASED_CHARACTERS:,} characters")
