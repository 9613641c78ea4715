"""`add`, `remove` and `upgrade`, and what a relock remembers."""

import json
import subprocess

import pytest

from envsolve.lock.file import read_lock
from envsolve.preferences import Preferences, read_preferences
from envsolve.workspace.settings_file import write_settings


@pytest.fixture
def repo(clone, cli, first_flags):
    made = clone({"train.py": "import tqdm\n", "requirements.txt": "tqdm\ntimm\n"})
    assert cli("for", ".", *first_flags).status == 0
    return made


def imports(repo, module):
    python = repo.root / "envsolve-out/env/bin/python"
    return subprocess.run([python, "-c", f"import {module}"], capture_output=True).returncode == 0


def test_add_and_remove_change_the_environment_and_undo_each_other(repo, cli):
    before = repo.pins
    assert "+ six 1.15" in cli("add", "six<1.16").err
    assert imports(repo, "six")
    assert cli("add", "six>=1.16", "--no-install").status == 0
    assert (repo.pins["six"], read_preferences(repo.root).extra) == ("1.16", ("six>=1.16",))
    assert "you asked for six>=1.16" in (why := cli("why", "six").out) and "--with" not in why
    removed = cli("remove", "six")
    assert (removed.status, removed.err.count("Solving for")) == (0, 1)
    assert (repo.pins, read_preferences(repo.root), imports(repo, "six")) == (before, Preferences(), False)
    assert "with" not in (repo.root / "envsolve.toml").read_text()


def test_remove_overrules_the_authors_and_add_overrules_that(repo, cli):
    assert cli("remove", "timm", "--no-install").status == 0
    assert read_preferences(repo.root).without == ("timm",)
    assert "timm" not in cli("for", ".", "--json").json["packages"]
    assert cli("check").status == 0
    removed = cli("remove", "tqdm", "--no-install")
    assert "gap" in removed.out
    assert "tqdm is left out at your request" in removed.out + removed.err
    assert "--without" not in removed.out + removed.err + cli("why", "timm").out
    cli("add", "timm", "tqdm", "--no-install")
    assert {"timm", "tqdm"} <= repo.pins.keys()
    assert read_preferences(repo.root).without == ()


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["add", "six>9"], 1, "six"),
        (["add", "a b"], 2, "not a requirement"),
        (["add", "python<3"], 2, "3.6"),
        (["remove", "absent"], 2, "has no absent"),
        (["remove", "colorama"], 1, "needed by tqdm"),
        (["remove", "pip"], 2, "every environment"),
        (["upgrade", "absent"], 2, "has no absent"),
    ],
)
def test_a_change_that_fails_changes_nothing(repo, cli, arguments, status, words):
    before = repo.lock_file.read_bytes()
    outcome = cli(*arguments)
    assert (outcome.status, words in outcome.err) == (status, True)
    assert (repo.lock_file.read_bytes(), repo.settings.exists()) == (before, False)


def test_an_install_that_fails_changes_nothing(repo, cli):
    cli("install")
    cli("add", "six", "--no-install"), cli("remove", "six", "--no-install")
    before = repo.lock_file.read_bytes(), repo.settings.read_bytes()
    repo.index.fault = lambda path, nth: 404 if "six" in path else None
    assert cli("add", "six").status == 1
    assert (repo.lock_file.read_bytes(), repo.settings.read_bytes()) == before
    assert imports(repo, "tqdm")


def test_upgrade_goes_past_the_codes_day_and_stays_there(repo, cli):
    assert "tqdm 4.0 -> 5.0" in cli("upgrade", "tqdm", "--no-install").err
    assert repo.pins["timm"] == "0.2"
    assert "stays at 5.0" in cli("upgrade", "tqdm", "--no-install").err
    cli("upgrade", "--no-install")
    cli("add", "six", "--no-install")
    assert (repo.pins["tqdm"], repo.pins["timm"]) == ("5.0", "0.3")


def test_a_relock_remembers_the_target_and_the_lists(repo, cli):
    python = ("--python", read_lock(repo.lock_file).options.python)
    flags = (
        "--gpu",
        "h100@535",
        "--gpu",
        "5090@570",
        "--glibc",
        "2.17",
        "--with",
        "six==1.15",
        "--without",
        "timm",
    )
    cli("for", ".", *python, *flags)
    first = read_lock(repo.lock_file)
    assert "--with six==1.15" in cli("for", ".", *python).err
    assert read_lock(repo.lock_file) == first
    cli("for", ".", "--with", "six==1.16", "--with", "timm", "--glibc", "2.31")
    lock = read_lock(repo.lock_file)
    assert (lock.options.extra, lock.options.without) == (("six==1.16", "timm"), ())
    assert (lock.target.gpus, lock.target.driver, lock.target.glibc) == (first.target.gpus, "535", "2.31")
    cli("for", ".", "--gpu", "cpu", "--no-settings")
    assert read_lock(repo.lock_file).options.extra == ()


