"""The needs that follow from what a skill says it is for. All patterns read lower case."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.frontmatter import Document
from skillgap.judge.needs.body import MAX_FIELD, Body, Surroundings, split_sentences
from skillgap.judge.needs.clue import IMAGE_MODEL, WALLET, Clue, Strength
from skillgap.judge.needs.prose import clues_in_sentence
from skillgap.judge.needs.wording import forbids, offers
from skillgap.model import NeedKind
from skillgap.vocabulary import read_groups
from skillgap.vocabulary.cue import Cue

_SERVICE_BY_SPELLING = {name: group[0] for group in read_groups("account_services") for name in group}
_ACCOUNT_SERVICE = Cue(*map(re.escape, _SERVICE_BY_SPELLING))
_REACHING_A_SERVICE = Cue(r"mcp|oauth|(?<!\.)log ?in|sign in|api (key|token)|access token|bearer|credentials")

_BLOCKCHAIN = Cue(r"on-?chain|on base|usdc|erc-?\d+|ethereum|solana|defi|dao|bankr|evm|nfts?|x402|wallets?")
_SPENDING = Cue(
    "buy|sell|swap|trade|stake|mint|bridge|deposit|withdraw|claim|bet|bid|tip|pay|send|transfer|donate",
    r"(launch|deploy|register) (an? |your )?([\w-]{1,20} ){0,2}(tokens?|coins?|vaults?|names?|agents?)|lend|borrow",
)
_SIGNING = Cue(
    "(sign|submit|broadcast|execute)s? (the |an? |raw |arbitrary ){0,2}(transactions?|txs?)|eip-(191|712)",
    "bankr wallet (submit|sign)|use bankr",
)

_DRAWING = Cue(
    r"(generat|creat)\w{1,3} (\S{1,30} ){0,4}(images?|illustrations?|infographics?|comics?|logos?|banners?)",
    "image generation|(illustration|poster) style|(editorial|spot) illustration",
)
_IMAGE_MODEL = Cue("image[ -]gen(eration)?|generate (the |all )?images?|image model|text-to-image|gpt-image")

_ON_A_DESKTOP = Cue(
    "macos|apple (mail|notes|reminders|calendar|music|photos)|imessage",
    r"(operate|control|automate)s? (\S{1,30} ){0,2}(desktop|gui)",
)
_ANYWHERE = Cue("linux|cross-platform|android")


def clues_in_description(document: Document, body: Body) -> Iterator[Clue]:
    line = next(iter(document.lines_of("description")), document.header_line)
    description = document.text("description")[:MAX_FIELD]
    summary, *triggers = (
        replace(sentence, line=line) for sentence in split_sentences(description, line, Surroundings())
    )
    for clue in clues_in_sentence(summary):
        # "Explores a site using the Foo MCP server" holds even where the rest of the skill only teaches.
        is_means = clue.kind == "mcp" and clue.strength in (Strength.STATED, Strength.USED)
        yield replace(clue, strength=Strength.LISTED) if is_means else clue
    for sentence in triggers:
        yield from clues_in_sentence(sentence)
    for kind, name in _implied(summary.text.lower(), description.lower(), body):
        yield Clue(kind, name, Strength.STATED, line)


def _implied(summary: str, description: str, body: Body) -> Iterator[tuple[NeedKind, str]]:
    """Jobs that cannot be done on a bare runner. Most take two signs, as advice on the job has only the first."""
    service = _ACCOUNT_SERVICE.search(summary)
    if service and not offers(summary[: service.start()]) and _says(body, _REACHING_A_SERVICE):
        yield "login", _SERVICE_BY_SPELLING[service[0]]
    if _BLOCKCHAIN.search(description) and (_SPENDING.search(description) or _says(body, _SIGNING)):
        yield "login", WALLET
    if _DRAWING.search(description) and _says(body, _IMAGE_MODEL):
        yield "paid", IMAGE_MODEL
    if _ON_A_DESKTOP.search(summary) and not _ANYWHERE.search(description):
        yield "desktop", ""


def _says(body: Body, phrase: Cue) -> bool:
    return any((match := phrase.search(text)) and not forbids(text[: match.start()]) for text in _lines(body))


def _lines(body: Body) -> Iterator[str]:
    yield from (sentence.text.lower() for sentence in body.sentences)
    yield from (line for block in body.blocks for line in block.text.lower().split("\n"))
