"""Holding a resolution against the packages' own files. What it learns binds the next resolution."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from envsolve.facts import api, packages, source_builds, system
from envsolve.facts.bounds import made_at_run_time
from envsolve.profile import Profile, Use
from envsolve.solve.bisection import lacking, range_with
from envsolve.solve.candidates import Candidate
from envsolve.solve.choices import Choices
from envsolve.solve.demands import Demand, Firmness, Wanted
from envsolve.solve.needs import Need
from envsolve.solve.provider import Resolution
from envsolve.solve.shelf import YEAR
from envsolve.solve.versions import admits, version_of

# Packages released closer together than this were used together, and aren't read.
_CONTEMPORARY = timedelta(days=270)


class Lessons(Struct):
    needs: list[Need] = field(default_factory=list)  # of the repo's code
    demands: list[Demand] = field(default_factory=list)  # between packages
    passed_over: set[tuple[str, str]] = field(default_factory=set)  # (module, package that lacks it)
    provided: dict[str, str] = field(default_factory=dict)  # module -> package, where only its files said so
    stand_ins: dict[str, str] = field(default_factory=dict)
    unreachable: dict[str, str] = field(default_factory=dict)  # git package -> why
    not_worth_building: set[str] = field(default_factory=set)

    def __len__(self) -> int:
        return sum(len(getattr(self, name)) for name in self.__struct_fields__)


def _within(path: str, module: str) -> bool:
    return path == module or path.startswith(f"{module}.")


class Review:
    def __init__(
        self, profile: Profile, wanted: Wanted, choices: Choices, found: Resolution, lessons: Lessons
    ) -> None:
        self._profile = profile
        self._wanted = wanted
        self._choices = choices
        self._shelf = choices.shelf
        self._found = found
        self._lessons = lessons
        self.warnings: list[str] = []

    def learn(self) -> bool:
        """Whether the resolution has to be done again."""
        before = len(self._lessons)
        self._match_cuda_names()
        if len(self._lessons) == before:
            self._one_of_each_rival()
        self._leave_out_unused_builds()
        if len(self._lessons) == before:
            imports = [
                (module, each)
                for module, name in self._wanted.providers.items()
                if (each := self._readable(name))
            ]
            dated = [
                each
                for each in self._found.chosen.values()
                if self._is_outpaced(each) or self._is_ahead(each)
            ]
            for module, candidate in imports:
                self._shelf.index.ahead(partial(self._missing_from, candidate, module))
            for candidate in dated:
                self._shelf.index.ahead(partial(self._uses_of, candidate))
            self._find_providers()
            for module, candidate in imports:
                self._check_import(module, candidate)
            for candidate in dated:
                self._check_neighbours(candidate)
            self._keep_up_with_torch()
        return len(self._lessons) > before

    def _readable(self, name: str) -> Candidate | None:
        """The measured packages are bounded by their tables, and need no reading."""
        candidate = self._found.chosen.get(self._lessons.stand_ins.get(name, name))
        return (
            candidate
            if candidate and candidate.offer and name not in api.measured_packages().values()
            else None
        )

    def _uses(self, module: str) -> list[Use]:
        uses = (use for use in self._profile.uses if use.reached and _within(use.path, module))
        return [use for use in uses if not made_at_run_time(use.path)]

    def _missing_from(self, candidate: Candidate, module: str) -> frozenset[str]:
        assert candidate.offer
        if not candidate.is_wheel and self._choices.metadata(candidate).languages:
            return frozenset()  # its modules may exist only once it is compiled
        return lacking(self._shelf, candidate.offer.file, module, {use.path for use in self._uses(module)})

    def _add(self, demand: Demand) -> None:
        if demand not in self._lessons.demands:
            self._lessons.demands.append(demand)

    def _match_cuda_names(self) -> None:
        """The plain name is for the CPU alone, and the authors' is for their CUDA."""
        torch = self._found.chosen.get("torch")
        cuda = version_of(torch.build.cuda) if torch and torch.build and torch.build.cuda else None
        flagged = {each.name for each in self._wanted.demands if each.origin == "--with"}
        for name in (
            self._found.chosen.keys() - flagged - {*self._lessons.stand_ins.values(), *self._choices.git}
        ):
            fitting = [
                other
                for oldest, other in source_builds.cuda_named(name).items()
                if cuda and version_of(oldest).major == cuda.major and version_of(oldest) <= cuda
            ]
            best = next((other for other in reversed(fitting) if self._choices.versions(other)), name)
            if best != name:
                self._lessons.stand_ins[name] = best

    def _one_of_each_rival(self) -> None:
        for name in self._found.chosen:
            group = [each for each in (name, *packages.rivals(name)) if each in self._found.chosen]
            if len(group) > 1 and not set(group) & self._lessons.stand_ins.keys():
                winner = min(group, key=self._claim)
                self._lessons.stand_ins |= dict.fromkeys(set(group) - {winner}, winner)

    def _claim(self, name: str) -> tuple[bool, bool, int, bool, str]:
        """The user's choice; else the fullest of those that something really asks for by name."""
        own = [each for each in self._wanted.demands if each.name == name and each.installs]
        named = any(each.parent for each in self._found.requirements[name]) or any(
            each.firmness == Firmness.UNUSED for each in own
        )
        needed = named or any(use.path in system.rivals().need_a_display for use in self._profile.uses)
        order = system.rivals().fullest_first
        rank = order.index(name) if name in order else len(order)
        return not any(each.origin == "--with" for each in own), not needed, rank, not own, name

    def _leave_out_unused_builds(self) -> None:
        """A compilation is the likeliest step to fail, so none is made for a package that nothing uses."""
        firm = {
            each.name for each in self._wanted.demands if each.installs and each.firmness == Firmness.HARD
        }
        for name, candidate in self._found.chosen.items():
            asked_for = name in firm or any(
                each.parent and each.parent.name != name for each in self._found.requirements[name]
            )
            if asked_for or candidate.is_wheel or packages.loaded_indirectly(name):
                continue
            metadata = self._choices.metadata(candidate)
            if metadata.languages and not set(metadata.modules) & self._modules_in_use():
                self._lessons.not_worth_building.add(name)

    def _modules_in_use(self) -> set[str]:
        """What the repo imports, and what the packages that it imports do."""
        direct = filter(None, map(self._readable, self._wanted.providers.values()))
        paths = [path for each in direct for path in self._uses_of(each)]
        return {
            path.partition(".")[0] for path in (*paths, *(each.module for each in self._wanted.unresolved))
        }

    def _find_providers(self) -> None:
        """An import that no table knows may be in a package that the authors list."""
        listed = sorted({each.name for each in self._wanted.demands if each.installs and each.origin})
        unused = [
            each
            for name in listed
            if name not in self._wanted.providers.values() and (each := self._readable(name))
        ]
        for imported in self._wanted.unresolved:
            for candidate in unused:
                if candidate.offer and self._shelf.index.provides(candidate.offer.file, imported.module):
                    self._lessons.provided.setdefault(imported.module, candidate.name)

    def _dependencies(self, candidate: Candidate) -> Iterator[Candidate]:
        for name, asking in self._found.requirements.items():
            if name != candidate.name and any(
                each.parent and each.parent.name == candidate.name for each in asking
            ):
                yield self._found.chosen[name]

    def _check_import(self, module: str, candidate: Candidate) -> None:
        missing = self._missing_from(candidate, module)
        if not missing:
            return
        index = self._shelf.index
        if module in missing and any(
            each.offer and index.provides(each.offer.file, module) for each in self._dependencies(candidate)
        ):
            return  # a metapackage
        uses = self._uses(module)
        specifier, nowhere = range_with(self._shelf, candidate, module, {use.path for use in uses})
        if module in nowhere:
            self._lessons.passed_over.add((module, candidate.name))
            return
        if self._postdates_the_code(candidate.name, specifier):
            return
        origins = {use.path: use.origins[0] for use in reversed(uses)}
        origins.setdefault(
            module, next(each.origins[0] for each in self._profile.imports if each.module == module)
        )
        if specifier:
            name = min(missing - nowhere)
            conditional = (
                all(use.conditional for use in uses if use.path in missing) and module not in missing
            )
            need = Need(candidate.name, specifier, origins[name], f"uses {name}", conditional=conditional)
            if need not in self._lessons.needs:
                self._lessons.needs.append(need)
        else:
            self.warnings += [
                f"{origins[name]} uses {name}, which {candidate} lacks; "
                "no release that was read has all that the code uses."
                for name in sorted(nowhere)[:3]
            ]

    def _postdates_the_code(self, name: str, specifier: str) -> bool:
        """Code can't need a release from long after its day: older ones must make the name as they run."""
        written = self._profile.code_date
        if not (written and specifier.startswith(">=")):
            return False
        days = (each.released for each in self._shelf.releases(name) if admits(specifier, each.version))
        return min(filter(None, days), default=written) > written + _CONTEMPORARY

    def _is_outpaced(self, candidate: Candidate) -> bool:
        """Whether it may import a name that a much newer neighbour has dropped."""
        if not candidate.offer or candidate.name == "torch":
            return False
        neighbours = list(self._dependencies(candidate))
        if candidate.name in self._wanted.providers.values() and not candidate.offer.release.binary:
            neighbours += filter(None, [self._found.chosen.get("torch")])  # often imported and not declared
        # Up to the era, the authors had the same pair; unless a pin holds this one back.
        held_back = any(
            each.name == candidate.name and each.firmness == Firmness.PIN for each in self._wanted.demands
        )
        known_until = candidate.released if held_back else max(candidate.released, self._shelf.era)
        return any(each.released > known_until + _CONTEMPORARY for each in neighbours)

    def _is_ahead(self, candidate: Candidate) -> bool:
        """Whether it is newer than the code, and may import what a held-back neighbour lacks."""
        if not candidate.offer or candidate.name == "torch":  # too large to read; its bounds are measured
            return False
        return candidate.released > self._shelf.era + _CONTEMPORARY and any(
            self._lags(each, candidate) for each in self._dependencies(candidate)
        )

    def _lags(self, other: Candidate, candidate: Candidate) -> bool:
        """Whether a later release had been out for a year when the candidate was made."""
        return bool(other.offer and not other.build) and any(
            release.released
            and other.released < release.released < candidate.released - YEAR
            and not version_of(release.version).is_prerelease
            and version_of(release.version) > version_of(other.version)
            for release in self._shelf.releases(other.name)
        )

    def _uses_of(self, candidate: Candidate) -> dict[str, str]:
        assert candidate.offer
        own = [module for module, name in self._wanted.providers.items() if name == candidate.name]
        modules = {use.path for module in own for use in self._uses(module)} | set(own)
        entry = modules or packages.modules_of(candidate.name)[:1] or [candidate.name.replace("-", "_")]
        return self._shelf.index.import_time_uses(candidate.offer.file, entry)

    def _check_neighbours(self, candidate: Candidate) -> None:
        uses = self._uses_of(candidate)
        by_module: dict[str, set[str]] = {}
        for path in uses:
            parts = path.split(".")
            by_module.setdefault(
                ".".join(parts[: 1 + (parts[0] in packages.namespace_packages())]), set()
            ).add(path)
        for module, paths in sorted(by_module.items()):
            known = (*packages.providers(module), canonicalize_name(module))
            other = next((self._found.chosen[name] for name in known if name in self._found.chosen), None)
            beside = (candidate.name, candidate.version)
            if not other and (undeclared := packages.providers(module)) and self._can_add(undeclared[0]):
                why = f"{candidate} imports {module} ({uses[min(paths)]}) without declaring it"
                self._add(Demand(undeclared[0], Firmness.INFERRED, "", why, beside=beside))
            elif other and (other.released > candidate.released or self._lags(other, candidate)):
                for path, specifier in self._lacked_by(other, module, paths):
                    why = f"{candidate} imports {path} ({uses[path]}), which needs {other.name} {specifier}"
                    self._add(
                        Demand(other.name, Firmness.INFERRED, "", why, specifier, beside=beside, uses=path)
                    )

    def _can_add(self, name: str) -> bool:
        """On the strength of a static reading, only what installs without a build."""
        has_rival = any(each in self._found.chosen for each in packages.rivals(name))
        first = next(self._choices.in_order(name, self._choices.wish(name, [])), None)
        return not has_rival and bool(first and first.is_wheel)

    def _lacked_by(self, other: Candidate, module: str, paths: set[str]) -> Iterator[tuple[str, str]]:
        if other.name in api.measured_packages().values():
            for path in sorted(paths):
                if (available := api.availability(path)) and not admits(available.specifier, other.version):
                    yield path, available.specifier
        elif (
            other.offer
            and other.is_wheel
            and (missing := lacking(self._shelf, other.offer.file, module, paths) & paths)
        ):
            specifier, nowhere = range_with(self._shelf, other, module, paths)
            if specifier and missing - nowhere:
                yield min(missing - nowhere), specifier

    def _keep_up_with_torch(self) -> None:
        torch = self._found.chosen.get("torch")
        for asked in self._found.requirements.get("torch", ()):
            source = asked.parent
            if not (
                torch
                and source
                and source.offer
                and asked.to_build
                and source_builds.follows_torch(source.name)
                and self._choices.metadata(source).languages
            ):
                continue
            releases = self._shelf.releases(source.name, torch.released)
            current = [
                each.version
                for each in releases
                if each.released
                and each.released <= torch.released
                and version_of(each.version).major == version_of(source.version).major
            ]
            if (
                source.released < torch.released - _CONTEMPORARY / 2
                and torch.released > self._shelf.era + _CONTEMPORARY / 2
                and current
                and version_of(current[-1]) > version_of(source.version)
            ):
                why = f"{source} is compiled against {torch}, which is much newer"
                self._add(Demand(source.name, Firmness.INFERRED, "", why, f">={current[-1]}"))
