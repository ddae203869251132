"""Sources that no checkout could hold: links, submodules, odd commits and trees that repeat themselves."""

import subprocess
from pathlib import Path

from skillgap.sources.catalog import Catalog
from skillgap.sources.source import read_source
from support.cli import write_files
from support.repos import commit


def write_with_links(root, files):
    """A `Path` as the content makes a link."""
    write_files(root, {name: content for name, content in files.items() if not isinstance(content, Path)})
    for name, target in files.items():
        if isinstance(target, Path):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(target)
    return root


def open_source(root, files, form="git"):
    """`form` is `folder`, `git` or `remote`."""
    write_with_links(root, files)
    if form != "folder":
        commit(root)
    return read_source(Catalog("acme/kit", f"file://{root}" if form == "remote" else root))


class RawRepository:
    """A bare repository, written object by object."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.catalog = folder, Catalog("acme/raw", f"file://{folder}")
        self._git("init", "-q", "--bare", "-b", "main")

    def _git(self, *args, text=""):
        done = subprocess.run(["git", "-C", self.folder, *args], input=text.encode(), capture_output=True, check=True)
        return done.stdout.decode().strip()

    def file(self, text):
        return f"100644 blob {self._git('hash-object', '-w', '--stdin', text=text)}"

    def tree(self, children):
        listing = "".join(f"{child}\t{name}\n" for name, child in children.items())
        return f"040000 tree {self._git('mktree', text=listing)}"

    def publish(self, children, time=1_770_000_000):
        who = f"Author <author@example.invalid> {time} +0000"
        text = f"tree {self.tree(children).split()[2]}\nauthor {who}\ncommitter {who}\n\nChange\n"
        made = self._git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", text=text)
        self._git("update-ref", "refs/heads/main", made)
        return self.catalog
