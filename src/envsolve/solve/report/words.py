"""Phrases that reasons, gaps and refusals share."""

from collections.abc import Sequence

from envsolve.records.decision import Decision
from envsolve.records.target import Target

_WHY_DROPPED = {
    "no-torch": "no torch build that fits the code and the card has it",
    "no-cuda-build": "its builds for torch's CUDA have no such release",
    "no-release": "the index has no such release",
    "no-package": "the index has no such package",
    "as-of": "--as-of is earlier than any such release",
    "upgraded": "you upgraded it",
    "kept": "the earlier lock has this version",
    "shared": "another target of the repo has this version",
    "companion": "it has to go with torch {}",
    "conda-forge": "only conda-forge has a build of it for the card",
    "torch-asked": "you asked for another torch",
    "torch-unfit": "no build of it that can be had fits the code and the card",
    "direct": "{}",
    "no-file": "it has no file for this platform",
    "no-wheel": "it has no wheel for Python {}",
    "glibc": "its wheel needs glibc {0}, which is newer than this lock targets (--glibc {0} allows it)",
}


def cards(target: Target) -> str:
    return " and ".join(f"the {gpu}" for gpu in target.gpus) or target.hardware


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def why_dropped(decision: Decision) -> str:
    if decision.ground in _WHY_DROPPED:
        return _WHY_DROPPED[decision.ground].format(decision.detail)
    because = "; ".join(map(str, decision.forced_by)) or "it conflicts with the other requirements"
    return f"{because} (the search stopped at its limit of {decision.detail})" if decision.detail else because
