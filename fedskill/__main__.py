"""`python -m fedskill`."""

from fedskill.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
