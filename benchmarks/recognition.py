"""Who gets an earlier id, on Pointing'04: python benchmarks/recognition.py POINTING04 PORTRAITS RENDERED_FACES

The people are split in two halves. Each is told apart by what was learned from the other, and from the other folders.
A visit is three photos of a person. Then the same person comes with a fourth photo, at another place in the image, or a
stranger does, in the pose of the visit's last photo. Both are in the same conditions.
"""

import sys
from functools import cache
from itertools import product
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from face_conditions import CONDITIONS

from nico_gaze import GazePipeline
from nico_gaze.datasets.pointing import LENS, find_stares
from nico_gaze.evaluation.stares import downward_sittings
from nico_gaze.media.sources import read_image
from nico_gaze.perception.faces.mesh_finder import MeshFinder
from nico_gaze.training.faces.appearance import flat_faces, learn_describer
from nico_gaze.training.faces.photos import read_faces

FRAMES, RATE = 2, 10
MAIN = list(CONDITIONS)[:4]  # the others get half as many tries
# Who comes, after how many seconds, in which conditions, and how often for each pair of sittings.
CASES = {
    "a stranger after 30 s": ("stranger", 30, list(CONDITIONS), 1),
    "back after 3 s": ("same", 3, list(CONDITIONS), 6),
    "back after a minute": ("same", 60, MAIN, 6),
    "back after a minute, from their other sitting": ("other sitting", 60, ["ordinary"], 6),
    "a stranger at once": ("stranger", 0, ["ordinary"], 1),
    "a stranger after 3 s": ("stranger", 3, ["ordinary"], 1),
}
rng, finder = np.random.default_rng(0), MeshFinder()


@cache
def landmarks(stare):
    fits = finder.search(read_image(stare.path), LENS, 1, at_once=True, wanted=lambda _: True)
    return LENS.project(next(fits).points)


def photo(stare, condition):
    return CONDITIONS[condition](read_image(stare.path), landmarks(stare))


def pose(stare):
    return stare.pan, stare.tilt


def relation(first, second):
    return "same" if first is second else "other sitting" if first[0].person == second[0].person else "stranger"


def gets_the_id(pipeline, first, second, condition, pause):
    """Whether the second person has, in any frame, an id that the first had. None if either is not found."""
    visit = list(rng.permutation(first)[:3])
    if relation(first, second) == "stranger":
        later = photo(next(stare for stare in second if pose(stare) == pose(visit[-1])), condition)
    else:
        later = photo(rng.choice([stare for stare in second if pose(stare) not in map(pose, visit)]), condition)
        later = np.roll(later, rng.choice([-60, 60]), axis=1)
    pipeline.reset()
    stamp, ids = 0.0, []
    for image in [*(photo(stare, condition) for stare in visit), later]:
        stamp += pause * (image is later)
        ids.append(set())
        for _ in range(FRAMES):
            stamp += 1 / RATE
            ids[-1] |= {person.id for person in pipeline.process(image, stamp).people}
    earlier = set().union(*ids[:-1])
    return bool(ids[-1] & earlier) if ids[-1] and earlier else None


def outcomes(pipeline, halves, who, pause, condition, tries):
    for describer, sittings in halves:
        pairs = [pair for pair in product(sittings, sittings) if relation(*pair) == who] * tries
        with patch("nico_gaze.perception.faces.recognition.shipped_describer", return_value=describer):
            for first, second in pairs[:: 1 if condition in MAIN else 2]:
                yield gets_the_id(pipeline, first, second, condition, pause)


def split(people, sittings):
    names = sorted({sitting[0].person for sitting in sittings})
    for half in (names[::2], names[1::2]):
        describer = learn_describer({person: faces for person, faces in people.items() if person not in half})
        yield describer, [sitting for sitting in sittings if sitting[0].person in half]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    folders = [Path(folder) for folder in sys.argv[1:]]
    halves = list(split(flat_faces(read_faces(folders)), list(downward_sittings(find_stares(folders[0])))))
    pipeline = GazePipeline({"left": LENS})
    for case, (who, pause, conditions, tries) in CASES.items():
        for condition in conditions:
            tried = list(outcomes(pipeline, halves, who, pause, condition, tries))
            found = [outcome for outcome in tried if outcome is not None]
            share, lost = np.mean(found), len(tried) - len(found)
            print(f"{case}, {condition}: {share:.1%} of {len(found)} get the id; {lost} not found", flush=True)
