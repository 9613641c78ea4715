"""The authors' lock file, in each format, is taken as it is; what has to move is listed."""

import json
import os
from datetime import UTC, date, datetime

import pytest
from frozen_index import TODAY, FrozenConda, FrozenIndex

from envsolve import api
from envsolve.solve.inputs.request import Request
from envsolve.solve.report.words import why_dropped
from envsolve.solve.solver import solve


def releases(days, *requires):
    return {version: {"date": date(*month, 1), "requires": list(requires)} for version, month in days.items()}


INDEX = {
    "alpha": releases({"1.0": (2021, 1), "1.1": (2021, 6), "2.0": (2023, 1)}, "beta"),
    "beta": releases({"1.0": (2020, 1), "1.1": (2020, 6), "1.2": (2021, 6), "3.0": (2023, 1)}),
    "capped": releases({"1.0": (2021, 1)}, "beta<1.1"),
    "plots": releases({"1.0": (2021, 1), "2.0": (2023, 1)}),
}
MANIFEST = '[project]\nname = "study"\nrequires-python = ">=3.9"\ndependencies = ["alpha>=1"]\n'
REGISTRY = 'source = { registry = "https://index.example.org/simple" }'
CHANNEL = "https://channel.example.org"


def uv_lock(*packages, root='dependencies = [{ name = "alpha" }]'):
    entries = [f'name = "study"\nversion = "0"\nsource = {{ virtual = "." }}\n{root}']
    for package in packages:
        name, version, *rest = package.split(" ", 2)
        entries.append("\n".join([f'name = "{name}"', f'version = "{version}"', REGISTRY, *rest]))
    return "version = 1\n" + "".join(f"\n[[package]]\n{entry}\n" for entry in entries)


def flat(table, *more):
    entries = [*more, 'name = "alpha"\nversion = "1.0"', 'name = "beta"\nversion = "1.1"']
    return "".join(f"[[{table}]]\n{entry}\n" for entry in entries)


@pytest.fixture
def lock_of(make_repo):
    def lock_of(files, gpu="cpu", options=None, upgrade=(), **scanning):
        profile = api.scan(
            make_repo({"train.py": "print()\n", "README.md": "2024-03-01\n"} | files), **scanning
        )
        options = api.Options(torch_from="pypi", **(options or {}))
        request = Request(profile, api.target([gpu]), options, TODAY, upgrade=frozenset(upgrade))
        return solve(request, FrozenIndex(INDEX, "linux-64"), FrozenConda())

    return lock_of


def versions(lock):
    return {each.name: each.version for each in lock.packages if each.name in INDEX}


def moves(lock):
    return {each.subject: why_dropped(each) for each in lock.decisions if each.is_move}


