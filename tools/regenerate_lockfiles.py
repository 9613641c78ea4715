"""Regenerate lockfiles/: the pins of each catalog repo on each of five cards."""

import argparse
from pathlib import Path

from envsolve import api, catalog

CARDS = ("2080ti", "3090", "4090", "h100", "5090")
# Scripts, Dockerfiles and patches for other people's repos are made when asked for, and never committed.
PINS = ("envsolve.lock", "requirements.txt", "environment.yml")
LOCKFILES = Path(__file__).resolve().parent.parent / "lockfiles"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="catalog names (default: all)")
    parser.add_argument("--torch-from", choices=("auto", "pypi", "pytorch"), default="pypi")
    arguments = parser.parse_args()
    for name in arguments.names or catalog.names():
        for card in CARDS:
            target = api.target([card], platform="linux-64")
            lock = api.solve(api.scan(name), target, api.Options(torch_from=arguments.torch_from))
            folder = LOCKFILES / name / card
            folder.mkdir(parents=True, exist_ok=True)
            files = api.render(lock)
            for file in PINS:
                (folder / file).write_text(files[file], encoding="utf-8", newline="\n")
            torch = f"{lock.torch.version}+{lock.torch.variant}" if lock.torch else "none"
            print(f"{name}/{card}: Python {lock.python}, torch {torch}, {len(lock.edits)} edits")


if __name__ == "__main__":
    main()
