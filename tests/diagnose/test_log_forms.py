"""The same failure, however it was saved or pasted."""

import io
import textwrap
import tracemalloc
from itertools import product
from string import ascii_lowercase

import pytest

from envsolve.audit.diagnose.condense import condense

ERROR = "ImportError: /env/lib/ops/_C.so: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocationESs"
LOG = f'Traceback (most recent call last):\n  File "train.py", line 3, in <module>\n{ERROR}\n'


def each_line(form):
    return "\n".join(map(form.format, LOG.splitlines())).encode()


FORMS = {
    "plain": LOG.encode(),
    "crlf": LOG.replace("\n", "\r\n").encode(),
    "bom": LOG.encode("utf-8-sig"),
    "utf-16": LOG.encode("utf-16"),
    "utf-16 without a mark": LOG.encode("utf-16-le"),
    "bytes of a code page": "Échec\n".encode("cp1252") + LOG.encode(),
    "colour": LOG.replace("undefined", "\x1b[1;31mundefined\x1b[0m").encode(),
    "markdown quote": each_line("> {}"),
    "markdown escapes": LOG.replace("_", "\\_").encode(),
    "torchrun": each_line("[rank0]: {}"),
    "docker build": each_line("#12 3.456 {}"),
    "html": LOG.replace("\n", "<br>").encode(),
    "after an endless word": b"a" * 600_000 + b"\n" + LOG.encode(),
    "windows paths": LOG.replace("/", "\\").encode(),
    "wrapped at words": textwrap.fill(ERROR, 45).encode(),
    "wrapped at the edge": "\n".join(ERROR[start : start + 40] for start in range(0, 120, 40)).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(cli, tmp_path, form):
    (tmp_path / "log").write_bytes(FORMS[form])
    finding = cli("diagnose", tmp_path / "log", "--json").json["findings"][0]
    assert finding["cause"] == "extension-abi"
    assert "c10::Error::Error" in finding["why"]


@pytest.mark.parametrize(
    "noise",
    ["step {number} error rate 0.{number}", "loading {word}.jpg", "UserWarning: {word}.jpg was not found"],
)
def test_an_error_in_the_middle_of_a_long_log_is_kept(noise):
    words = map("".join, product(ascii_lowercase, repeat=4))
    lines = [noise.format(number=number, word=next(words)) for number in range(200_000)]
    lines[150_000] = ERROR
    kept = condense(io.BytesIO("\n".join(lines).encode()))
    assert ERROR in kept
    assert kept.endswith(lines[-1])
    assert len(kept) < 2_000_000


def test_memory_does_not_grow_with_an_endless_line():
    stream = io.BytesIO(b"x" * 30_000_000)
    tracemalloc.start()
    condense(stream)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8_000_000