def test_a_setting_that_changes_wins_over_a_remembered_flag(repo, cli):
    def locked(*flags):
        assert cli("for", ".", *flags).status == 0
        lock = read_lock(repo.lock_file)
        return [gpu.cc for gpu in lock.target.gpus], lock.options.extra

    repo.settings.write_text('gpu = "t4"\nwith = ["pyyaml"]\n')
    assert locked("--gpu", "h100", "--with", "six==1.15") == (["9.0"], ("pyyaml", "six==1.15"))
    assert locked() == (["9.0"], ("pyyaml", "six==1.15"))
    repo.settings.write_text('gpu = "3090"\nwith = ["six==1.16"]\n')
    assert locked() == (["8.6"], ("six==1.16",))


def test_an_entry_makes_a_demo_main_code(clone, cli, first_flags):
    repo = clone({"train.py": "import tqdm\n", "demo/show.py": "import six\n"})
    assert "six" not in cli("for", ".", *first_flags, "--json").json["packages"]
    assert "six" in cli("for", ".", "--entry", "demo/show.py", "--json").json["packages"]
    assert "six" in cli("for", ".", "--json").json["packages"]
    (repo.root / "demo/show.py").unlink()
    assert cli("for", ".").status == 0
    assert cli("for", ".", "--entry", "demo/show.py").status == 2


def test_each_retry_gives_a_lock_whatever_the_settings_say(repo, cli):
    repo.settings.write_text('with = ["six>9"]\n')
    refusal = cli("for", ".", "--with", "pyyaml", "--json")
    assert (refusal.status, "  envsolve for . " in refusal.err) == (1, True)
    assert refusal.json["retries"]
    for arguments in refusal.json["retries"]:
        assert "pyyaml" in cli("for", *arguments, "--json").json["packages"]


def test_two_repos_stay_together_in_later_changes(repo, cli, make_repo):
    make_repo({"track.py": "import six\n"}, name="tracker")
    assert {"tqdm", "six"} <= cli("for", ".", "../tracker", "--json").json["packages"].keys()
    assert cli("add", "pyyaml", "--no-install").status == 0
    assert {"tqdm", "six", "pyyaml"} <= repo.pins.keys()
    assert len(json.loads(repo.lock_file.read_text())["other_projects"]) == 1


OURS = """# For the cluster.
gpu = "t4"  # the old one
with = [
    "six",  # for utils.py
    "tqdm<5",  # bars
]
"""
PYPROJECT = "[project]\nname = 'x'  # as on the index\n\n[tool.envsolve]\n{}\n[tool.ruff]\nline-length = 99\n"


@pytest.mark.parametrize(("name", "frame"), [("envsolve.toml", "{}"), ("pyproject.toml", PYPROJECT)])
@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_settings_keep_all_else_in_the_file(tmp_path, name, frame, ending, encoding):
    def saved(text):
        return frame.format(text).replace("\n", ending).encode(encoding)

    file = tmp_path / name
    file.write_bytes(saved(OURS))
    file.chmod(0o640)
    write_settings(
        tmp_path, read_preferences(tmp_path), Preferences(gpu="t4", extra=("six", "tqdm<6", "timm")), {}
    )
    assert file.read_bytes() == saved(OURS.replace("<5", "<6").replace("\n]", '\n    "timm",\n]'))
    assert (file.stat().st_mode & 0o777, len(list(tmp_path.iterdir()))) == (0o640, 1)


def test_settings_behind_a_link_out_of_the_repo_are_not_written(repo, cli, tmp_path):
    (tmp_path / "notes").write_text("mine")
    repo.settings.symlink_to(tmp_path / "notes")
    before = repo.lock_file.read_bytes()
    assert cli("add", "six", "--no-install").status == 2
    assert ((tmp_path / "notes").read_text(), repo.lock_file.read_bytes()) == ("mine", before)


def test_the_cache_is_shown_and_cleared_and_other_files_stay(repo, cli):
    root = repo.root / cli("cache", "dir").out.strip()
    theirs = [root / "git/thesis/main.tex", root / "v2/notes/todo.txt", root / "downloads/paper.pdf"]
    for file in theirs:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    sizes = cli("cache", "--json").json["bytes"]
    assert sizes["index"] > 0 and sizes["git"] == 0
    assert cli("cache", "clear", "wheels").status == 2
    cli("cache", "clear")
    assert sorted(path for path in root.rglob("*") if path.is_file()) == sorted(theirs)


def test_an_emptied_list_stays_only_for_its_comment(tmp_path):
    file = tmp_path / "envsolve.toml"
    file.write_text('with = ["six"]  # ours\nwithout = ["timm"]\n')
    write_settings(tmp_path, read_preferences(tmp_path), Preferences(), {})
    assert file.read_text() == "with = []  # ours\n"
