"""What a rehearsal has shown, and what it hasn't."""

import errno
import linecache
import re
import signal
from typing import Literal

from msgspec import Struct

from envsolve.facts.rehearsal import messages_of_a_missing_card
from envsolve.rehearsal import events
from envsolve.rehearsal.events import Raised
from envsolve.rehearsal.runner import Rehearsal

Word = Literal["passed", "failed", "stopped"]  # stopped: it met what only a card or the data can give

_NO_DATA = {"FileNotFoundError", "NotADirectoryError"}
# Those of urllib, requests, httpx and Hugging Face's hub.
_NO_DOWNLOAD = {"URLError", "gaierror", "RequestException", "TransportError", "HfHubHTTPError"}
# An overlay can't move a mount or, without root, a folder; nor change a file of another group.
_OVERLAY_ERRORS = {errno.EROFS, errno.EXDEV, errno.EBUSY, errno.EOVERFLOW, errno.ENOSPC}


class Verdict(Struct, frozen=True):
    word: Word
    why: str
    failure: Raised | None = None
    not_tried: tuple[str, ...] = ()


def judge(rehearsal: Rehearsal) -> Verdict:
    ended, failure, untried = rehearsal.ended, _first_failure(rehearsal), _not_tried(rehearsal)
    if ended is None:
        return Verdict("stopped", "It was interrupted.", None, untried)
    deaths = [death.status for death in rehearsal.sent(events.WorkerDied)]
    if not (failure or deaths or ended.status):
        return Verdict("passed", _how_it_passed(rehearsal, ended), None, untried)
    status = next(iter(deaths), ended.status)
    what = _described(failure) if failure else f"{'A worker' if deaths else 'It'} {_ending(status)}."
    if lack := _what_it_lacked(rehearsal, failure, status):
        return Verdict("stopped", f"{lack} {what}".strip(), failure, untried)
    if not ended.status and ended.by == "exit":
        what += " The command exited 0 all the same."
    return Verdict("failed", what, failure, untried)


def _first_failure(rehearsal: Rehearsal) -> Raised | None:
    """A launcher's own exception follows its worker's, and a loader's quotes its worker's."""
    raised = rehearsal.sent(Raised)
    fatal = next((error for error in raised if error.ends), None)
    if fatal is None:
        # The job caught it and printed it, as a logging decorator does.
        printed = (error for error in raised if error.message and str(error) in rehearsal.log)
        has_failed = rehearsal.ended and rehearsal.ended.status
        return next((error for error in printed if has_failed or isinstance(error, events.Refused)), None)
    earlier = raised[: raised.index(fatal)]
    quoted = (error for error in earlier[::-1] if f"Caught {error.type}" in fatal.message)
    return next((error for error in quoted if error.message in fatal.message), fatal)


def _described(failure: Raised) -> str:
    first_line = str(failure).partition("\n")[0][:300]
    own = [frame for frame in failure.frames if "/lib/python" not in frame.file] or failure.frames
    return f"{first_line} ({own[-1].file}:{own[-1].line})" if own else first_line


def _ending(status: int) -> str:
    return f"exited {status}" if status > 0 else f"was killed: {signal.strsignal(-status)}"


def _how_it_passed(rehearsal: Rehearsal, ended: events.Ended) -> str:
    steps = f"{rehearsal.steps or 'no'} optimizer step{'' if rehearsal.steps == 1 else 's'}"
    if ended.by == "exit":
        return f"The command ended well, after {steps}."
    # With no limit on the job, the time that ran out is that of a trial's install.
    seconds = rehearsal.setup.limits.seconds or round(rehearsal.seconds)
    return f"It made {steps}" + ("." if ended.by == "steps" else f" in {seconds:g} s.")


def _what_it_lacked(rehearsal: Rehearsal, failure: Raised | None, status: int) -> str:
    """A sentence, if the failure is the rehearsal's and not the job's."""
    types = {failure.type, *failure.bases, *failure.causes} if failure else set()
    text = str(failure) if failure else rehearsal.log[-2000:]
    is_missing_card = "NeedsCard" in types or any(each in text for each in messages_of_a_missing_card())
    if failure and rehearsal.sent(events.OnTheCpu):
        is_missing_card |= _insists_on_a_card(failure)
    if (rehearsal.setup.cards or rehearsal.setup.device) and is_missing_card:
        return "It needs a real card."
    if types & _NO_DOWNLOAD:
        return "It needs a download that failed."
    if (
        failure
        and failure.type in _NO_DATA
        and not failure.lacks_a_packages_file
        and not any("/subprocess.py" in each.file for each in failure.frames)
    ):
        return "It needs a file that isn't there."
    is_mirrored = bool(rehearsal.sent(events.Mirrored))
    if failure and (failure.errno in _OVERLAY_ERRORS or (is_mirrored and failure.errno == errno.EACCES)):
        return "The sandbox can't let it make this change."
    if rehearsal.setup.cards and (status == -signal.SIGKILL or "DefaultCPUAllocator" in text):
        return "It may need more memory than this machine has for the card's tensors."
    return ""


def _insists_on_a_card(failure: Raised) -> bool:
    """As `assert x.is_cuda` and `gpus[0]` do."""
    linecache.checkcache()  # an edit may have changed the file
    code = linecache.getline(*failure.frames[-1][:2]) if failure.frames else ""
    is_check = failure.type in ("AssertionError", "IndexError") or code.lstrip().startswith("raise ")
    return is_check and re.search(r"(?i)gpu|cuda", code + failure.message) is not None


def _not_tried(rehearsal: Rehearsal) -> tuple[str, ...]:
    untried = [event.what for event in rehearsal.sent(events.NotTried)]
    if not rehearsal.sent(events.Started):
        untried.append("steps, workers and the card (no Python of the environment was started)")
    elif rehearsal.setup.cards and not rehearsal.sent(events.CardUsed):
        untried.insert(0, "the simulated card (the job put nothing on it)")
    if rehearsal.ended and (rehearsal.ended.by != "exit" or rehearsal.ended.status):
        untried.append("the rest of the job")
    return tuple(dict.fromkeys(untried))
