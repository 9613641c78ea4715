"""What reading packages' files has shown, which binds the next resolution."""

from msgspec import Struct, field

from envsolve.solve.demands import Demand
from envsolve.solve.needs import Need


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

    def add(self, demand: Demand) -> None:
        if demand not in self.demands:
            self.demands.append(demand)
