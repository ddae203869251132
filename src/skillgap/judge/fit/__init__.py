"""Gap fit: how well a skill's name and description answer a query, from 1 to 5."""

from skillgap.judge.fit.matcher import Matcher

__all__ = ["Matcher"]
