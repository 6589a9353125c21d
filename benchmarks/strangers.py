"""How often two photos of a set that was never trained on pass for one person: python benchmarks/strangers.py AFLW2000

Every pair of its near-frontal faces counts as two strangers. A few people are in it more than once, so the shares are a
little too high.
"""

import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from face_conditions import CONDITIONS

from nico_gaze.datasets.whole_faces import portrait_view_of
from nico_gaze.media.sources import image_files, read_image
from nico_gaze.perception.faces.appearance import shipped_describer
from nico_gaze.perception.faces.flat_face import lay_flat, to_camera
from nico_gaze.perception.faces.mesh_finder import MeshFinder
from nico_gaze.perception.faces.recognition import LATE, SOON, SURE

FRONTAL = np.cos(np.radians(30))

if __name__ == "__main__":
    cv2.setNumThreads(1)
    finder, looks = MeshFinder(), defaultdict(list)
    for path in image_files(Path(sys.argv[1])):
        image, lens = portrait_view_of(read_image(path))
        fit = next(finder.search(image, lens, 1, at_once=True, wanted=lambda _: True), None)
        if fit is None or to_camera(fit.points)[0] < FRONTAL:
            continue
        for condition in list(CONDITIONS)[:4]:
            changed = CONDITIONS[condition](image, lens.project(fit.points))
            if found := finder.follow(changed, lens, fit.view, is_aimed=False):
                looks[condition].append(shipped_describer().describe(lay_flat(changed, lens, found.points)))
    for condition, faces in looks.items():
        evidence = np.array([one.evidence(other) for one, other in combinations(faces, 2)])
        late, soon = (np.mean(prior + evidence >= SURE) for prior in (LATE, SOON))
        print(f"{condition}, {len(faces)} faces: {late:.1%} after 30 s, and {soon:.1%} in the seat after 3 s")
