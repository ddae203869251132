import pytest

from skillgap.formats.licence import identify_licence, licence_of

MIT = "Permission is hereby granted, free of charge, to any person obtaining a copy"
GPL = (
    "GNU GENERAL PUBLIC LICENSE Version 2. Everyone is permitted to copy and distribute verbatim copies of this "
    "license. You may not copy the Program except as provided. It does not permit proprietary programs."
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Proprietary software of Initech. Its parser is under the MIT License.", "proprietary"),
        ("Proprietary. Ships with a library under the GPL.", "proprietary"),
        (f"(c) Initech. All rights reserved.\n\nThird-party notices:\n{MIT}", "proprietary"),
        ("All rights reserved. This is not licensed under Apache-2.0.", "proprietary"),
        ("Based on the BSD licence, but you may not redistribute these files.", "proprietary"),
        (f"{MIT}, for non-commercial use only.", "non-commercial"),
        ("Apache-2.0 with the Commons Clause", "non-commercial"),
        ("Business Source License 1.1. Change licence: Apache 2.0", "source-available"),
        ("MIT AND GPL-3.0-only", "GPL"),
        (GPL, "GPL"),
        (f"Copyright Initech. All rights reserved.\n{MIT}", "MIT"),
        ("Copyright Initech. All rights reserved. Redistribution and use in source and binary forms", "BSD"),
        ("All rights reserved. Licensed under the Apache License; you may not use this file except so.", "Apache-2.0"),
        ("Free software released into the public domain, for any purpose, commercial or non-commercial.", "Unlicense"),
        ("Ask us.", "unrecognised"),
    ],
)
def test_a_restriction_wins_over_an_open_licence_that_it_mentions(text, name):
    assert identify_licence(text) == name


def test_the_strictest_of_several_texts_counts():
    assert licence_of([MIT, "", "Proprietary"]) == "proprietary"
    assert licence_of(["See the licence file.", MIT]) == "MIT"
    assert licence_of([" "]) is None
