"""Which thing on the table has which id. Only a search gives an id to a thing, or takes it away."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nico_gaze.finding.search import Find
from nico_gaze.finding.signature import Signature
from nico_gaze.finding.table_views import coincide, is_within
from nico_gaze.finding.watch import Sight, Watch, look_at
from nico_gaze.geometry.assignment import best_pairs
from nico_gaze.scene.numbering import first_id, numbered_ids
from nico_gaze.scene.placing import Outline, Place
from nico_gaze.scene.workspace import NamedObject

SURE, PLAUSIBLE = 0.8, 0.2  # probabilities of a name
TURNED = 1.3  # times its size, that an object may seem to have from another side


@dataclass(eq=False)
class _Named:
    watch: Watch
    kind: str
    signature: Signature
    searches: int = 1  # over which the watch's confidence is the mean

    def may_be(self, find: Find) -> bool:
        """By its name alone if that is as sure as before, or else by its looks."""
        probability = find.probabilities[self.kind]
        if find.kind == self.kind and probability >= min(SURE, self.watch.confidence):
            return True
        return find.kind in ("", self.kind) and probability > PLAUSIBLE and self.signature.odds(find.signature) > 1

    def check(self, find: Find, sight: Sight) -> bool:
        """Whether the find in its place is this object. A wrong follow is undone."""
        if self.watch.is_confirmed:
            self.weigh(find)
        elif not self.may_be(find):
            self.watch.revert()
            return False
        elif self.watch.disturbed <= sight.shot.time:
            self.watch.confirm()
        return True

    def weigh(self, find: Find) -> None:
        self.searches += 1
        self.watch.confidence += (find.probabilities[self.kind] - self.watch.confidence) / self.searches


@dataclass(eq=False)
class _Unnamed:
    watch: Watch
    probabilities: Mapping[str, float]  # of each kind: the mean over the searches since it last stirred
    searches: int = 1

    def check(self, find: Find | None, sight: Sight) -> bool:
        """Whether it stays. One that has stirred must be seen as an object again, for it may be a sleeve or a ring."""
        watch = self.watch
        if not watch.is_confirmed and find and find.is_object:
            self.probabilities, self.searches = find.probabilities, 1
            if watch.disturbed <= sight.shot.time:
                watch.confirm()
            return True
        is_out_of_view = watch.target is not None and not sight.shows(watch.place.position)
        return is_out_of_view or (watch.is_confirmed and (watch.is_seen or find is not None))

    def weigh(self, find: Find) -> Find:
        """The find, with the evidence of the earlier searches. Or else any name would get its lucky search at last."""
        self.searches += 1
        self.probabilities = {
            kind: mean + (find.probabilities[kind] - mean) / self.searches for kind, mean in self.probabilities.items()
        }
        kind = find.kind if self.probabilities.get(find.kind, 0) > 0.5 else ""
        return replace(find, kind=kind, probabilities=self.probabilities)


@dataclass(frozen=True)
class Snapshot:
    """What was in sight when a search began. Live, things move on while it runs."""

    sight: Sight
    outlines: Mapping[Watch, Outline]

    def find_at(self, watch: Watch, finds: Sequence[Find]) -> Find | None:
        outline = self.outlines.get(watch) or (watch.outline(self.sight) if watch.is_seen else None)
        if outline is None:
            return None
        is_there = coincide if watch.is_confirmed else is_within  # it may have strayed onto a part of something
        there = [find for find in finds if is_there(outline, find.outline)]
        return min(there, key=lambda find: math.dist(find.outline.direction, outline.direction), default=None)


def _by_kind(things: Sequence[NamedObject]) -> dict[str, list[NamedObject]]:
    kinds = defaultdict(list)
    for thing in things:
        kinds[thing.looks_like or thing.clicked].append(thing)
    return dict(kinds)


class Inventory:
    def __init__(self, things: Sequence[NamedObject]) -> None:
        self._kinds = _by_kind(things)
        self._named: dict[str, _Named] = {}
        self._unnamed: list[_Unnamed] = []

    def relist(self, things: Sequence[NamedObject]) -> None:
        """A thing keeps its watch while its kind is listed under its id, or under a new id in place of that."""
        earlier, self._kinds = self._kinds, _by_kind(things)
        listed, named = {thing.id for thing in things}, {}
        for id, one in self._named.items():
            before, now = ({thing.id: thing for thing in kinds.get(one.kind, ())} for kinds in (earlier, self._kinds))
            gone, new = [old for old in before if old not in now], [other for other in now if other not in before]
            renamed = dict(zip(gone, new, strict=False))
            is_twin = id not in before and id not in listed
            new_id = renamed.get(id, id)
            if thing := now.get(first_id(id) if is_twin else new_id):
                one.watch.describe(new_id, thing)
                named[new_id] = one
        self._named = named
        # Their odds were for the earlier names.
        if self._kinds.keys() != earlier.keys():
            for unnamed in self._unnamed:
                unnamed.probabilities, unnamed.searches = dict.fromkeys(self._kinds, 0.0), 0

    @property
    def watches(self) -> list[Watch]:
        return [named.watch for named in self._named.values()] + [unnamed.watch for unnamed in self._unnamed]

    def snapshot(self, sight: Sight) -> Snapshot:
        look_at(self.watches, self.watches, sight)
        return Snapshot(sight, {watch: watch.outline(sight) for watch in self.watches if watch.is_seen})

    def take(self, finds: Sequence[Find], snapshot: Snapshot) -> bool:
        """Whether a named object was found anew."""
        sight = snapshot.sight
        resting = {snapshot.find_at(one.watch, finds): one for one in self._unnamed if one.watch.is_confirmed}
        finds = [resting[find].weigh(find) if find in resting else find for find in finds]
        at = {watch: snapshot.find_at(watch, finds) for watch in self.watches}
        kept = {named: find for named in self._named.values() if (find := at[named.watch]) and named.check(find, sight)}
        agreed = [named for named, find in kept.items() if find.kind == named.kind]
        doubted = [named for named in self._named.values() if named not in agreed]
        free = [find for find in finds if find not in kept.values()]

        for watch in (named.watch for named in doubted if named not in kept and not named.watch.is_seen):
            if any(find.stands and is_within(watch.outline(sight), find.outline) for find in finds):
                watch.displace()

        pairs = best_pairs(doubted, free, lambda named, find: self._cost(named, find, at), math.inf)
        for index, other in pairs.items():
            self._find_again(doubted[index], free[other], sight)
        taken = [free[other] for other in pairs.values()]

        # A thing that cannot be the missing mug is no second mug either, unless it is the twin of one in sight.
        missing = {named.kind for index, named in enumerate(doubted) if index not in pairs}
        missing -= {named.kind for named in agreed}
        new = [find for find in free if find.kind and find.kind not in missing and find not in taken]
        for find in new:
            self._watch(self._free_id(find), find.kind, find, find.place, sight)

        self._keep_unnamed([find for find in free if find not in taken + new], at, sight)
        return bool(taken or new)

    def _cost(self, named: _Named, find: Find, at: Mapping[Watch, Find | None]) -> float:
        """Of moving its id to this find. Two things that were seen at one time are two, unless the name was wrong."""
        watch = named.watch
        bystanders = [other.watch for other in self._unnamed if at[other.watch] is find and other.watch.is_confirmed]
        is_in_sight = watch.is_seen and (watch.is_confirmed or at[watch] is not None)
        if is_in_sight or any(other.first_seen <= watch.seen for other in bystanders):
            may_move = find.kind == named.kind and watch.confidence < min(SURE, find.probabilities[named.kind])
        else:
            may_move = named.may_be(find)
        return math.dist(watch.place.position, find.place.position) ** 0.5 if may_move else math.inf

    def _find_again(self, earlier: _Named, find: Find, sight: Sight) -> None:
        """If it looks as it did, its size and the evidence for its name still hold."""
        is_alike = earlier.signature.odds(find.signature) > 1
        place = earlier.watch.judge(find.outline, sight, TURNED) if is_alike else None
        named = self._watch(earlier.watch.id, earlier.kind, find, place or find.place, sight)
        if is_alike:
            named.watch.confidence, named.searches = earlier.watch.confidence, earlier.searches
            named.weigh(find)

    def _free_id(self, find: Find) -> str:
        own = [thing.id for thing in self._kinds[find.kind]]
        others = [thing.id for things in self._kinds.values() for thing in things if thing.id not in own]
        return numbered_ids(own[0], [find.place.position], {}, own, [*self._named, *others])[0]

    def _watch(self, id: str, kind: str, find: Find, place: Place, sight: Sight) -> _Named:
        thing = next((thing for thing in self._kinds[kind] if thing.id == id), self._kinds[kind][0])
        watch = Watch(id, thing, find.outline, place, sight, follows=True)
        watch.confidence = find.probabilities[kind]
        self._named[id] = _Named(watch, kind, find.signature)
        return self._named[id]

    def _keep_unnamed(self, finds: Sequence[Find], at: Mapping[Watch, Find | None], sight: Sight) -> None:
        """`finds` are those that have no id."""
        nameless = [one for one in self._unnamed if at[one.watch] in (None, *finds)]
        self._unnamed = [one for one in nameless if one.check(at[one.watch], sight)]
        known = [at[one.watch] for one in self._unnamed]
        for find in finds:
            is_on_table = find.stands and sight.table.holds(find.place.position)  # just beyond its edge, people stand
            if is_on_table and find not in known:
                watch = Watch("", None, find.outline, find.place, sight, follows=True)
                self._unnamed.append(_Unnamed(watch, find.probabilities))
