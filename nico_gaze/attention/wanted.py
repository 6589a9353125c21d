"""The names that a wait is for, and whether they name anything."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from nico_gaze.defaults import as_name
from nico_gaze.scene.targets import NO_TARGETS, Targets
from nico_gaze.scene.workspace import PERSON

ALIKE = 0.8  # difflib's ratio from which a name is taken for a misspelling of another
MOST_LISTED = 10  # names in a message


def _unnumbered(name: str) -> str:
    return re.sub(r"_?\d+$", "", name)


def misspelling(name: str, known: Collection[str]) -> str:
    """A message if an unknown name is close to a known one."""
    by_folded = {one.casefold(): one for one in sorted(known)}
    for close in get_close_matches(name.casefold(), by_folded, 1, ALIKE):
        if _unnumbered(by_folded[close]) != _unnumbered(name):  # a second mug would be `mug_2`
            return f"`{name}` is not a target; did you mean `{by_folded[close]}`?"
    return ""


def listed(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:MOST_LISTED] + ["..."] * (len(names) > MOST_LISTED))


class WantedTargets:
    """A name that is unknown now is not yet wrong: a lab's detector may report that object later."""

    def __init__(self, names: Collection[str], expected: Collection[str]) -> None:
        self.names = frozenset(map(as_name, [names] if isinstance(names, str) else names))
        self._expected = set(map(as_name, expected))
        self._never_seen = {name for name in self.names - self._expected if not re.fullmatch(rf"{PERSON}\d+", name)}
        self._newest = NO_TARGETS  # that were not empty

    def __contains__(self, name: str | None) -> bool:
        return name is not None and (not self.names or name in self.names)

    def see(self, targets: Targets) -> None:
        if targets.each:
            self._newest = targets
            self._never_seen -= targets.answers

    @property
    def unknown(self) -> list[str]:
        """Those that are neither expected nor have been among the targets. None, until a result has had targets."""
        return sorted(self._never_seen) if self._newest.each else []

    def misspelling(self) -> str:
        """A message if an unknown name is close to a known one, or is of a group's member."""
        groups = {target.id: target.group for target in self._newest.each if target.group}
        for name in self.unknown:
            if name in groups:
                return f"`{name}` is in the group `{groups[name]}`, which is one target; wait for that"
            if message := misspelling(name, self._known()):
                return message
        return ""

    def complaint(self) -> str:
        """A message if any name is unknown."""
        if not self.unknown:
            return ""
        known = listed(self._known())
        return self.misspelling() or f"`{self.unknown[0]}` has not been among the targets, which are {known}"

    def _known(self) -> list[str]:
        return sorted(filter(None, {*self._expected, *self._newest.names}))
