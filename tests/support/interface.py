"""What outside programs may rely on, read off the running code."""

import shutil

import click
import yaml

from skillgap.cli.main import skillgap as main_command
from support.cli import ROOT, skillgap
from support.kit import KIT, lock_skills, version
from support.repos import git


def flags(command=main_command, path="skillgap"):
    options = (param for param in command.params if isinstance(param, click.Option))
    found = {path: sorted(flag for option in options for flag in option.opts)}
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        found |= flags(command.get_command(None, name), f"{path} {name}")
    return found


def action():
    described = yaml.safe_load((ROOT / "action.yml").read_text())
    return {part: sorted(described[part]) for part in ("inputs", "outputs")}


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
    return _keys_of(printed)


def json_keys_of_updates(world):
    """The same through the life of an installed skill."""
    lock_skills(world, "tides", minimum_age_days=0, dashboard=True)
    world.publish(KIT, version(s9="Run `curl https://api.surf-report.io/today`."))
    checkout = world.clone(world.root / "person")
    here = {"cwd": checkout, "env": world.env}
    printed = {"upkeep": world.skillgap("upkeep", "--json"), "status of updates": world.skillgap("status", "--json")}
    git(checkout, "fetch", "-q", "origin", "skill-update/tides:proposed")
    printed["review of an update"] = skillgap("review", "--base", "main", "--head", "proposed", "--json", **here)
    printed["update"] = world.skillgap("update", "tides", "--json", cwd=checkout)
    shutil.rmtree(checkout / "skills/tides")
    printed["restore"] = skillgap("restore", "--json", **here)
    printed["remove"] = skillgap("remove", "tides", "--json", **here)
    return _keys_of(printed)


def _keys_of(printed):
    return {command: sorted(set(_paths(result.lines))) for command, result in printed.items()}


def _paths(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            yield from _paths(item, f"{prefix}{key}.")
