"""The common messages of every cause, from messages.txt."""

import re
from pathlib import Path

import pytest

from envsolve.audit.diagnose.diagnosis import diagnose
from envsolve.audit.diagnose.stack import Flags


def messages():
    cause = None
    for line in Path(__file__).with_name("messages.txt").read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[[a-z-]+\]", line):
            cause = line.strip("[]")
        elif cause:
            log, _, flags = line.partition(" @@ ")
            yield cause, log.replace("\\n", "\n"), dict(flag.split("=") for flag in flags.split())


@pytest.mark.parametrize(("cause", "log", "flags"), list(messages()), ids=lambda value: str(value)[:60])
def test_the_first_cause(cause, log, flags):
    causes = [finding.cause for finding in diagnose(log, Flags(**flags)).findings]
    assert causes[:1] == [cause]
    if cause == "not-environment":
        assert set(causes) == {cause}
