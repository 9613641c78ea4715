"""Find the places in a checkout where a rule applies."""

import re
from typing import Callable, Collection, Dict, List, NamedTuple, Optional, Sequence, Tuple

from .rule import Change, Rule, Tree, language_of
from .rules import RULES
from .source import Source, digest


class Found(NamedTuple):
    rule: str
    file: str
    line: int
    sha256: str
    obstacle: str
    retires: Tuple[str, ...]


def find_sites(
    paths: Sequence[str], read: Callable[[str], Optional[bytes]], among: Collection[str]
) -> List[Found]:
    """The sites in the files of `among`, in a stable order. `paths` is every file of the checkout."""
    tree = Tree(paths, read, among)
    hints = {
        rule.id: [re.compile(part.encode()) for part in rule.hint.split(" && ")] for rule in RULES.values()
    }
    found = []
    for path in sorted(among):
        language = language_of(path)
        content = read(path) if language else None
        if not language or not content:
            continue
        rules = [rule for rule in RULES.values() if rule.language is language]
        hinted = [rule for rule in rules if all(hint.search(content) for hint in hints[rule.id])]
        if not hinted:
            continue
        source = language(path, content)
        sha256 = digest(content)
        for rule in hinted:
            for line, change in _sites(rule, source, tree).items():
                found.append(Found(rule.id, path, line, sha256, change.obstacle, change.retires))
    return sorted(found, key=lambda site: (site.file, site.line, site.rule))


def _sites(rule: Rule, source: Source, tree: Tree) -> Dict[int, Change]:
    """One site a line; an obstacle anywhere on the line stands for all of it."""
    sites: Dict[int, Change] = {}
    for change in rule.changes(source):
        judged = rule.survey(source, change, tree) if rule.survey else change
        if judged:
            line = source.line_of(judged.offset)
            if line not in sites or (judged.obstacle and not sites[line].obstacle):
                sites[line] = judged
    return sites
