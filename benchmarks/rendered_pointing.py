"""Hands and `referent` on rendered people: python benchmarks/rendered_pointing.py FOLDER [--cameras one|stereo]

FOLDER is from `nico-gaze synthesize pointing`, or is one person's folder in that. Each person is one film, which is
read with and without hands. A pose is held for several frames, so frames are not independent: trials are.
"""

import argparse
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from nico_gaze import GazePipeline
from nico_gaze.attention.referent import Referent
from nico_gaze.attention.result import Result
from nico_gaze.geometry.directions import angle_between, unit
from nico_gaze.perception.hands.joints import INDEX, PALM
from nico_gaze.scene.hands import Gesture, HandResult
from nico_gaze.synthesis.film import OWN_HAND, Truth, read_film, read_lines

ASKED_AFTER = 0.3  # seconds from the end of "that one" until a speech recogniser has it
SAME_HAND = np.radians(7)  # as the camera sees them, since one camera hardly knows the distance
SURE = 0.9
UNSEEN = "not found"


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({np.mean(flags):.0%})" if flags else "none"


def centimetres(errors: list[float]) -> str:
    return "median {:.1f} cm, 90% within {:.1f} cm".format(*100 * np.quantile(errors, [0.5, 0.9])) if errors else "none"


def verdict(answer: str | None, truth: str | None) -> str:
    return "none" if answer is None else "right" if answer == truth else "wrong"


def tally(verdicts: list[str]) -> str:
    return ", ".join(f"{verdicts.count(word)} {word}" for word in ("right", "wrong", "none"))


def matched(found: list[HandResult], true_hands: list[Truth]) -> list[HandResult | None]:
    """For each true hand, the one that was found in its direction."""
    pairs = []
    for hand in found:
        for index, true in enumerate(true_hands):
            rays = np.array([hand.position, np.array(true["joints"])[PALM].mean(0)]) - hand.viewpoint
            pairs.append((float(angle_between(*unit(rays))), index, hand))
    matches: list[HandResult | None] = [None] * len(true_hands)
    for angle, index, hand in sorted(pairs, key=lambda pair: pair[0]):
        if angle < SAME_HAND and matches[index] is None and not any(hand is taken for taken in matches):
            matches[index] = hand
    return matches


