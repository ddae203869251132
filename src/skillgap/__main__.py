"""`python -m skillgap`, and the file that `bin/skillgap` runs from a checkout."""

import sys

if __name__ == "__main__":
    if not __package__:
        sys.path.insert(0, __file__.rsplit("/", 2)[0])

    from skillgap.cli.main import main

    main()
