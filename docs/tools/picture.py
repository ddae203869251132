"""Draws the README's picture from the real output of `skillgap demo`."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console  # type: ignore[attr-defined]
from rich.text import Text

PICTURE = Path(__file__).resolve().parents[1] / "demo.svg"
WIDTH = 132
FOLDED = ("Diff", "Pull request text")

output = subprocess.run(
    [sys.executable, "-m", "skillgap", "demo"],
    env=os.environ | {"COLUMNS": str(WIDTH)},
    capture_output=True,
    text=True,
    check=True,
).stdout
console = Console(record=True, width=WIDTH, file=io.StringIO())
for title, body in re.findall(r"^(\w.*)\n((?:(?!\w).*\n)*)", output, re.MULTILINE):
    console.print(Text(title, style="bold cyan"))
    lines = body.rstrip().split("\n")
    console.print(Text(f"  ({len(lines)} lines)", style="dim") if title in FOLDED else Text("\n".join(lines)))
# Without the web font, so that the picture loads nothing from elsewhere.
template = re.sub(r"@font-face \{\{.*?\}\}", "", CONSOLE_SVG_FORMAT, flags=re.DOTALL)
PICTURE.write_text(console.export_svg(title="bin/skillgap demo", code_format=template, unique_id="demo"), "utf-8")
