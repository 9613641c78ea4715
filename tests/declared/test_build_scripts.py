import pytest
from declared_helpers import asked, read, reasons, roles

from envsolve.scan.declared import read_build_files

SCRIPTS = {
    "literal": "setup(install_requires=['numpy>=1.17', 'yacs'])",
    "variables": "A = ['numpy>=' + '1.17']\nA += ['yacs']\nsetuptools.setup(install_requires=A)",
    "formatted": "v = '1.17'\nsetup(install_requires=[f'numpy>={v}', '%s' % 'yacs'])",
    "one string": "setup(install_requires='''\nnumpy>=1.17\n# note\nyacs\n''')",
    "keywords": "meta = dict(name='x')\nmeta['install_requires'] = ['numpy>=1.17', 'yacs']\nsetup(**meta)",
    "in main": "def f():\n setup(install_requires=('numpy>=1.17', 'yacs'))\nif __name__ == '__main__': f()",
    "read": "with open('deps/core.txt') as f:\n  r = f.read().splitlines()\nsetup(install_requires=r)",
    "pathlib": "setup(install_requires=(Path(__file__).parent / 'deps' / 'core.txt').read_text().split())",
    "comprehension": (
        "here = os.path.dirname(__file__)\n"
        "setup(install_requires=[l.strip() for l in open(os.path.join(here, 'deps', 'core.txt')) if l])"
    ),
    "loop": "r = []\nfor l in open('deps/core.txt'):\n  r.append(l.strip())\nsetup(install_requires=r)",
    "helper": (
        "def parse(name='core'):\n  def lines(path):\n    yield from magic(path)\n"
        "  return list(lines('deps/{}.txt'.format(name)))\nsetup(install_requires=parse())"
    ),
    "table": (
        "_all = ['numpy>=1.17', 'yacs', 'flake8']\nby = {split(x): x for x in _all}\n"
        "def pick(*names):\n  return [by[n] for n in names]\nsetup(install_requires=pick('numpy', 'yacs'))"
    ),
    "environment": "r = ['numpy>=1.17', 'yacs']\nif getenv('X'): r += ['no']\nsetup(install_requires=r)",
    "python 2": (
        "try:\n\timport x\nexcept ImportError, e:\n\tprint 'no %s' % (\n\t\te)\n"
        "setup(install_requires=[u'numpy>=1.17', 'yacs'])"
    ),
}


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_setup_py(make_repo, script):
    files = {"setup.py": script, "deps/core.txt": "numpy>=1.17  # why\nyacs\n"}
    assert read_build_files(files).requires == ["numpy>=1.17", "yacs"]
    if "core" not in script:
        del files["deps/core.txt"]
    assert asked(read(make_repo(files))) == ["numpy>=1.17", "yacs"]


def test_conditions_become_markers():
    script = (
        "if sys.version_info < (3, 8):\n  r = ['old']\nelse:\n  r = ['new']\n"
        "if sys.platform == 'win32':\n  r.append('win')\n"
        "setup(install_requires=r, extras_require={':os_name==\"nt\"': ['nt'], 'gpu': 'cupy'})"
    )
    built = read_build_files({"setup.py": script})
    assert built.requires == [
        'old; python_version < "3.8"',
        'new; python_version >= "3.8"',
        'win; sys_platform == "win32"',
        'nt; os_name == "nt"',
    ]
    assert built.extras == {"gpu": ["cupy"]}


def test_a_dependency_keeps_its_own_words():
    built = read_build_files(
        {
            "setup.py": (
                "import os, torch\nfrom Cython.Build import cythonize\n"
                "try:\n  import pypandoc\nexcept ImportError:\n  pass\n"
                "setup(name='Thing', version='1.2', setup_requires=['numpy'])"
            ),
            "setup.cfg": "[options]\npython_requires = >=3.6\ninstall_requires = file: r.txt\n",
            "r.txt": "sklearn\n-r sub/s.txt\n-e .\n",
            "sub/s.txt": "six>=1.*\n-r ../r.txt\n",
            "pyproject.toml": '[build-system]\nrequires = ["wheel"]\n',
        }
    )
    assert (built.name, built.version, built.python) == ("Thing", "1.2", ">=3.6")
    assert (built.requires, built.build_requires) == (["sklearn", "six>=1"], ["wheel", "numpy"])
    assert built.setup_imports == ["Cython", "torch"]