class Scores:
    """Of one way to run the pipeline, over all people."""

    def __init__(self) -> None:
        self.referents: dict[str, list[tuple[Truth, Referent]]] = defaultdict(list)  # by the kind of trial
        self.gestures: dict[str, Counter[str]] = defaultdict(Counter)  # by the true gesture, as are the targets
        self.targets: dict[str, list[str]] = defaultdict(list)
        self.errors: dict[str, list[float]] = defaultdict(list)
        self.flags: dict[str, list[bool]] = defaultdict(list)

    def see(self, result: Result, truth: Truth, trial: Truth | None) -> None:
        if truth["looking_at"] == OWN_HAND:
            self.flags["own hand"].append(result.attended in truth["objects"])
        if trial and trial["kind"] == "none":
            self.flags["idle"].append(any(hand.target for hand in result.hands))
        if (held := truth["held"]) and (place := result.scene.position_of(held)) is not None:
            self.errors["held object"].append(float(np.linalg.norm(place - truth["objects"][held])))
        matches = matched(list(result.hands), truth["hands"])
        self.flags["stray"].append(len(result.hands) > sum(hand is not None for hand in matches))
        for true, hand in zip(truth["hands"], matches, strict=True):
            self.gestures[true["gesture"]][hand.gesture if hand else UNSEEN] += 1
            self.targets[true["gesture"]].append(verdict(hand.target if hand else None, true["target"]))
            if hand and true["gesture"] != "moving":
                joints = np.array(true["joints"])
                self.errors["palm"].append(float(np.linalg.norm(hand.position - joints[PALM].mean(0))))
                self.errors["fingertip"].append(float(np.linalg.norm(hand.fingertip - joints[INDEX[-1]])))
                if hand.target and hand.probability > SURE:
                    self.flags["sure"].append(hand.target == true["target"])

    def verdicts(self, kind: str) -> list[str]:
        return [verdict(answer.target, trial["meant"]) for trial, answer in self.referents[kind]]

    def print_referents(self) -> None:
        pointed = self.verdicts("point")
        print(f"  look and point: {tally(pointed)}; right in {share([word == 'right' for word in pointed])}")
        if split := self.referents["split"]:
            leading = [
                {one.target for one in answer.ranking[:2]} == {trial["looked_at"], trial["meant"]}
                for trial, answer in split
            ]
            highest = [max((one.probability for one in answer.ranking), default=0) for _, answer in split]
            print(f"  look at one, point at another: both lead in {share(leading)};", end=" ")
            print(f"highest probability median {np.median(highest):.2f}, at most {max(highest):.2f}")
        print(f"  nothing meant: an object in {share([word != 'none' for word in self.verdicts('none')])} trials")
        print(f"  reach and move: {tally(self.verdicts('move'))}")
        answers = [pair for kind in ("point", "none", "move") for pair in self.referents[kind]]
        sure = [one.target == trial["meant"] for trial, one in answers if one.target and one.probability > SURE]
        print(f"  referents over {SURE} that are right: {share(sure)}")
        print(f"  looks at their own hand given to an object: {share(self.flags['own hand'])} frames")
        print(f"  held object's error: {centimetres(self.errors['held object'])}")

    def print_hands(self) -> None:
        print(f"  nothing meant: a hand has a target in {share(self.flags['idle'])} frames")
        print(f"  a hand where there is none: {share(self.flags['stray'])} frames")
        print(f"  hands' targets over {SURE} that are right: {share(self.flags['sure'])} frames")
        for part in ("palm", "fingertip"):
            print(f"  {part}'s error: {centimetres(self.errors[part])}")
        answers = [*(gesture.value for gesture in Gesture), UNSEEN]
        print(f"  {'true gesture':12}", *(f"{answer:>9}" for answer in answers), "  target")
        for true, counts in sorted(self.gestures.items()):
            # A hand on its way to or from a pose has no right answer.
            targets = "" if true == "moving" else tally(self.targets[true])
            print(f"  {true:12}", *(f"{counts[answer]:9}" for answer in answers), f"  {targets}")


def read_person(folder: Path, scores: dict[tuple[str, bool], Scores]) -> None:
    trials = read_lines(folder / "trials.jsonl")
    unasked = list(trials)
    with ExitStack() as stack:
        pipelines = {}
        for cameras, hands in scores:
            right_lens = folder / "right.yaml" if cameras == "stereo" else None
            pipeline = GazePipeline.from_files(folder / "left.yaml", folder / "workspace.yaml", right_lens, hands=hands)
            pipelines[cameras, hands] = stack.enter_context(closing(pipeline))
        for stamp, left, right, truth in read_film(folder):
            trial = next((trial for trial in trials if trial["start"] <= stamp < trial["end"]), None)
            asked = unasked.pop(0) if unasked and stamp >= unasked[0]["speech"][1] + ASKED_AFTER else None
            for (cameras, hands), pipeline in pipelines.items():
                result = pipeline.process(left, stamp, right if cameras == "stereo" else None)
                scores[cameras, hands].see(result, truth, trial)
                if asked:
                    scores[cameras, hands].referents[asked["kind"]].append((asked, pipeline.referent(*asked["speech"])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cameras", nargs="+", choices=["one", "stereo"], default=["one", "stereo"])
    options = parser.parse_args()
    people = sorted(path.parent for path in options.folder.rglob("truth.jsonl"))
    if not people:
        parser.error(f"{options.folder} holds no finished film")
    scores = {(cameras, hands): Scores() for cameras in options.cameras for hands in (False, True)}
    for folder in people:
        read_person(folder, scores)
    print(f"Rendered people: {len(people)}")
    for (cameras, hands), score in scores.items():
        print(f"\n{'Stereo' if cameras == 'stereo' else 'One camera'}, {'with hands' if hands else 'gaze alone'}")
        score.print_referents()
        if hands:
            both, alone = (scores[cameras, used].verdicts("point") for used in (True, False))
            errors = [len(words) - words.count("right") for words in (both, alone)]
            print("  look and point: {} errors (wrong or none), against {} of gaze alone".format(*errors))
            score.print_hands()


if __name__ == "__main__":
    main()
