"""The words by which prose speaks of logins, payments and desktops. All patterns read lower case."""

import re
from typing import NamedTuple

from skillgap.judge.needs.clue import IMAGE_MODEL, PAID_PLAN, SOME_ACCOUNT, SOME_KEY, WALLET, Strength
from skillgap.model import NeedKind
from skillgap.vocabulary.cue import Cue

_KEY = Cue("api[ -](key|token)s?|(access|auth|bearer|bot) tokens?|service (account|principal)")
_GO_BETWEEN = "(connector|proxy|platform|firewall|gateway)s?"
_CREDENTIAL = "(auth|authentication|authorization|keys?|tokens?|credentials?)"
_ADDED_ON_THE_WAY = Cue(
    rf"{_GO_BETWEEN} (\w+ ){{0,2}}(injects?|adds|attaches|supplies) (\w+ ){{0,4}}{_CREDENTIAL}",
    rf"{_CREDENTIAL} (is|are) (\w+ )?(injected|added|attached|supplied) (\w+ )?by (\w+ ){{1,2}}{_GO_BETWEEN}",
)
_ACCOUNT = Cue(
    "oauth|(log|sign|signed)[ -]?in(?!-free)|logged[ -]in(?! (`|the |memory))|authenticated|credentials",
    r"(session|browser) cookies|(an?|active|free) ([\w.]{1,20} ){0,2}account|(entra|entra id|azure|365) tenant",
)
# A shell's profile only sets a variable, which a secret of the runner does as well.
_SAVED_LOGIN = Cue(
    r"(token|key|credential|cookie)s?\W{0,2} ([\w-]{1,20} ){0,3}(from|in|under|at) "
    r"`?~/\.(?!(bash|zsh)(rc|env)\b|(bash_|z)?profile\b)\w+"
)
_RUNNING_SERVICE = Cue(
    r"(running|deployed|existing|live) ([\w.]{1,20} ){0,2}(instance|cluster|database|workspace)",
    r"(database|cluster) (access|connection)|connection string|(?<=requires )(an? )?(?!mcp|web|dev)\w{1,20} server",
)
_WALLET = Cue(
    "(funded|bankr|evm|agent|connected|paying|signing) wallet|wallet (with|funded|signatures?)|private key",
    "(sign|submit|broadcast)s? (the |an? |raw |arbitrary ){0,2}(transactions?|txs?|calldata)|(eth|sol) for gas",
    r"uses bankr|bankr (api )?key|eip-(191|712) sign\w{1,6}",
)
_PLAN = Cue(
    "(paid|pro|premium|enterprise|business) (plan|tier|account|licen[cs]e|cloud)|(active|azure|paid) subscription",
    "credits",
)
_DESKTOP = Cue(
    "(macos|windows|mac)[ -]only|(requires|only on) (macos|windows)|desktop app(lication)?|power bi desktop",
    "(real|running|visible|headed) (chrome|browser)|(vs ?code|browser|chrome) extension|apple (silicon|mail|notes)",
    "(connected|plugged in) (via|over|by) (usb|bluetooth)|xcode|applescript",
    r"visual studio 20\d\d|windows 1[01]|\w{1,40}+\.exe",
)
_DESKTOP_PATH = re.compile(r"~/library/(?:containers|mail|messages)|/applications/|c:\\program files")


class Phrase(NamedTuple):
    kind: NeedKind
    name: str
    pattern: Cue | re.Pattern[str]
    in_passing: Strength = Strength.MENTIONED
    """What it counts as where the sentence neither demands nor waives it. Few write some of these in passing."""


PHRASES = (
    Phrase("login", SOME_KEY, _KEY),
    Phrase("login", SOME_KEY, _ADDED_ON_THE_WAY, Strength.STATED),
    Phrase("login", SOME_ACCOUNT, _ACCOUNT),
    Phrase("login", "saved-credentials", _SAVED_LOGIN, Strength.STATED),
    Phrase("login", "service", _RUNNING_SERVICE),
    Phrase("login", WALLET, _WALLET),
    Phrase("paid", PAID_PLAN, _PLAN),
    Phrase("paid", "x402", Cue("x402"), Strength.USED),
    Phrase("paid", IMAGE_MODEL, Cue("image[ -]generation (skill|backend)s?"), Strength.STATED),
    Phrase("mcp", "browser", Cue("browser automation|browser_(navigate|click|snapshot|take_screenshot)")),
    Phrase("desktop", "", _DESKTOP),
    Phrase("desktop", "", _DESKTOP_PATH, Strength.STATED),
)