def test_the_script_is_never_run(make_repo, tmp_path):
    trace = tmp_path / "ran"
    found = read(make_repo({"setup.py": f"open({str(trace)!r}, 'w')\nsetup(install_requires=compute())"}))
    assert not trace.exists()
    assert "only running it" in reasons(found)["setup.py"]


@pytest.mark.parametrize("start", ["a = ['x']\n", "a = 'x'\n"])
def test_a_script_that_explodes_meets_a_limit(make_repo, start):
    found = read(make_repo({"setup.py": start + "a = a + a\n" * 80 + "setup(install_requires=a)"}))
    assert "too involved" in reasons(found)["setup.py"]


def test_roles_lines_and_roots(make_repo):
    script = (
        "setup(name='My_Net', python_requires='>=3.7', packages=['n'], package_dir={'': 'lib'},\n"
        "  install_requires=['tqdm'],\n"
        "  extras_require={'dev': ['black'], 'audio': ['librosa'], 'all': ['my-net[audio]']})"
    )
    found = read(make_repo({"setup.py": script, "lib/n/__init__.py": ""}))
    assert roles(found) == {"tqdm": "main", "black": "tool", "librosa": "optional"}
    assert (str(found.declared[0].origin), found.python, found.package_roots) == (
        "setup.py:2",
        ">=3.7",
        ("lib",),
    )


def test_setup_cfg(make_repo):
    text = "[options]\ninstall_requires =\n  numpy>=1.17\n  # note\n  yacs\n"
    text += "[options.extras_require]\ndocs = sphinx\n"
    found = read(make_repo({"setup.cfg": text}))
    assert (asked(found), roles(found)["sphinx"]) == (["numpy>=1.17", "yacs"], "docs")


def test_pep_621(make_repo):
    text = """
[project]
name = "net"
requires-python = ">=3.9"
dependencies = ["torch>=2", "thing", "ops"]
optional-dependencies = { demo = ["gradio"] }
[dependency-groups]
test = ["pytest", { include-group = "lint" }]
[tool.uv.sources]
thing = { git = "https://example.org/a/thing", tag = "v1" }
ops = { path = "ops" }
"""
    found = read(make_repo({"pyproject.toml": text, "src/net/__init__.py": ""}))
    assert (asked(found), found.python, found.package_roots) == (["torch>=2", "thing"], ">=3.9", ("src",))
    assert found.declared[1].git.ref == "v1"
    assert (roles(found)["gradio"], roles(found)["pytest"]) == ("demo", "test")


@pytest.mark.parametrize(
    ("constraint", "specifier"),
    [
        ('"^1.2.3"', ">=1.2.3,<2"),
        ('"^0.4.1"', ">=0.4.1,<0.5"),
        ('"^0.0.3"', ">=0.0.3,<0.0.4"),
        ('"~1.2.3"', ">=1.2.3,<1.3"),
        ('"~1"', ">=1,<2"),
        ('"~=1.2"', "~=1.2"),
        ('"1.2.*"', "==1.2.*"),
        ('"1.2.3+cu111"', "==1.2.3+cu111"),
        ('">= 1.2 < 2"', ">=1.2,<2"),
        ('"*"', ""),
        ('{ version = "^2.0", extras = ["x"] }', ">=2.0,<3"),
    ],
)
def test_poetry(make_repo, constraint, specifier):
    text = (
        f'[tool.poetry.dependencies]\npython = "^3.8"\nlib = {constraint}\n'
        'wandb = { version = "*", optional = true }\n[tool.poetry.group.dev.dependencies]\nruff = "*"\n'
    )
    found = read(make_repo({"pyproject.toml": text}))
    assert (asked(found), found.python) == ([f"lib{specifier}"], ">=3.8,<4")
    assert roles(found) == {"lib": "main", "wandb": "optional", "ruff": "tool"}
    assert str(found.declared[0].origin) == "pyproject.toml:3"


def test_pipfile(make_repo):
    text = '[packages]\ntorch = "==1.5.0"\nyacs = "*"\n[dev-packages]\nblack = "*"\n'
    text += '[requires]\npython_version = "3.7"\n'
    found = read(make_repo({"Pipfile": text}))
    assert (asked(found), found.python) == (["torch==1.5.0", "yacs"], "==3.7.*")
