"""One search of the table: a wide look for anything on it, and then a close look at each thing to tell what it is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.errors import GazeError
from nico_gaze.finding.owl import SIDE, Boxes, Owl
from nico_gaze.finding.signature import Signature
from nico_gaze.finding.table_views import DOWN, table_views, upright_view
from nico_gaze.finding.words import has_its_colour, words_of
from nico_gaze.geometry.arrays import Image, Matrix, Numbers, Vector
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import View
from nico_gaze.scene.placing import Outline, box_edges, held, standing
from nico_gaze.scene.workspace import NamedObject, Table

CELLS = 3  # close looks along each side of one picture
CELL, FILLED = SIDE // CELLS, 0.68  # its pixels, and the share of it that the thing takes
SIZES = (0.012, 0.5)  # metres
# In the detector's logits, which do not compare well between names: so the margins are wide.
SOMETHING, NAMED, HELD = -3.6, -3.6, -1.8
BEHIND_EVERYDAY, BEHIND_ANOTHER, BEHIND_ITS_TWIN = 0.9, 1.3, 1.0
RIGHT_COLOUR = 0.6  # in a name's favour


@dataclass(frozen=True)
class Candidate:
    outline: Outline
    stands: bool
    logits: Numbers  # the user's names first
    signature: Signature
    middle: Image


def _clicked(thing: NamedObject, length: int) -> Signature:
    try:
        return Signature.from_text(thing.clicked, length)
    except ValueError as error:
        raise GazeError(f"`{thing.id}`: its `clicked` is damaged; click it again") from error


def _outline(corners: Numbers, view: View, camera: Pose) -> Outline:
    return Outline.of(camera.position, view.rays(box_edges(corners)) @ camera.rotation.T)


def _is_within(part: Outline, whole: Outline) -> bool:
    across, down, _ = np.abs(part.direction @ optical_frame(whole.direction, DOWN))
    return bool(across < whole.half_width and down < whole.half_height and part.direction @ whole.direction > 0)


class Searcher:
    def __init__(self, owl: Owl, things: Sequence[NamedObject]) -> None:
        self._owl = owl
        self._names = list(dict.fromkeys(thing.looks_like for thing in things if thing.looks_like))
        everyday, embeddings = owl.everyday_things()
        self._queries = np.vstack([owl.embed(self._names), embeddings]) if self._names else embeddings
        self._clicked = {thing.clicked: _clicked(thing, embeddings.shape[1]) for thing in things if thing.clicked}
        self._rivals = [[not words_of(word) & words_of(name) for word in everyday] for name in self._names]
        self._cells = CELLS**2 * math.ceil((len(things) + 4) / CELLS**2)

    def search(self, shot: Shot, camera: Pose, table: Table) -> dict[str, list[Outline]]:
        """By `looks_like`, or by `clicked`."""
        candidates = self.candidates(shot, camera, table)
        found = {}
        for clicked, signature in self._clicked.items():
            likest = min(candidates, key=lambda candidate: signature.unlikeness(candidate.signature), default=None)
            if likest and signature.unlikeness(likest.signature) < 1:
                found[clicked] = [likest.outline]
                candidates = [candidate for candidate in candidates if candidate is not likest]
        return found | self._name(candidates)

    def candidates(self, shot: Shot, camera: Pose, table: Table, around: Vector | None = None) -> list[Candidate]:
        """`around` is the direction of a click, which limits them to what was clicked."""
        proposals = [
            proposal
            for view in table_views(table, camera, shot.lens, SIDE)
            for proposal in self._propose(view, shot, camera, table)
        ]
        outlines: list[Outline] = []
        for _, outline in sorted(proposals, key=lambda proposal: -proposal[0]):
            is_clicked = around is None or _is_within(Outline(camera.position, around, 0, 0), outline)
            if is_clicked and not any(
                _is_within(outline, other) and outline.radius < 1.2 * other.radius for other in outlines
            ):
                outlines.append(outline)
        outlines = outlines[: self._cells]
        batches = (outlines[start : start + CELLS**2] for start in range(0, len(outlines), CELLS**2))
        return [candidate for batch in batches for candidate in self._look_closely(batch, shot, camera, table)]

    def _propose(self, view: View, shot: Shot, camera: Pose, table: Table) -> Iterator[tuple[float, Outline]]:
        boxes = self._owl.detect(view.sample_smoothly(shot.image, shot.lens))
        scores = boxes.logits(self._queries).max(1)
        for corners, score in zip(boxes.corners[scores > SOMETHING], scores[scores > SOMETHING], strict=True):
            outline = _outline(corners, view, camera)
            place = standing(outline, table) or (held(outline, table) if score > HELD else None)
            if place and SIZES[0] < max(place.size) < SIZES[1]:
                is_cut = corners.min() < 3 or corners.max() > SIDE - 4  # another view has all of it
                yield float(score) - 2 * (is_cut or not place.stands), outline

    def _look_closely(self, outlines: Sequence[Outline], shot: Shot, camera: Pose, table: Table) -> Iterator[Candidate]:
        mosaic, cells = np.zeros((SIDE, SIDE, 3), np.uint8), []
        for number, outline in enumerate(outlines):
            focal = FILLED * CELL / 2 / max(outline.half_width, outline.half_height)
            view, (row, column) = upright_view(camera, outline.direction, focal, (CELL, CELL)), divmod(number, CELLS)
            cell = np.s_[row * CELL : (row + 1) * CELL, column * CELL : (column + 1) * CELL]
            mosaic[cell] = view.sample_smoothly(shot.image, shot.lens)
            cells.append((view, mosaic[cell], np.array([column, row] * 2) * CELL))
        boxes = self._owl.detect(mosaic)
        logits = boxes.logits(self._queries)
        for view, picture, corner in cells:
            if candidate := _candidate(boxes, logits, corner, view, picture, camera, table):
                yield candidate

    def _name(self, candidates: Sequence[Candidate]) -> dict[str, list[Outline]]:
        """Each name takes its best thing first. Only then may a name take a second one, which must be its twin."""
        claims = [
            (float(candidate.logits[name]), name, index)
            for name in range(len(self._names))
            for index, candidate in enumerate(candidates)
            if self._may_be(candidate, name)
        ]
        taken: dict[int, int] = {}  # candidate to name
        firsts: dict[int, Candidate] = {}
        for twins in (False, True):
            for logit, name, index in sorted(claims, reverse=True):
                candidate, first = candidates[index], firsts.get(name)
                overlaps = (_overlap(candidate.outline, candidates[other].outline) for other in taken)
                if index in taken or (first is not None) != twins or any(overlaps):
                    continue
                if first is None or (
                    logit > first.logits[name] - BEHIND_ITS_TWIN and candidate.signature.unlikeness(first.signature) < 1
                ):
                    taken[index] = name
                    firsts.setdefault(name, candidate)
        return {
            self._names[name]: [candidates[index].outline for index in taken if taken[index] == name] for name in firsts
        }

    def _may_be(self, candidate: Candidate, name: int) -> bool:
        users, everyday = np.split(candidate.logits, [len(self._names)])
        has_colour = has_its_colour(self._names[name], candidate.middle)
        least = max(NAMED if candidate.stands else HELD, everyday[self._rivals[name]].max() - BEHIND_EVERYDAY)
        is_likely = users[name] >= max(least - RIGHT_COLOUR * bool(has_colour), users.max() - BEHIND_ANOTHER)
        return bool(is_likely) and has_colour is not False


def _overlap(a: Outline, b: Outline) -> bool:
    return _is_within(a, b) or _is_within(b, a)


def _candidate(
    boxes: Boxes, logits: Matrix, corner: Numbers, view: View, picture: Image, camera: Pose, table: Table
) -> Candidate | None:
    """From the boxes that fit one cell of the mosaic."""
    corners = boxes.corners - corner
    off_centre = np.abs((corners[:, :2] + corners[:, 2:]) / 2 - CELL / 2).max(1)
    filled = (corners[:, 2:] - corners[:, :2]).max(1) / CELL
    fitting = np.flatnonzero((off_centre < CELL / 7) & (filled > 0.6 * FILLED) & (filled < 0.97))
    if not len(fitting):
        return None
    best = fitting[logits[fitting].max(1).argmax()]
    outline, inset = _outline(corners[best], view, camera), np.tile(corners[best, 2:] - corners[best, :2], 2) / 5
    left, top, right, bottom = (corners[best] + inset * [1, 1, -1, -1]).clip(0, CELL - 1).astype(int)
    middle = picture[top : bottom + 1, left : right + 1]
    signature = Signature.of(np.exp(logits[fitting].max(1)) @ boxes.embeddings[fitting], middle)
    return Candidate(outline, standing(outline, table) is not None, logits[fitting].max(0), signature, middle)
