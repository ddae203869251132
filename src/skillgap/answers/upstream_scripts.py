"""Aeon's skills call scripts from outside their folders, which an older fork may lack."""

import re

from skillgap.formats.plaintext import read_text
from skillgap.host.files import locate
from skillgap.layouts.layout import Layout
from skillgap.sources.tree import Tree

_SCRIPT = re.compile(r"(?<![\w/.-])(?:\./)?((?:scripts|bin)/[\w./-]{0,120}\w)", re.ASCII)
# Aeon's workflow copies `scripts/notify.sh` to `./notify` for the length of a run. Older ones write it themselves.
_HELPER = re.compile(r"(?<![\w/.-])\./([\w-]{1,40})(?![\w./-])", re.ASCII)


def scripts_lacking(text: str, upstream: Tree, layout: Layout) -> list[str]:
    workflows = "\n".join(read_text(locate(layout.root, path), path) or "" for path in layout.files_that_name_secrets)
    helpers = {f"scripts/{name}.sh" for name in _HELPER.findall(text) if f"./{name}" not in workflows}
    called = {*_SCRIPT.findall(text), *helpers}
    lacking = sorted(path for path in called if path in upstream.entries and not (layout.root / path).exists())
    return [f"{path} (with the workflow line that puts it in place)" if path in helpers else path for path in lacking]
