"""What every check of a resolution works from."""

from msgspec import Struct

from envsolve.profile import Profile
from envsolve.solve.choices import Choices
from envsolve.solve.demands import Wanted
from envsolve.solve.lessons import Lessons
from envsolve.solve.provider import Resolution
from envsolve.solve.shelf import Shelf


class Inspection(Struct):
    profile: Profile
    wanted: Wanted
    choices: Choices
    found: Resolution
    lessons: Lessons

    @property
    def shelf(self) -> Shelf:
        return self.choices.shelf
