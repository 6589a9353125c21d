"""Results with people and hands, written by hand."""

import json

import numpy as np
from support import gaze_at, tick

from nico_gaze.attention.history import History
from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.geometry.pose import Pose
from nico_gaze.media.results import Records
from nico_gaze.scene.hands import Gesture, HandResult
from nico_gaze.scene.targets import Kind, Target, Targets

NAMES = ["mug", "cup", "box"]
SCENE = Targets.of(
    Target(name, Kind.OBJECT, Pose(np.eye(3), np.array([0.4, 0.2 * index, 0])), (0.05, 0.05, 0.05))
    for index, name in enumerate(NAMES)
)
JOINTS = np.linspace([0.7, 0, 0.2], [0.5, 0, 0.1], 21)


def _with_nothing(chances):
    return chances | {None: 1 - sum(chances.values())}


def person(id=1, on_table=True, **chances):
    """What `chances` leave over is for "nothing". Person 1 is primary."""
    fields = vars(gaze_at((0.4, 0, 0), id=id)) | {"probabilities": _with_nothing(chances), "primary": id == 1}
    return PersonResult(**fields, table_point=np.array([0.4, 0, 0]) if on_table else None)


def hand(gesture="pointing", id=1, person=None, **chances):
    chances = _with_nothing(chances)
    target = max(chances, key=chances.get)
    meaning = Gesture(gesture), target, chances[target], person, {} if gesture == "resting" else chances
    return HandResult(id, 0.0, JOINTS, np.zeros(3), 0.05, False, *meaning)


def results_of(*script, rate=30):
    """Each step of the script is its seconds, and then the people and hands in view."""
    steps = [seen for seconds, *seen in script for _ in range(round(seconds * rate))]
    results = []
    for number, seen in enumerate(steps):
        people, hands = ([one for one in seen if isinstance(one, kind)] for kind in (PersonResult, HandResult))
        results.append(Result(tick(number / rate), "table", True, {}, people, (), SCENE, SCENE, None, (), hands=hands))
    return results


def history_of(*script, rate=30):
    history = History()
    for result in results_of(*script, rate=rate):
        history.see(result)
    return history


def save(path, results, hands=True):
    records = Records(False, {"settings": {"hands": hands}})
    path.write_text("".join(json.dumps(records.next("", result)) + "\n" for result in results))
    return path
