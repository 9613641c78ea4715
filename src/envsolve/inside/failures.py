"""Report the exceptions that end a process or a thread, and the workers that die."""

import atexit
import contextlib
import faulthandler
import os
import re
import signal
import sys
import threading
import traceback
import warnings
from types import FrameType, TracebackType
from typing import Any, List, Optional, Tuple

from . import clues, events
from .hooks import Function, after_import, wrap

_LONGEST_MESSAGE = 8000
_PRINTED_FRAME = re.compile(r'File "([^"]+)", line (\d+), in (\S+)')


def watch(crashes: str) -> None:
    # Python can't run after a segmentation fault, so the frames go to a file that is open already.
    faulthandler.enable(os.open(crashes, os.O_WRONLY | os.O_APPEND), all_threads=False)
    wrap(sys, "excepthook", _on_uncaught)
    wrap(sys, "exit", _on_exit)
    atexit.register(_on_end)
    wrap(threading.Thread, "start", _watch_thread)
    after_import(r"multiprocess(ing)?\.process", _watch_processes)
    after_import(r"multiprocess(ing)?\.popen_(fork|forkserver)", _watch_exits)
    after_import(r"torch\._utils", _watch_forwarded)


def report(error: BaseException, ends: Optional[str]) -> None:
    """`ends` is "process" or "thread", or None for an exception that is passed on to another."""
    subject = getattr(error, "obj", None) if isinstance(error, AttributeError) else None
    events.send(
        "exception",
        type=type(error).__name__,
        bases=[base.__name__ for base in type(error).__mro__[1:]],
        causes=[base.__name__ for cause in _causes(error) for base in type(cause).__mro__],
        message=_message(error),
        frames=events.frames(_stack_to_the_cause(error)),
        object_type="" if subject is None else f"{type(subject).__module__}.{type(subject).__qualname__}",
        modules=clues.modules_near(error),
        errno=error.errno if isinstance(error, OSError) and isinstance(error.errno, int) else None,
        ends=ends,
    )


def _stack_to_the_cause(error: BaseException) -> List[Tuple[FrameType, int]]:
    """Hydra and lazy importers wrap every failure in the same words, at the same line of their own."""
    stack = list(traceback.walk_tb(error.__traceback__))
    for cause in _causes(error):
        deeper = list(traceback.walk_tb(cause.__traceback__))
        if cause is not error.__cause__ or not deeper:
            break
        frames = [frame for frame, _ in stack]
        catcher = frames.index(deeper[0][0]) if deeper[0][0] in frames else len(frames)
        stack, error = stack[:catcher] + deeper, cause
    return stack


def _causes(error: BaseException) -> List[BaseException]:
    chain = [error]
    while True:
        cause = chain[-1].__cause__ or chain[-1].__context__
        if cause is None or any(cause is earlier for earlier in chain):
            return chain[1:]
        chain.append(cause)


def _message(error: BaseException) -> str:
    try:
        return str(error)[:_LONGEST_MESSAGE]
    except Exception:
        return ""


def _ends() -> Optional[str]:
    """`python -c` is how programs probe for a package, and its failure is their answer."""
    return None if sys.argv[:1] == ["-c"] else "process"


def _without_our_frames(link: Optional[TracebackType]) -> Optional[TracebackType]:
    if sys.version_info < (3, 7):
        return link
    kept = []
    while link:
        if not link.tb_frame.f_code.co_filename.startswith(events.OWN_FOLDER):
            kept.append(link)
        link = link.tb_next
    for earlier in reversed(kept):
        earlier.tb_next, link = link, earlier
    return link


def _on_uncaught(original: Function, kind: type, error: BaseException, link: TracebackType) -> None:
    if not isinstance(error, KeyboardInterrupt):
        report(error, _ends())
    atexit.unregister(_on_end)
    error.__traceback__ = _without_our_frames(link)
    original(kind, error, error.__traceback__)


def _on_end() -> None:
    """For a job that has set an excepthook of its own. pytest leaves handled errors here too."""
    error = getattr(sys, "last_value", None)
    if isinstance(error, Exception):
        report(error, None if "pytest" in sys.modules else _ends())


def _on_exit(original: Function, status: Any = None) -> None:
    """Hydra and torch's spawn catch the exception, and exit."""
    error = sys.exc_info()[1]
    if status and isinstance(error, Exception):
        report(error, _ends())
    original(status)


def _watch_thread(start: Function, thread: Any) -> None:
    def run(original: Function) -> None:
        try:
            original()
        except Exception as error:
            # Libraries leave daemons to fail as the job shuts down.
            report(error, None if thread.daemon else "thread")
            raise

    wrap(thread, "run", run)
    start(thread)


def _watch_processes(module: Any) -> None:
    def run(original: Function) -> None:
        try:
            original()
        except Exception as error:
            report(error, "process")
            raise

    def bootstrap(original: Function, process: Any, *args: Any, **kwargs: Any) -> Any:
        wrap(process, "run", run)
        return original(process, *args, **kwargs)

    wrap(module.BaseProcess, "_bootstrap", bootstrap)


def _watch_exits(module: Any) -> None:
    def kill(original: Function, child: Any) -> None:
        child.is_accounted_for = True
        original(child)

    def poll(original: Function, child: Any, *args: Any) -> Optional[int]:
        status: Optional[int] = original(child, *args)
        if status and status != -signal.SIGTERM and not hasattr(child, "is_accounted_for"):
            child.is_accounted_for = True
            events.send("worker_died", worker=child.pid, status=status)
        return status

    wrap(module.Popen, "poll", poll)
    wrap(module.Popen, "kill", kill)
    wrap(module.Popen, "terminate", kill)


def _watch_forwarded(module: Any) -> None:
    """A loader's worker and a DataParallel replica pass an exception on as text, without its frames."""

    def create(original: Function, *args: Any, **kwargs: Any) -> None:
        error = sys.exc_info()[1]
        if error:
            report(error, None)
        original(*args, **kwargs)

    if hasattr(module, "ExceptionWrapper"):
        wrap(module.ExceptionWrapper, "__init__", create)


def trace_backward(torch: Any) -> None:
    """An error in backward has no frame of its cause. Anomaly detection names the forward operation."""

    def show(original: Function, message: Any, *args: Any, **kwargs: Any) -> None:
        if "Traceback of forward call" not in str(message):
            original(message, *args, **kwargs)
            return
        places = _PRINTED_FRAME.findall(str(message))
        frames = [(os.path.abspath(file), int(line), function) for file, line, function in places]
        events.send("forward_call", frames=[f for f in frames if not f[0].startswith(events.OWN_FOLDER)])

    wrap(warnings, "showwarning", show)
    torch.set_anomaly_enabled(True)
    with contextlib.suppress(TypeError):  # before torch 1.13 it always refuses NaN too
        torch.set_anomaly_enabled(True, False)
