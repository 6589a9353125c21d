"""What a person does in each trial of a pointing film, as a few poses that are each held for some frames."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Angles, Vector
from nico_gaze.perception.hands.joints import MIDDLE
from nico_gaze.scene.workspace import ROBOT, Table, TableObject
from nico_gaze.synthesis import gestures
from nico_gaze.synthesis.arm import UP, Arm, HandPose
from nico_gaze.synthesis.film import OWN_HAND, RATE

KINDS = ("point", "split", "none", "move", "point", "none", "point", "point", "point")


@dataclass(frozen=True, eq=False)
class Look:
    name: str
    target: Vector
    head: Angles
    eyes: Vector


@dataclass(frozen=True, eq=False)
class Act:
    pose: HandPose
    gesture: str = "resting"
    target: str | None = None


@dataclass(frozen=True, eq=False)
class State:
    look: Look
    hands: tuple[Act, ...]
    places: dict[str, Vector]  # of the objects

    def with_hand(self, index: int, act: Act) -> "State":
        return replace(self, hands=(*self.hands[:index], act, *self.hands[index + 1 :]))


def _on_the_way(start: HandPose, end: HandPose, share: float) -> HandPose:
    """A hand moves in an arc, and so clears the table."""
    return start.toward(end, share).moved(UP * 0.05 * np.sin(np.pi * share))


class Script:
    """`steps` are states with their numbers of frames, and `trials` is the truth about each trial."""

    def __init__(
        self,
        arms: list[Arm],
        table: Table,
        objects: tuple[TableObject, ...],
        robot: Vector,
        look: Callable[[str, Vector], Look],
        count: int,
        rng: np.random.Generator,
    ) -> None:
        self._arms, self._look, self._rng = arms, look, rng
        self._size, self._edge = objects[0].size[0], table.center[0] + table.size[0] / 2
        self._habits = gestures.Habits.draw(rng)
        self._handedness = 1 if rng.random() < 0.15 else -1
        rests = [gestures.FLAT + rng.beta(0.7, 1) * (gestures.FIST - gestures.FLAT) for _ in arms]
        hands = tuple(
            Act(gestures.resting(arm, shape, self._edge, rng)) for arm, shape in zip(arms, rests, strict=True)
        )
        self._home = State(look(ROBOT, robot), hands, {thing.id: np.array(thing.position) for thing in objects})
        self.steps: list[tuple[State, int]] = []
        self.trials: list[dict[str, Any]] = []

        names = rng.permutation(list(self._home.places)).tolist()
        idle = [(style, looks) for style in ("flat", "fist", "open") for looks in (ROBOT, OWN_HAND)]
        idle = [idle[index] for index in rng.permutation(len(idle))]
        # Objects are moved last, so that the workspace is right about them in all other trials.
        kinds = sorted(np.resize(KINDS, count).tolist(), key=lambda kind: kind == "move")
        self._hold(self._home, 1)
        for number, kind in enumerate(kinds):
            start, turn = self._now, kinds[:number].count(kind)
            self._hold(self._home, 0.8)
            if kind == "point":
                about = self._point(names[turn % len(names)], names[turn % len(names)])
            elif kind == "split":
                about = self._point(*rng.choice(names, 2, replace=False).tolist())
            else:
                about = self._idle(*idle[turn % len(idle)]) if kind == "none" else self._move()
            self._hold(self._home, 0.8)
            self.trials.append({"kind": kind, "start": start, "end": self._now, **about})

    @property
    def _now(self) -> float:
        return round(sum(frames for _, frames in self.steps) / RATE, 4)

    def _hold(self, state: State, seconds: float) -> None:
        self.steps.append((state, round(seconds * RATE)))

    def _speech(self) -> list[float]:
        """When "that one" is spoken, for a look that starts now: the eyes lead by up to a second."""
        start = self._now + self._rng.uniform(0.5, 1)
        return [round(start, 3), round(start + self._rng.uniform(0.45, 0.7), 3)]

    def _hand_for(self, place: Vector) -> int:
        """The nearer hand, or the one that they prefer."""
        middle = np.mean([arm.shoulder[1] for arm in self._arms])
        leaning = middle - place[1] + self._rng.normal(0.08 * self._handedness, 0.15)
        return [arm.side for arm in self._arms].index(1 if leaning > 0 else -1)

    def _point(self, seen: str, meant: str) -> dict[str, Any]:
        home, rng = self._home, self._rng
        look, index = self._look(seen, home.places[seen]), self._hand_for(home.places[meant])
        rest = home.hands[index].pose
        pose = gestures.pointing(self._arms[index], home.places[meant], look.eyes, self._habits, rng)
        speech, looking = self._speech(), replace(home, look=look)
        self._hold(looking, rng.uniform(0.15, 0.35))
        for share in (0.35, 0.75):
            self._hold(looking.with_hand(index, Act(_on_the_way(rest, pose, share), "moving")), 0.2)
        act = Act(pose, "pointing", meant)
        self._hold(looking.with_hand(index, act), rng.uniform(0.3, 0.9))
        self._hold(home.with_hand(index, act), rng.uniform(0.3, 0.8))
        self._hold(home.with_hand(index, Act(_on_the_way(rest, pose, 0.45), "moving")), 0.3)
        return {"looked_at": seen, "meant": meant, "speech": speech}

    def _idle(self, style: str, looks: str) -> dict[str, Any]:
        home, rng = self._home, self._rng
        index = int(rng.integers(2))
        halfway = state = home
        for hand in (0, 1) if style == "open" and rng.random() < 0.5 else (index,):
            arm, shape = self._arms[hand], gestures.FLAT if style == "flat" else gestures.FIST
            pose = gestures.showing(arm, rng) if style == "open" else gestures.resting(arm, shape, self._edge, rng)
            halfway = halfway.with_hand(hand, Act(_on_the_way(home.hands[hand].pose, pose, 0.5), "moving"))
            state = state.with_hand(hand, Act(pose, "open" if style == "open" else "resting"))
        if looks == OWN_HAND:
            knuckle = self._arms[index].joints(state.hands[index].pose)[MIDDLE[0]]
            state = replace(state, look=self._look(OWN_HAND, knuckle))
        self._hold(halfway, 0.25)
        speech = self._speech()
        self._hold(state, rng.uniform(1.7, 2.2))
        self._hold(halfway, 0.25)
        return {"looked_at": looks, "meant": None, "speech": speech, "style": style}

    def _move(self) -> dict[str, Any]:
        home, rng = self._home, self._rng
        name, index, grip, step = self._choose_move()
        rest, start = home.hands[index].pose, home.places[name]
        speech, state = self._speech(), replace(home, look=self._look(name, start))
        self._hold(state, rng.uniform(0.2, 0.4))
        above = replace(grip, shape=gestures.WIDE).moved(UP * 0.03)
        for share in (0.35, 0.7, 1):
            self._hold(state.with_hand(index, Act(_on_the_way(rest, above, share), "reaching", name)), 0.2)
        self._hold(state.with_hand(index, Act(grip, "touching", name)), rng.uniform(0.5, 0.8))
        for share, height in ((0, 0.03), (0.1, 0.07), (0.35, 0.1), (0.65, 0.1), (0.9, 0.05), (1, 0)):
            shift = share * step + UP * height
            look = replace(state.look, target=start + shift)  # the eyes follow it in a still head
            state = State(look, home.hands, home.places | {name: start + shift})
            act = Act(grip.moved(shift), "holding" if height else "touching", name)
            self._hold(state.with_hand(index, act), 0.23 if height else 0.5)
        self._home = replace(home, places=state.places)
        self._hold(self._home.with_hand(index, Act(_on_the_way(rest, above.moved(step), 0.6), "moving")), 0.3)
        return {"looked_at": name, "meant": name, "speech": speech}

    def _choose_move(self) -> tuple[str, int, HandPose, Vector]:
        """An object within reach, the hand and its grip, and the way to a free place on the table."""
        places, rng = self._home.places, self._rng
        resting = [arm.joints(act.pose) for arm, act in zip(self._arms, self._home.hands, strict=True)]
        moved_last = self.trials[-1]["meant"] if self.trials and self.trials[-1]["kind"] == "move" else None
        for _ in range(2000):
            name = str(rng.choice(list(places)))
            index = self._hand_for(places[name])
            arm = self._arms[index]
            step = np.array([*rng.uniform(-0.2, 0.2, 2), 0])
            end = places[name] + step
            room = np.linalg.norm(np.vstack([*places.values(), *resting]) - end, axis=1).min()
            if room < 0.1 or end[0] > self._edge - 0.1 or name == moved_last:
                continue
            if max(np.linalg.norm([places[name], end] - arm.shoulder, axis=1)) > arm.length + 0.15:
                continue
            grip = gestures.grasping(arm, places[name], self._size, rng)
            if all(0.5 < arm.stretch(pose) < 0.98 for pose in (grip, grip.moved(step))):
                return name, index, grip, step
        raise GazeError("this person can reach no object; choose another --seed")
