"""Small views of a profile, for the scanner's tests."""

import subprocess
from textwrap import dedent

from envsolve.scan.scanner import scan

RUNS = "\nif __name__ == '__main__':\n    main()\n"


def scan_files(make_repo, files):
    return scan(make_repo({path: dedent(text).lstrip("\n") for path, text in files.items()}))


def roles(profile):
    return {one.module: one.role for one in profile.imports}


def main_imports(profile):
    return {one.module for one in profile.imports if one.role == "main"}


def used(profile, reached=True):
    return {f"{use.path}({use.keyword})".removesuffix("()") for use in profile.uses if use.reached == reached}


def bounds(profile):
    return {bound.package + bound.specifier for bound in profile.bounds}


def git(root, *arguments, day="2020-01-01"):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    dated = ["--date", f"{day}T12:00:00Z"] if arguments[0] == "commit" else []
    command = ["git", *identity, "-C", str(root), *arguments, *dated]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
