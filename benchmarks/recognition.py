"""Who keeps an id on Pointing'04: python benchmarks/recognition.py POINTING04 PORTRAITS

The people are split in two halves, and each half is told apart by what was learned from the other and the portraits.
A visit is three photos of a person. They return after a minute with another photo, or another person comes at once.
"""

import sys
from itertools import product
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from nico_gaze import GazePipeline
from nico_gaze.datasets.pointing import LENS, find_stares
from nico_gaze.evaluation.stares import downward_sittings
from nico_gaze.media.sources import read_image
from nico_gaze.training.appearance import learn_describer, read_complexions

TRIES, FRAMES, RATE = 3, 6, 10
rng = np.random.default_rng(0)


def keeps_the_id(pipeline: GazePipeline, first: list, second: list, pause: float) -> bool:
    pipeline.reset()
    visit = [first[index] for index in rng.permutation(len(first))[:3]]
    later = rng.permutation([stare for stare in second if stare not in visit])[0]
    stamp, ids = 0.0, []
    for stare in (*visit, later):
        stamp += pause * (stare is later)
        image = read_image(stare.path)
        for _ in range(FRAMES):
            stamp += 1 / RATE
            person = pipeline.process(image, stamp).primary
        ids.append(person and person.id)
    return ids[-1] is not None and ids[-1] == ids[-2]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    folder, portraits = map(Path, sys.argv[1:])
    complexions, sittings = read_complexions([folder, portraits]), list(downward_sittings(find_stares(folder)))
    people, pipeline = sorted({sitting[0].person for sitting in sittings}), GazePipeline({"left": LENS})
    outcomes = {"the same sitting": [], "their other sitting": [], "another person": []}
    for half in (people[::2], people[1::2]):
        describer = learn_describer({person: faces for person, faces in complexions.items() if person not in half})
        theirs = [sitting for sitting in sittings if sitting[0].person in half]
        with patch("nico_gaze.perception.faces.appearance.shipped_describer", return_value=describer):
            for first, second in product(theirs, theirs):
                if first[0].person != second[0].person:
                    outcomes["another person"] += [keeps_the_id(pipeline, first, second, 0) for _ in range(TRIES)]
                else:
                    case = "the same sitting" if first is second else "their other sitting"
                    outcomes[case] += [keeps_the_id(pipeline, first, second, 60) for _ in range(3 * TRIES)]
    for case, kept in outcomes.items():
        print(f"{case}: {np.mean(kept):.1%} of {len(kept)} get the first person's id")
