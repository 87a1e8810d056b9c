"""`python -m privacy`, the auditor without the rest of fedskill."""

import argparse
import sys

from privacy.command import add_arguments, run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m privacy", description="Find private values in files that are about to be shared."
    )
    add_arguments(parser)
    sys.exit(run(parser.parse_args()))
