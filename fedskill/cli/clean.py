"""`fedskill clean`: removes what interrupted runs left behind, and leaves running ones alone."""

import argparse

from fedskill.trial.sandboxes import folder
from fedskill.trial.sandboxes.docker import Docker, engine, images
from fedskill.trial.sandboxes.lasting import cache


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--images", action="store_true", help="also remove the images and packages kept for tasks"
    )


def run(args: argparse.Namespace) -> int:
    print(f"sandbox folders removed: {folder.remove_abandoned()}")
    if args.images:
        print(f"sets of packages and files removed: {cache.clear()}")
    if Docker().problem():
        print("containers were not looked for: no Docker engine answers")
        return 0
    with engine.connect() as api:
        print(f"containers removed: {engine.remove_abandoned(api)}")
        if args.images:
            print(f"images removed: {images.remove_built(api)}")
    return 0
