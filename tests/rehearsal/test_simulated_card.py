"""The simulated card, under a real torch."""

import json
import os
import re
import runpy
from pathlib import Path

import pytest

from envsolve.facts.data import CONSTRAINTS
from envsolve.facts.rehearsal import card_rules
from envsolve.migrate import operators
from envsolve.records.target import Gpu
from envsolve.rehearsal import events
from envsolve.rehearsal.runner import Limits, Setup, watcher_variables

pytestmark = pytest.mark.network

PROGRAMS = Path(__file__).parent / "on_the_card"
TOOL = runpy.run_path(Path(__file__).parents[2] / "tools/measure_card_rules.py")
TWO_CARDS = Setup(Limits(), (Gpu("GeForce RTX 5090", "12.0"),) * 2)


@pytest.fixture(scope="module")
def failures(new_stack, rehearse):
    rehearsal, printed = rehearse([new_stack.python, "cuda_programs.py"], PROGRAMS, TWO_CARDS)
    assert rehearsal.ended.status == 0, rehearsal.log
    return dict(map(json.loads, printed.splitlines()))


@pytest.mark.parametrize("name", re.findall(r"def (check_\w+)", (PROGRAMS / "cuda_programs.py").read_text()))
def test_what_cuda_runs_runs(failures, name):
    assert not failures[name], failures[name]


def test_our_replacement_operators_mix_no_devices_and_take_autocast(new_stack, rehearse):
    command = [new_stack.python, "replacement_operators.py", Path(operators.__file__).parent]
    rehearsal, printed = rehearse(command, PROGRAMS, TWO_CARDS)
    assert rehearsal.ended.status == 0 and "xformers, in blocks: differs" in printed, rehearsal.log


def test_an_amd_card_is_shown_as_rocm_shows_it(new_stack, rehearse):
    program = "import torch; c = torch.cuda.get_device_properties(0); print(c.gcnArchName, c.warp_size)"
    setup = Setup(Limits(), (Gpu("Instinct MI300X", "gfx942", vendor="rocm"),))
    assert rehearse([new_stack.python, "-c", program], PROGRAMS, setup)[1] == "gfx942 64\n"


def test_what_cuda_refuses_is_refused(new_stack, hooked, tmp_path):
    environ = os.environ | hooked | watcher_variables(tmp_path, TWO_CARDS)
    place, results = TOOL["measure"](new_stack.python, environ)
    assert place.endswith("on GeForce RTX 5090")
    assert {rule: raised for rule, (raised, is_confirmed) in results.items() if not is_confirmed} == {}


def test_the_tool_marks_only_the_rule_that_a_card_confirms():
    rule = next(rule for rule in card_rules() if rule.id == "index-on-another-device")
    assert [TOOL["confirms"](rule, release, "") for release in ("1.12.1+cu116", "1.13.0")] == [None, False]
    text = (CONSTRAINTS / "rehearsal/card_rules.yaml").read_text()
    once = TOOL["marked"](text, rule.id, "torch 2.8.0 on H100")
    added = [line for line in once.splitlines() if line not in text.splitlines()]
    assert added[-1] == '  measured_on: "torch 2.8.0 on H100"'
    assert TOOL["marked"](once, rule.id, "torch 2.8.0 on H100") == once


def test_nccl_runs_over_gloo_in_torchrun_s_children(new_stack, rehearse):
    launcher = ["-m", "torch.distributed.run", "--nproc_per_node=gpu", "--master_addr=127.0.0.1"]
    rehearsal, printed = rehearse([new_stack.python, *launcher, "two_ranks.py"], PROGRAMS, TWO_CARDS)
    assert sorted(re.findall(r"rank \d agrees", printed)) == ["rank 0 agrees", "rank 1 agrees"], rehearsal.log
    assert any("NCCL" in event.what for event in rehearsal.sent(events.NotTried))
