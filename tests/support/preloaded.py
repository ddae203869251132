"""Imported once by the process that each command is forked from, since importing is most of what a command costs."""

import gc
import importlib
import pkgutil

import skillgap

# Not huggingface_hub: it reads the environment as it is imported, and each command has its own.
LIBRARIES = ("filelock", "github", "httpcore", "httpx", "jinja2.sandbox", "markdown_it", "tenacity", "yaml")

for name in (*LIBRARIES, *(module.name for module in pkgutil.walk_packages(skillgap.__path__, "skillgap."))):
    importlib.import_module(name)
gc.freeze()
