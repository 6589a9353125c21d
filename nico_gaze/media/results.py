"""Writing results as JSON Lines or CSV."""

import csv
import json
from collections.abc import Callable, Mapping
from typing import Any, TextIO

from scipy.spatial.transform import Rotation

from nico_gaze.attention.events import Event
from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.media.csv_files import as_text
from nico_gaze.scene.hands import Gesture, HandResult
from nico_gaze.scene.targets import Target, Targets

Record = dict[str, Any]

FRAME_COLUMNS = ["frame", "stamp", "source", "frame_id"]
PERSON_COLUMNS = ["id", "attended", "probability", "dwell", "sigma", "yaw", "pitch", "eyes_usable", "calibration_fits"]
PERSON_COLUMNS += ["personalised"]
LAST_COLUMNS = ["sigma_yaw", "sigma_pitch", "state", "calibration", "primary", "participant", "identity"]
VECTOR_COLUMNS = {"origin": "xyz", "direction": "xyz", "table_point": "xy", "head_orientation": "xyzw"}
HAND_COLUMNS = ["id", "person", "gesture", "target", "probability"]
HANDS_IN_A_ROW = 2


def _rounded(values: Numbers | None) -> Any:
    return None if values is None else values.round(6).tolist()


def _by_name(probabilities: Mapping[str | None, float]) -> dict[str, float]:
    return {target or "": round(value, 4) for target, value in probabilities.items()}


def _person_record(person: PersonResult) -> Record:
    return {
        "id": person.id,
        "origin": _rounded(person.origin),
        "direction": _rounded(person.direction),
        "sigma": round(person.sigma, 5),
        "sigma_yaw": round(person.sigma_yaw, 5),
        "sigma_pitch": round(person.sigma_pitch, 5),
        "table_point": _rounded(person.table_point),
        "state": person.state.value,
        "attended": person.attended,
        "probability": round(person.probability, 4),
        "probabilities": _by_name(person.probabilities),
        "dwell": round(person.dwell, 4),
        "table_covariance": _rounded(person.table_covariance),
        "yaw": round(person.yaw, 5),
        "pitch": round(person.pitch, 5),
        "head_orientation": _rounded(Rotation.from_matrix(person.head_rotation).as_quat()),
        "eyes_usable": person.eyes_usable,
        "eye_distance": person.eye_distance and round(person.eye_distance, 4),
        "calibration_fits": person.calibration_fits,
        "personalised": person.personalised,
        "calibration": round(person.calibration, 3),
        "primary": person.primary,
        "participant": person.participant,
        "identity": person.identity.value,
        "target_point": _rounded(person.target_point),
    }


def _hand_record(hand: HandResult) -> Record:
    return {
        "gesture": hand.gesture.value,
        "target": hand.target,
        "probability": round(hand.probability, 4),
        "person": hand.person,
        "id": hand.id,
        "probabilities": _by_name(hand.probabilities),
        "position": _rounded(hand.position),
        "fingertip": _rounded(hand.fingertip),
        "direction": _rounded(hand.direction),
        "range_sigma": round(hand.range_sigma, 4),
        "in_stereo": hand.in_stereo,
    }


def _object_record(thing: Target) -> Record:
    return {
        "id": thing.id,
        "position": _rounded(thing.position),
        "size": [round(float(side), 4) for side in thing.size],
        "confidence": round(float(thing.confidence), 2),
    }


def event_record(event: Event) -> Record:
    record = {"kind": event.kind, "person": event.person, "target": event.target}
    record |= {"stamp": round(event.stamp, 6), "time": round(event.time, 6)}
    if event.hand:
        record["hand"] = event.hand
    return record | ({"leader": event.leader, "latency": round(event.latency, 6)} if event.leader else {})


class Records:
    """Turns a recording's results into its lines."""

    def __init__(self, repeat_objects: bool, made_with: Record | None = None) -> None:
        """A line holds the problems and the robot's target only when they have changed.

        So it is with the objects, unless they are repeated.
        """
        self._repeat_objects, self._made_with = repeat_objects, made_with
        self._has_hands = bool(made_with and made_with.get("settings", {}).get("hands"))
        self._problems: set[str] | None = None
        self._number = 0
        self._robot_target = ""
        self._targets: Targets | None = None
        self._objects: list[Record] | None = None

    def next(self, source: str, result: Result) -> Record:
        record: Record = {
            "frame": self._number,
            "stamp": round(result.stamp, 6),
            "time": round(result.time, 6),
            "source": source,
            "frame_id": result.frame_id,
            "people": [_person_record(person) for person in result.people],
        }
        if self._has_hands or result.hands:
            record["hands"] = list(map(_hand_record, result.hands))
        if self._made_with and not self._number:
            record["made_with"] = self._made_with
        self._number += 1
        problems = {problem.key: problem for problem in result.problems if problem.is_fault}
        if problems.keys() != self._problems:
            record["problems"], self._problems = list(map(str, problems.values())), set(problems)
        if result.robot_target != self._robot_target:
            record["robot_target"] = self._robot_target = result.robot_target
        objects = self._objects
        if result.scene is not self._targets:
            objects = list(map(_object_record, result.objects))
        if self._repeat_objects or objects != self._objects:
            record["objects"] = objects
        self._targets, self._objects = result.scene, objects
        if result.events:
            record["events"] = list(map(event_record, result.events))
        return record


def json_writer(file: TextIO) -> Callable[[Record], None]:
    return lambda record: print(json.dumps(record), file=file, flush=True)


def _hand_cells(record: Record, person: int | None) -> list[object]:
    """Of their own hands and those of nobody in view. Gestures come first, and then their own."""
    others = {one["id"] for one in record["people"]} - {person}
    hands = [hand for hand in record.get("hands", ()) if hand["person"] not in others]
    hands.sort(key=lambda hand: (hand["gesture"] == Gesture.RESTING, hand["person"] != person, -hand["probability"]))
    hands += [{}] * HANDS_IN_A_ROW
    return [hand.get(name) for hand in hands[:HANDS_IN_A_ROW] for name in HAND_COLUMNS]


def csv_writer(file: TextIO) -> Callable[[Record], None]:
    """One row a person, and one for a frame without people."""
    writer = csv.writer(file)
    vectors = [(name, index, axis) for name, axes in VECTOR_COLUMNS.items() for index, axis in enumerate(axes)]
    vector_columns = [f"{name}_{axis}" for name, _, axis in vectors]
    columns = [*FRAME_COLUMNS, *PERSON_COLUMNS, *vector_columns, *LAST_COLUMNS, "time", "problems"]
    hand_columns = [f"hand_{number + 1}_{name}" for number in range(HANDS_IN_A_ROW) for name in HAND_COLUMNS]
    problems: list[str] = []
    has_hands: bool | None = None

    def write(record: Record) -> None:
        nonlocal has_hands
        if has_hands is None:
            has_hands = "hands" in record
            writer.writerow(columns + hand_columns * has_hands)
        problems[:] = record.get("problems", problems)
        for person in record["people"] or [{}]:
            cells = [record[name] for name in FRAME_COLUMNS] + [person.get(name) for name in PERSON_COLUMNS]
            cells += [person[name][index] if person.get(name) else None for name, index, _ in vectors]
            cells += [person.get(name) for name in LAST_COLUMNS]
            cells += [record["time"], " | ".join(problems)]
            cells += _hand_cells(record, person.get("id")) if has_hands else []
            writer.writerow(map(as_text, cells))
        file.flush()

    return write


RECORD_WRITERS = {".jsonl": json_writer, ".csv": csv_writer}
