import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.changes.updating.merge import Merge, merge_files
from skillgap.model.skills import SkillFile

TEXT = b"one\ntwo\nthree\nfour\nfive\n"
bundles = st.dictionaries(st.sampled_from("abc"), st.tuples(st.binary(max_size=3), st.booleans())).map(
    lambda files: tuple(SkillFile(path, *files[path]) for path in sorted(files))
)


def files(data):
    return () if data is None else (SkillFile("a", data),)


@given(bundles, bundles)
def test_side_that_did_not_change_gives_way(old, other):
    assert merge_files(old, old, other) == Merge(other)
    assert merge_files(old, other, old) == Merge(other)


def test_checkout_with_crlf_merges_as_one_with_lf():
    yours = TEXT.replace(b"one", b"mine").replace(b"\n", b"\r\n")

    merged = merge_files(files(TEXT), files(yours), files(TEXT.replace(b"five", b"theirs")))

    assert merged == Merge(files(b"mine\ntwo\nthree\nfour\ntheirs\n"))


@pytest.mark.parametrize(
    ("old", "yours", "new", "words"),
    [
        (None, b"mine", b"theirs", "each added"),
        (TEXT, None, b"theirs", "you deleted it"),
        (TEXT, b"mine", None, "the source deleted it"),
        (b"\0", b"\0mine", b"\0theirs", "not text"),
        (TEXT, b"mine", b"theirs", "the same lines"),
    ],
)
def test_clash_is_named(old, yours, new, words):
    (conflict,) = merge_files(files(old), files(yours), files(new)).conflicts

    assert words in conflict.reason


@pytest.mark.parametrize("theirs", ["A", "a/b"])
def test_names_that_no_folder_can_hold_together_clash(theirs):
    assert merge_files((), files(b"mine"), (SkillFile(theirs, b"theirs"),)).conflicts
