"""One search of the table: a wide look for anything on it, and then a close look at each thing to tell what it is."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.special import softmax

from nico_gaze.capture import Shot
from nico_gaze.errors import GazeError
from nico_gaze.finding.naming import Names, handness
from nico_gaze.finding.owl import SIDE, Boxes, Owl
from nico_gaze.finding.signature import Signature
from nico_gaze.finding.table_views import coincide, is_within, overlap, table_views, upright_view
from nico_gaze.geometry.arrays import Image, Matrix, Numbers, Vector
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import View
from nico_gaze.scene.placing import LARGEST, Outline, Place, box_edges, standing, standing_or_held
from nico_gaze.scene.workspace import NamedObject, Table

CELLS = 3  # close looks along each side of one picture
CELL = SIDE // CELLS  # pixels
CLOSE, FARTHER = 0.68, 0.55  # the share of its cell that a thing takes, in the first look and in the second
SMALLEST = 0.012  # metres
# The least of the detector's logits.
SOMETHING = -3.6  # for a close look
NAMED, UNNAMED = -3.0, -2.5  # for an object on the table; one that no name speaks for needs more
HELD = -1.8  # for one in the air, where the room behind it is full of things
CLOSE_SECOND = 0.6  # by which a box may trail the box around it; a mere part trails by more
DECIDED = 30.0  # odds for a name or against it, beyond which one look is enough

Proposal = tuple[float, Outline]  # with its score


@dataclass(frozen=True)
class Candidate:
    outline: Outline
    stands: bool
    logits: Numbers
    signature: Signature
    middle: Image


@dataclass(frozen=True, eq=False)
class Find:
    outline: Outline
    place: Place
    signature: Signature
    probabilities: Mapping[str, float]  # by `looks_like` or `clicked`: that it is such a thing
    kind: str  # the one of them that it is taken for, or empty
    is_object: bool  # whether it clearly is one, whatever it is called

    @property
    def stands(self) -> bool:
        """Whether it clearly is an object on the table."""
        return self.is_object and self.place.stands


def _clicked(thing: NamedObject, length: int) -> Signature:
    try:
        return Signature.from_text(thing.clicked, length)
    except ValueError as error:
        raise GazeError(f"`{thing.id}`: its `clicked` is damaged; click it again") from error


def _outline(corners: Numbers, view: View, camera: Pose) -> Outline:
    return Outline.of(camera.position, view.rays(box_edges(corners)) @ camera.rotation.T)


def _distinct(proposals: Sequence[Proposal]) -> list[Outline]:
    """Non-maximum suppression, with the best first."""
    kept: list[Proposal] = []
    for proposal in sorted(proposals, key=lambda proposal: -proposal[0]):
        if not any(_suppresses(better, proposal) for better in kept):
            kept.append(proposal)
    return [outline for _, outline in kept]


def _suppresses(better: Proposal, worse: Proposal) -> bool:
    """A box within a better one is the same thing or its part, unless it may be one of several things that touch."""
    (best, whole), (score, outline) = better, worse
    size = outline.radius / whole.radius
    is_member = size < 0.7 and best - score < CLOSE_SECOND
    return is_within(outline, whole) and size < 1.2 and not is_member


class Searcher:
    def __init__(self, owl: Owl, things: Sequence[NamedObject]) -> None:
        self._owl = owl
        self._names = Names([thing.looks_like for thing in things if thing.looks_like])
        self._queries = owl.queries(self._names.texts)
        self._clicked = {thing.clicked: _clicked(thing, self._queries.shape[1]) for thing in things if thing.clicked}
        self._counts = Counter(thing.looks_like or thing.clicked for thing in things)
        self._most = CELLS**2 * (1 + math.ceil((len(things) - 1) / CELLS**2))

    def search(self, shot: Shot, camera: Pose, table: Table) -> list[Find]:
        proposals, hands = self._look_wide(shot, camera, table)
        in_colour = self._look_close(proposals, shot, camera, table)
        candidates = self._look_again(in_colour, shot, camera, table)
        odds = [self._odds(candidate) for candidate in candidates]
        kinds = self._assign(candidates, odds)
        unfound = {*self._names.listed, *self._clicked} - set(kinds.values())
        finds: list[Find] = []
        for index, candidate in enumerate(candidates):
            wholes = [candidates[other].outline for other in kinds] + [find.outline for find in finds if find.stands]
            is_part = any(overlap(candidate.outline, whole) for whole in wholes)
            place = standing_or_held(candidate.outline, table)
            if place and (index in kinds or not is_part):
                probabilities = {kind: _probability(kind, odds[index], unfound) for kind in odds[index]}
                is_object = self._is_object(in_colour[index], hands)
                kind = kinds.get(index, "")
                finds.append(Find(candidate.outline, place, candidate.signature, probabilities, kind, is_object))
        return finds

    def candidates(self, shot: Shot, camera: Pose, table: Table, around: Vector) -> list[Candidate]:
        """The things in the direction of a click."""
        click, (proposals, _) = Outline(camera.position, around, 0, 0), self._look_wide(shot, camera, table)
        clicked = [(score, outline) for score, outline in proposals if is_within(click, outline)]
        return self._look_close(clicked, shot, camera, table)

    def _is_object(self, candidate: Candidate, hands: Sequence[Outline]) -> bool:
        """From close up a finger passes for a toy, but the wide look has seen its hand."""
        outline = candidate.outline
        if candidate.stands and any(is_within(outline, hand) and outline.radius < hand.radius for hand in hands):
            return False
        return bool(self._names.objectness(candidate.logits) > (UNNAMED if candidate.stands else HELD))

    def _look_wide(self, shot: Shot, camera: Pose, table: Table) -> tuple[list[Proposal], list[Outline]]:
        """What may be objects, and the hands."""
        proposals: list[Proposal] = []
        hands: list[Outline] = []
        for view in table_views(table, camera, shot.lens, SIDE):
            boxes = self._owl.detect(view.sample_smoothly(shot.image, shot.lens))
            logits = boxes.logits(self._queries)
            proposals += self._propose(boxes, logits, view, camera, table)
            hands += [_outline(corners, view, camera) for corners in boxes.corners[handness(logits) > NAMED]]
        return proposals, hands

    def _look_close(self, proposals: Sequence[Proposal], shot: Shot, camera: Pose, table: Table) -> list[Candidate]:
        return [seen for seen in self._look(_distinct(proposals)[: self._most], CLOSE, shot, camera, table) if seen]

    def _propose(self, boxes: Boxes, logits: Matrix, view: View, camera: Pose, table: Table) -> Iterator[Proposal]:
        scores = self._names.objectness(logits)
        for corners, score in zip(boxes.corners[scores > SOMETHING], scores[scores > SOMETHING], strict=True):
            outline = _outline(corners, view, camera)
            place = standing_or_held(outline, table)
            if place and (place.stands or score > HELD) and SMALLEST < max(place.size) < LARGEST:
                is_cut = corners.min() < 3 or corners.max() > SIDE - 4  # another view has all of it
                yield float(score) - 2 * (is_cut or not place.stands), outline

    def _look(
        self, outlines: Sequence[Outline], filled: float, shot: Shot, camera: Pose, table: Table
    ) -> Iterator[Candidate | None]:
        """At several things in one picture, each in a cell of its own."""
        for start in range(0, len(outlines), CELLS**2):
            mosaic, cells = np.zeros((SIDE, SIDE, 3), np.uint8), []
            for number, outline in enumerate(outlines[start : start + CELLS**2]):
                focal = filled * CELL / 2 / max(outline.half_width, outline.half_height)
                view = upright_view(camera, outline.direction, focal, (CELL, CELL))
                row, column = divmod(number, CELLS)
                picture = mosaic[row * CELL : (row + 1) * CELL, column * CELL : (column + 1) * CELL]
                picture[:] = view.sample_smoothly(shot.image, shot.lens)
                cells.append((view, picture, np.array([column, row] * 2) * CELL))
            boxes = self._owl.detect(mosaic)
            logits = boxes.logits(self._queries)
            for view, picture, corner in cells:
                in_cell = replace(boxes, corners=boxes.corners - corner)
                yield _candidate(in_cell, logits, filled, view, picture, camera, table)

    def _look_again(self, firsts: Sequence[Candidate], shot: Shot, camera: Pose, table: Table) -> list[Candidate]:
        """At those whose name is in doubt, now in grey: by colour, the detector takes any green fruit for a lime."""
        candidates = list(firsts)
        doubtful = [
            index
            for index, odds in enumerate(map(self._odds, candidates))
            if any(1 / DECIDED < odds[name] < DECIDED for name in self._names.listed)
        ]
        grey = replace(shot, image=cv2.cvtColor(cv2.cvtColor(shot.image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR))
        seconds = self._look([candidates[index].outline for index in doubtful], FARTHER, grey, camera, table)
        for index, second in zip(doubtful, seconds, strict=True):
            if second:
                candidates[index] = replace(candidates[index], logits=(candidates[index].logits + second.logits) / 2)
        return candidates

    def _odds(self, candidate: Candidate) -> dict[str, float]:
        odds = self._names.odds(candidate.logits, candidate.middle, NAMED if candidate.stands else HELD)
        return odds | {clicked: signature.odds(candidate.signature) for clicked, signature in self._clicked.items()}

    def _assign(self, candidates: Sequence[Candidate], odds: Sequence[Mapping[str, float]]) -> dict[int, str]:
        """Each kind takes its best candidates, as many as are listed. Only then may a name take twins of the first."""
        claims = [
            (kind in self._clicked, math.log(value) + self._names.fit(kind, candidate.logits), kind, index)
            for index, candidate in enumerate(candidates)
            for kind, value in odds[index].items()
            if value > 1
        ]
        kinds: dict[int, str] = {}
        firsts: dict[str, Signature] = {}
        for twins in (False, True):
            for is_clicked, _, kind, index in sorted(claims, reverse=True):
                candidate, first = candidates[index], firsts.get(kind)
                rivals = ((candidates[other].outline, taken) for other, taken in kinds.items())
                is_free = not any(_clash(candidate.outline, kind, *rival) for rival in rivals)
                is_twin = first is not None and not is_clicked and first.odds(candidate.signature) > 1
                is_wanted = list(kinds.values()).count(kind) < self._counts[kind]
                if is_free and (is_twin if twins else is_wanted):
                    kinds[index] = kind
                    firsts.setdefault(kind, candidate.signature)
        return kinds


def _clash(outline: Outline, kind: str, other: Outline, others_kind: str) -> bool:
    """One thing may stand before another, but a thing has one name, and its part is not a second of its kind."""
    return overlap(outline, other) if kind == others_kind else coincide(outline, other)


def _probability(kind: str, odds: Mapping[str, float], unfound: set[str]) -> float:
    """It may also be a listed thing that was found nowhere else, or none of them."""
    return odds[kind] / (1 + math.fsum(odds[other] for other in unfound | {kind}))


def _candidate(
    boxes: Boxes, logits: Matrix, filled: float, view: View, picture: Image, camera: Pose, table: Table
) -> Candidate | None:
    """From the boxes that fit the thing in one cell of the mosaic."""
    corners = boxes.corners
    off_centre = np.abs((corners[:, :2] + corners[:, 2:]) / 2 - CELL / 2).max(1) / (filled * CELL)
    sizes = (corners[:, 2:] - corners[:, :2]).max(1) / (filled * CELL)
    fitting = np.flatnonzero((off_centre < 0.21) & (sizes > 0.6) & (sizes < 1.43))
    if not len(fitting):
        return None
    scores = logits[fitting].max(1)
    weights = softmax(2 * scores)
    best = corners[fitting[scores.argmax()]]
    inset = np.tile(best[2:] - best[:2], 2) / 5
    left, top, right, bottom = (best + inset * [1, 1, -1, -1]).clip(0, CELL - 1).astype(int)
    middle = picture[top : bottom + 1, left : right + 1]
    signature = Signature.of(weights @ boxes.embeddings[fitting], middle)
    outline = _outline(best, view, camera)
    return Candidate(outline, standing(outline, table) is not None, weights @ logits[fitting], signature, middle)
