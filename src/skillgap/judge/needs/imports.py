"""The packages that Python and JavaScript source imports."""

import re
import sys
from collections.abc import Iterator

from skillgap.formats.plaintext import with_lines
from skillgap.vocabulary import read_words

_PYTHON_IMPORT = re.compile(r"^(?:from ([a-zA-Z]\w*+)[\w.]*+ import |import ([a-zA-Z]\w*+))", re.MULTILINE)
_NODE_IMPORT = re.compile(
    r"""(?:\bfrom |\brequire\(|^import )["']((?:@[\w.-]{1,80}+/)?\w[\w.-]{0,80}+)[/"']""", re.MULTILINE
)

_BUILT_IN = read_words("builtin_modules")
_STANDARD_LIBRARY = {name.lower() for name in sys.stdlib_module_names} | _BUILT_IN
_PACKAGE_BY_MODULE = {
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "fitz": "pymupdf",
    "pil": "pillow",
    "pptx": "python-pptx",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def python_imports(text: str) -> Iterator[tuple[str, int]]:
    """Each package and its line. An indented import is left out: it is usually guarded, or serves one option."""
    for line, match in with_lines(_PYTHON_IMPORT, text):
        if (module := (match[1] or match[2]).lower()) not in _STANDARD_LIBRARY:
            yield _PACKAGE_BY_MODULE.get(module, module), line


def node_imports(text: str) -> Iterator[tuple[str, int]]:
    for line, match in with_lines(_NODE_IMPORT, text):
        if (package := match[1].lower()) not in _BUILT_IN:
            yield package, line
