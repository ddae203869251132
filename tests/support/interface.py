"""What outside programs may rely on, read off the running code."""

import importlib
import inspect

import click
import yaml

from skillgap.cli.main import skillgap as main_command
from support.cli import ROOT, skillgap
from support.repos import git

WHOLE_MODULES = ("skillgap.model", "skillgap.errors")
BY_ALL = ("skillgap.gaps", "skillgap.scan", "skillgap.judge.fit", "skillgap.judge.needs")
SINGLE_NAMES = (
    "skillgap.pipeline.run",
    "skillgap.pipeline.Request",
    "skillgap.formats.settings.Settings",
    "skillgap.sources.catalog.Catalog",
    "skillgap.vocabulary.Vocabulary",
    "skillgap.vocabulary.load_vocabulary",
    "skillgap.host.embedding.Embedder",
)


def flags(command=main_command, path="skillgap"):
    options = (param for param in command.params if isinstance(param, click.Option))
    found = {path: sorted(flag for option in options for flag in option.opts)}
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        found |= flags(command.get_command(None, name), f"{path} {name}")
    return found


def action():
    described = yaml.safe_load((ROOT / "action.yml").read_text())
    return {part: sorted(described[part]) for part in ("inputs", "outputs")}


def python_names():
    names = list(SINGLE_NAMES)
    for module in map(importlib.import_module, BY_ALL):
        names += [f"{module.__name__}.{name}" for name in module.__all__]
    for module in map(importlib.import_module, WHOLE_MODULES):
        names += [
            f"{module.__name__}.{name}" for name in vars(module) if not name.startswith("_") and _is_own(module, name)
        ]
    return {name: shape(name) for name in names}


def _is_own(module, name):
    return (
        f"\n{name} =" in inspect.getsource(module) or getattr(vars(module)[name], "__module__", "") == module.__name__
    )


def shape(dotted):
    """The arguments in order, those that must be given, and the public members."""
    module, _, name = dotted.rpartition(".")
    value = getattr(importlib.import_module(module), name)
    members = sorted(member for member in vars(value) if member[0] != "_") if inspect.isclass(value) else []
    has_arguments = inspect.isfunction(value) or (inspect.isclass(value) and not issubclass(value, str | Exception))
    arguments = inspect.signature(value).parameters.values() if has_arguments else ()
    return {
        "positional": [a.name for a in arguments if a.kind is a.POSITIONAL_OR_KEYWORD],
        "required": [a.name for a in arguments if a.default is a.empty],
        "members": sorted({*members, *(a.name for a in arguments if a.kind is a.KEYWORD_ONLY)}),
    }


def json_keys(world):
    """Every key that the commands print, as a dotted path, through one skill's way from a gap to an install."""
    here = {"cwd": world.checkout, "env": world.env}
    world.publish("BankrBot/skills", {"skills/broken/SKILL.md": "No frontmatter."})
    printed = {
        "gaps": world.skillgap("gaps", "--json"),
        "find": world.skillgap("find", "rss", "--all", "--json"),
        "run": world.skillgap("run", "--json"),
        "status": world.skillgap("status", "--json"),
    }
    git(world.checkout, "fetch", "-q", "origin", "search-skill/rss-reader:proposed")
    printed |= {
        "review": skillgap("review", "--base", "main", "--head", "proposed", "--json", **here),
        "add --list": world.skillgap("add", "BankrBot/skills", "--list", "--json"),
        "add": world.skillgap("add", "anthropics/skills", "rss-reader", "--json"),
        "inspect": world.skillgap("inspect", "skills/rss-reader", "--json"),
        "scan": skillgap("scan", "skills/rss-reader", "--json", **here),
        "verify": skillgap("verify", "--json", **here),
        "outdated": skillgap("outdated", "--json", **here),
        "notify": skillgap("notify", "Hello", "--json", **here),
        "init": skillgap("init", "--source", f"octo/skillgap@{'0' * 40}", "--json", **here),
        "doctor": world.skillgap("doctor", "--json"),
    }
    world.close()
    printed["forget"] = world.skillgap("forget", "rss-reader", "--json")
    return {command: sorted(set(_paths(result.lines))) for command, result in printed.items()}


def _paths(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            yield from _paths(item, f"{prefix}{key}.")