OTHER_MACHINE = 'name = "beta"\nversion = "3.0"\n{} = "sys_platform == \'darwin\'"'
FORMATS = {
    "uv.lock": uv_lock(
        "alpha 1.0", "beta 3.0 resolution-markers = [\"sys_platform == 'darwin'\"]", "beta 1.1", "plots 1.0"
    ),
    "poetry.lock": flat(
        "package", OTHER_MACHINE.format("markers"), 'name = "beta"\nversion = "1.2"\npython-versions = "<3.7"'
    ),
    "pdm.lock": flat("package", OTHER_MACHINE.format("marker")),
    "pylock.toml": 'lock-version = "1.0"\n'
    + flat(
        "packages",
        OTHER_MACHINE.format("marker"),
        'name = "plots"\nversion = "1.0"\nmarker = "\'viz\' in extras"',
    ),
    "Pipfile.lock": json.dumps(
        {
            "_meta": {"pipfile-spec": 6},
            "default": {"alpha": {"version": "==1.0"}, "beta": {"version": "==1.1"}},
            "develop": {"beta": {"version": "==3.0"}, "plots": {"version": "==1.0"}},
        }
    ),
    "pixi.lock": f"""version: 6
environments:
  cuda:
    packages:
      linux-64:
      - conda: {CHANNEL}/noarch/alpha-2.0-pyhd8ed1ab_0.conda
  default:
    channels:
    - url: {CHANNEL}/
    packages:
      osx-arm64:
      - pypi: {CHANNEL}/beta-3.0-py3-none-any.whl
      linux-64:
      - conda: {CHANNEL}/noarch/alpha-1.0-pyhd8ed1ab_0.conda
      - conda: {CHANNEL}/linux-64/zlib-1.3.1-hb9d3cd8_2.conda
      - pypi: {CHANNEL}/beta-1.1-py3-none-any.whl
packages:
- conda: {CHANNEL}/noarch/alpha-2.0-pyhd8ed1ab_0.conda
""",
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_taken_exactly(lock_of, name):
    lock = lock_of({"pyproject.toml": MANIFEST, name: FORMATS[name].replace("\n", "\r\n")})
    assert versions(lock) == {"alpha": "1.0", "beta": "1.1"} and not moves(lock)


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_lock_is_reported(make_repo, name):
    profile = api.scan(make_repo({"pyproject.toml": MANIFEST, name: "package = [[1"}))
    assert (name, "is not a lock that can be read") in [
        (each.origin.file, each.reason) for each in profile.set_aside
    ]


PROJECT = {"pyproject.toml": MANIFEST, "uv.lock": uv_lock("alpha 1.0", "beta 1.1", "plots 1.0")}


def test_a_move_is_the_smallest_and_is_listed(lock_of):
    lock = lock_of(PROJECT, options={"extra": ("beta>1.1",)})
    assert versions(lock) == {"alpha": "1.0", "beta": "1.2"}
    assert moves(lock) == {"beta": "you asked for beta>1.1"}


def test_an_upgrade_leaves_the_authors_version(lock_of):
    lock = lock_of(PROJECT, upgrade=["beta"])
    assert versions(lock) == {"alpha": "1.0", "beta": "3.0"} and moves(lock) == {"beta": "you upgraded it"}


def test_the_lock_outranks_a_list_but_not_its_own_manifest(lock_of):
    lock = lock_of(
        PROJECT
        | {"pyproject.toml": MANIFEST.replace("alpha>=1", "alpha>1.0"), "requirements.txt": "beta==3.0\n"}
    )
    assert versions(lock) == {"alpha": "1.1", "beta": "1.1"} and list(moves(lock)) == ["alpha"]


@pytest.mark.parametrize(("gpu", "kept"), [("3090", True), ("h100", False)])
def test_torch_moves_only_for_the_card(lock_of, gpu, kept):
    files = {"train.py": "import torch\n", "uv.lock": uv_lock("alpha 1.0", "beta 1.1", "torch 1.13.1")}
    lock = lock_of(PROJECT | files, gpu)
    assert (lock.torch.version == "1.13.1") == kept and versions(lock) == {"alpha": "1.0", "beta": "1.1"}
    assert list(moves(lock)) == ([] if kept else ["torch"])


@pytest.mark.parametrize(
    ("setting", "beta"),
    [
        ('override-dependencies = ["beta==1.2"]', "1.2"),
        ("override-dependencies = [\"beta; sys_platform == 'never'\"]", None),
        ('exclude-dependencies = ["beta"]', None),
    ],
)
def test_an_override_replaces_what_packages_require(lock_of, setting, beta):
    lock = lock_of({"pyproject.toml": MANIFEST.replace("alpha>=1", "capped") + f"[tool.uv]\n{setting}\n"})
    assert (versions(lock).get("capped"), versions(lock).get("beta")) == ("1.0", beta)


EXTRAS = """
[project.optional-dependencies]
old = ["beta<1.1"]
new = ["beta>2"]
viz = ["plots"]
all = ["study[viz]"]
[dependency-groups]
charts = ["plots"]
dev = [{ include-group = "charts" }]
"""
SIDES = f"""dependencies = [{{ name = "alpha" }}]
[package.optional-dependencies]
old = [{{ name = "beta", version = "1.0", {REGISTRY} }}]
new = [{{ name = "beta", version = "3.0", {REGISTRY} }}]"""
FORKED = uv_lock(
    "alpha 1.0",
    "beta 1.0 resolution-markers = [\"extra == 'extra-5-study-old'\"]",
    "beta 1.1 resolution-markers = [\"extra != 'extra-5-study-old' and extra != 'extra-5-study-new'\"]",
    "beta 3.0 resolution-markers = [\"extra == 'extra-5-study-new'\"]",
    "plots 1.0",
    root=SIDES,
)


@pytest.mark.parametrize(
    ("readme", "asked", "expected"),
    [
        ("", {}, {"beta": "1.1"}),
        ("", {"extras": ["old"]}, {"beta": "1.0"}),
        ("", {"extras": ["all"]}, {"beta": "1.1", "plots": "1.0"}),
        ("", {"groups": ["dev"]}, {"beta": "1.1", "plots": "1.0"}),
        ("uv sync --extra cpu\nuv sync --extra new --group dev\nuv sync --extra old", {}, {"beta": "3.0"}),
        ('pip install -e ".[new]"', {"extras": ["old"]}, {"beta": "1.0"}),
    ],
)
def test_extras_and_groups(lock_of, readme, asked, expected):
    files = {"pyproject.toml": MANIFEST + EXTRAS, "uv.lock": FORKED, "README.md": f"```\n{readme}\n```\n"}
    lock = lock_of(files, **asked)
    assert versions(lock) == {"alpha": "1.0"} | expected and not moves(lock)


def test_an_unknown_extra_is_refused_with_the_known_ones(make_repo, cli, tmp_path):
    repo = make_repo({"pyproject.toml": MANIFEST + EXTRAS})
    outcome = cli("for", repo, "--gpu", "cpu", "--extra", "nwe", "--offline", "--out", tmp_path / "out")
    assert outcome.status == 2 and "no extra named nwe. Its extras: all, new, old, viz." in outcome.err


def test_a_workspace_members_needs_are_installed(lock_of):
    member = '\n[[package]]\nname = "part"\nsource = { editable = "libs/part" }\n'
    member += 'dependencies = [{ name = "plots" }]\n'
    root = 'dependencies = [{ name = "alpha" }, { name = "part" }]'
    lock = lock_of(PROJECT | {"uv.lock": uv_lock("alpha 1.0", "beta 1.1", "plots 1.0", root=root) + member})
    assert versions(lock) == {"alpha": "1.0", "beta": "1.1", "plots": "1.0"}


def test_the_locks_commit_outranks_the_manifests_branch(make_repo):
    url, commit = "https://git.example.org/lab/tool", "a" * 40
    files = {
        "pyproject.toml": MANIFEST.replace("alpha>=1", "Tool")
        + f'[tool.uv.sources]\ntool = {{ git = "{url}", branch = "main" }}\n',
        "uv.lock": f'[[package]]\nname = "tool"\n'
        f'source = {{ git = "{url}?subdirectory=py&branch=main#{commit}" }}\n',
    }
    sources = {each.locked: each.git for each in api.scan(make_repo(files)).declared}
    assert (sources[False].ref, sources[True].ref, sources[True].subdirectory) == ("main", commit, "py")


HEADER = '# /// script\n# requires-python = "==3.10.*"\n# dependencies = [\n#   "alpha==1.1",\n# ]\n# ///\n'


@pytest.mark.parametrize(
    ("files", "command", "alpha"),
    [({}, [], "1.1"), (PROJECT, [], "1.0"), (PROJECT, ["python", "./plot.py"], "1.1")],
)
def test_a_scripts_header(lock_of, files, command, alpha):
    lock = lock_of(files | {"plot.py": HEADER}, command=command)
    assert versions(lock)["alpha"] == alpha and lock.python.startswith("3.10") == (alpha == "1.1")


def test_a_page_under_docs_does_not_outrank_the_list(lock_of):
    guide = "# Install\n```\npip install -r requirements.txt\npip install alpha==2.0 plots\n"
    guide += "git clone https://git.example.org/lab/beta.git\ncd beta\npip install .\n```\n"
    lock = lock_of({"requirements.txt": "alpha==1.0\nbeta\n", "docs/install.md": guide})
    assert (
        versions(lock)["alpha"] == "1.0"
        and "plots" in versions(lock)
        and not any(p.git for p in lock.packages)
    )


@pytest.mark.parametrize(
    ("sentence", "specifier"),
    [
        ("Note that by default this repo uses PyTorch 2.0 for its compiler.", ">=2.0"),
        ("The code was tested on one machine with PyTorch 2.0.", "==2.0.*"),
        ("- PyTorch 2.0", "==2.0.*"),
    ],
)
def test_a_version_in_passing_is_no_pin(make_repo, sentence, specifier):
    assert [each.specifier for each in api.scan(make_repo({"README.md": sentence})).declared] == [specifier]


UNDATED = {"LICENSE": "Copyright (c) 2021 Someone\n", "README.md": "", "requirements.txt": "alpha\n"}


def test_an_archives_stamp_is_the_date(make_repo):
    repo, stamp = make_repo(UNDATED), datetime(2023, 5, 4, 12, tzinfo=UTC).timestamp()
    assert api.scan(repo).code_date.year == 2021
    for file in repo.iterdir():
        os.utime(file, (stamp, stamp))
    assert api.scan(repo).code_date == date(2023, 5, 4)


def test_a_guessed_date_is_no_older_than_a_requirement(lock_of):
    assert versions(lock_of(UNDATED | {"requirements.txt": "alpha\nplots>=2\n"}))["alpha"] == "2.0"


def test_what_the_authors_ran_without_is_not_added(lock_of):
    files = {
        "README.md": "Run `python train.py`.\n",
        "docs/install.md": "# Install\n## Intel Arc XPU\n```\npip install plots\n```\n",
        "pyproject.toml": MANIFEST,
        "uv.lock": uv_lock("alpha 1.0", "beta 1.1"),
        "train.py": "import model\nmodel.Net()\n",
        "model.py": "def from_tf():\n    import tensorflow\n\nclass Net:\n    load = from_tf\n",
    }
    lock = lock_of(files)
    assert versions(lock) == {"alpha": "1.0", "beta": "1.1"} and not (lock.gaps or lock.unresolved)


def test_a_python_that_the_authors_do_not_name_takes_its_own_fork(lock_of):
    forks = (
        f"beta {version} resolution-markers = [\"python_full_version {side} '3.11'\"]"
        for version, side in (("1.1", "<"), ("1.2", ">="))
    )
    files = {"pyproject.toml": MANIFEST, ".python-version": "3.11\n", "uv.lock": uv_lock("alpha 1.0", *forks)}
    assert versions(lock_of(files, options={"python": "3.10"}))["beta"] == "1.1"
