"""Install commands, wherever they stand: a script, a Dockerfile, a README, a notebook."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator

from envsolve.facts import packages
from envsolve.profile import GitSource
from envsolve.scan.declared.conda_specs import add_conda_spec
from envsolve.scan.declared.pip_specs import add_pip_spec, git_source, is_local
from envsolve.scan.declared.reading import MAX_LINE_LENGTH, Include, Place, Reading

INSTALL = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|mim|pipenv|uv|poetry)(\.exe)?\s+(\S+\s+){0,4}?(install|create|add|venv)\b"
)
_PIP = re.compile(r"pip[\d.]*|mim|pipenv|poetry|uv")
_CONDA = re.compile(r"conda|mamba|micromamba")
_INDEX_OPTIONS = {"-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--index"}
_PIP_VALUE_OPTIONS = _INDEX_OPTIONS | {
    *("-r", "--requirement", "-c", "--constraint", "-e", "--editable", "-t", "--target", "-p", "--python"),
    *("-C", "--config-settings", "--global-option", "--install-option", "--no-binary", "--only-binary"),
    *("--prefix", "--root", "--src", "--cache-dir", "--log", "--proxy", "--trusted-host", "--cert", "--hash"),
    *("--timeout", "--default-timeout", "--retries", "--progress-bar", "--root-user-action", "--platform"),
    *("--upgrade-strategy", "--index-strategy", "--use-feature", "--use-deprecated", "--exists-action"),
    *("--python-version", "--torch-backend", "--group", "--extra", "--optional", "--source"),
}
_CONDA_VALUE_OPTIONS = {
    "-c",
    "--channel",
    "-n",
    "--name",
    "-p",
    "--prefix",
    "--clone",
    "--solver",
    "--file",
    "-f",
}
# Where a command inside a sentence ends.
_ENGLISH = re.compile(r"and|or|to|for|if|in|then|with|from|the|before|first|etc\.?|\.{3,}|…|[^\x00-\x7f].*")
_TYPOGRAPHY = str.maketrans(
    {
        "\u201c": '"',
        "\u201d": '"',
        "\u2018": "'",
        "\u2019": "'",
        "\u2265": ">=",
        "\u2264": "<=",
        "\u2013": "-",
    }
    | {"\u2014": "--", "\u2011": "-", "\u2212": "-", "\xa0": " ", "\u202f": " ", "\u3000": " ", "\u200b": ""}
    | {"\ufeff": "", "\x1a": ""}
    | {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
)


def plain(text: str) -> str:
    """Undo what terminals, word processors and input methods do to text."""
    return re.sub(r"\x1b\[[\d;]*m", "", text).translate(_TYPOGRAPHY)


def logical_lines(text: str, first: int = 1) -> Iterator[tuple[int, str]]:
    """Lines with their numbers, continuations joined."""
    pending: list[str] = []
    start = first
    for number, line in enumerate([*plain(text).split("\n"), ""], first):
        line = line.rstrip()
        if not pending:
            start = number
        elif line.lstrip().startswith("#"):
            continue
        if line.endswith("\\") and not line.lstrip().startswith("#"):
            pending.append(line[:-1])
        else:
            yield start, " ".join([*pending, line])[:MAX_LINE_LENGTH]
            pending = []


def without_comment(line: str) -> str:
    return re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip()


def split_words(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:
        return re.sub("['\"]", "", line).split()


def add_pip_arguments(reading: Reading, words: Iterable[str], place: Place, folder: str = "") -> None:
    for option, value in _options(words, _PIP_VALUE_OPTIONS):
        if option in ("-r", "--requirement", "-c", "--constraint"):
            steers = place.preference or option in ("-c", "--constraint")
            path = value if "://" in value else posixpath.join(folder, value.replace("\\", "/"))
            reading.includes.append(Include(path, place._replace(preference=steers)))
        elif option in _INDEX_OPTIONS:
            reading.skip(place, f"{option} {value}", "names an index: it is reported, not obeyed")
        elif option in ("-e", "--editable") and not re.search(r"://|git@", value):
            reading.skip(place, value, "is a local path, not a package to fetch")
        elif option in ("", "-e", "--editable"):
            add_pip_spec(reading, value, place)


def _options(words: Iterable[str], with_value: set[str]) -> Iterator[tuple[str, str]]:
    """Pairs of option and value; the option is empty for a positional argument."""
    rest = iter(words)
    for word in rest:
        if word in with_value:
            yield word, next(rest, "")
        elif word.startswith("--"):
            option, _, value = word.partition("=")
            yield option, value
        elif word.startswith("-"):
            if word in ("-qr", "-Ur", "-ve", "-qe"):
                yield f"-{word[-1]}", next(rest, "")
            else:
                yield word[:2], word[2:]
        elif _ENGLISH.fullmatch(word):
            return
        elif word.strip(","):
            yield "", word.rstrip(",")


class Shell:
    """Follows a run of commands far enough to know its variables, its folder and what it has cloned."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.variables: dict[str, str] = {}
        self._folder = ""
        self._clones: dict[str, GitSource] = {}

    def expand(self, line: str) -> str:
        def value(use: re.Match[str]) -> str:
            return self.variables.get(use[1] or use[3]) or use[2] or use[0]

        return re.sub(r"\$\{(\w+)(?::?[-=]([^{}]*))?\}|\$(\w+)", value, line)[:MAX_LINE_LENGTH]

    def assign(self, words: Iterable[str]) -> None:
        for word in words:
            if assignment := re.fullmatch(r"(\w+)=(.{0,2000})", word):
                self.variables[assignment[1]] = assignment[2]

    def run(self, line: str, place: Place) -> None:
        line = self.expand(without_comment(line))
        if not re.search(r"install|create|add|venv|clone|checkout|develop|cd |=", line):
            return
        line = re.sub(r"\s[12&]?>>?\s*(&\d|/\S+|\S+\.(log|txt|out))", " ", line)
        line = re.sub(r"(?<=[\w\]]) ?([=<>~!]=|[<>]) ?(?=\d)", r"\1", line)
        line = re.sub(r"(?<=\w) @ (?=git\+|http)", "@", line)
        line = re.sub(r"&(?=(egg|subdirectory)=)", r"\\&", line).replace("\\\\&", "\\&")
        command: list[str] = []
        for word in [*split_words(line), ";"]:
            if word.strip(";&|()"):
                command.append(word.replace("\\&", "&"))
            elif command:
                self._run_one(command, place)
                command = []

    def _run_one(self, words: list[str], place: Place) -> None:
        if words[0] in ("$", ">", "%", "RUN"):
            words = words[1:] or [""]
        program = words[0].lstrip("!%$")
        if program in ("echo", "printf", "alias", "apt", "apt-get", "yum", "brew"):
            return
        if program == "export" or (len(words) == 1 and "=" in program):
            self.assign(words)
        elif program == "cd" and words[1:]:
            self._folder = posixpath.normpath(posixpath.join(self._folder, words[1]))[-500:]
        elif program == "git":
            self._git(words[1:])
        elif "setup.py" in words and {"install", "develop"} & set(words):
            self._install_clone(".", place)
        elif "-c" in words[:3] and program.endswith("sh") and INSTALL.search(words[-1]):
            self.run(words[-1], place)
        else:
            self._installer(words, place)

    def _installer(self, words: list[str], place: Place) -> None:
        verb = next((i for i, word in enumerate(words) if word in ("install", "create", "add", "venv")), 0)
        programs = [posixpath.basename(word).lstrip("!%$").removesuffix(".exe") for word in words[:verb]]
        arguments = words[verb + 1 :]
        if "uv" in programs and words[verb] == "venv":
            for option, value in _options(arguments, {"-p", "--python"}):
                if option in ("-p", "--python"):
                    self.reading.state_python(f"=={value.removeprefix('python')}", place)
        elif (
            any(map(_PIP.fullmatch, programs))
            and words[verb] in ("install", "add")
            and "python" not in programs[1:2]
        ):
            cloned = [word for word in arguments if self._install_clone(word, place)]
            remaining = [word for word in arguments if word not in cloned]
            if cloned:
                remaining = [word for word in remaining if word not in ("-e", "--editable")]
            add_pip_arguments(self.reading, remaining, place, self._folder)
        elif any(map(_CONDA.fullmatch, programs)):
            for option, value in _options(arguments, _CONDA_VALUE_OPTIONS):
                if option in ("--file", "-f"):
                    self.reading.includes.append(Include(posixpath.join(self._folder, value), place))
                elif not option:
                    add_conda_spec(self.reading, value, place)

    def _git(self, words: list[str]) -> None:
        arguments = list(_options(words[1:], {"-b", "--branch", "--depth"}))
        positional = [value for option, value in arguments if not option]
        here = posixpath.basename(self._folder)
        try:
            if words[:1] == ["clone"] and positional:
                ref = next((value for option, value in arguments if option in ("-b", "--branch")), "")
                if source := git_source(f"git+{positional[0]}", ref=ref):
                    self._clones[posixpath.basename(positional[-1].rstrip("/")).removesuffix(".git")] = source
            elif words[:1] == ["checkout"] and positional and here in self._clones:
                clone = self._clones[here]
                self._clones[here] = git_source(f"git+{clone.url}", ref=positional[0]) or clone
        except ValueError:
            return  # not an address

    def _install_clone(self, target: str, place: Place) -> bool:
        """Declare a known project that is cloned and then installed. Other clones may be the repo itself."""
        if not is_local(target) and target not in self._clones:
            return False
        parts = posixpath.normpath(posixpath.join(self._folder, target.partition("[")[0])).split("/")
        depth = next((i for i in reversed(range(len(parts))) if parts[i] in self._clones), None)
        if depth is None:
            return False
        clone = self._clones[parts[depth]]
        source = git_source(f"git+{clone.url}", "/".join(parts[depth + 1 :]), clone.ref)
        if source is None:
            return False
        name = packages.name_of_repository(source.url, source.subdirectory)
        if packages.git_project(name) is None:
            return False
        self.reading.declare(name, "", place, git=source)
        return True


def read_script(reading: Reading, text: str) -> None:
    shell = Shell(reading)
    for number, line in logical_lines(text):
        shell.run(line, reading.place(number))
