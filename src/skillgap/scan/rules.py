"""The rules' names and texts, which are in `rules.toml`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from skillgap.model.skills import Severity


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    finds: str
    advice: str


_TEXTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
RULES = tuple(Rule(name, **fields) for name, fields in _TEXTS.items())
RULE_BY_ID = {rule.id: rule for rule in RULES}
