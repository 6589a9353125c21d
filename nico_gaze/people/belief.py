"""The model of what one person looks at. The same odds name a look's target, and teach their bias.

A look either returns to a place that they have looked at, or goes to a new one. A new place is a target or something
unlisted. Each place is one piece of evidence, however often they return to it.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from nico_gaze.geometry.arrays import Numbers, Vector
from nico_gaze.people.bias import Bias
from nico_gaze.people.hypotheses import UNJUDGED, UNLISTED, UNLISTED_LEVELS, Hypotheses
from nico_gaze.people.likelihood import Measurement, Reading
from nico_gaze.people.places import MOST_PLACES, Place, Places
from nico_gaze.scene.moves import MoveDetector
from nico_gaze.scene.targets import Kind, Targets

RETURNING = 0.6  # the share of looks that return, once there are several places
ROBOT_WEIGHT = 2.0  # over an object's
TAKEN = 0.15  # the weight left to a target that has been found at another place
# Hands, paper and phones mostly lie nearer to the person than any target does.
NEARER = 4.5  # times as many unlisted things lie there
SOFTNESS = 0.03  # radians over which that sets in
# Somebody who keeps returning to a few places, and neglects the other targets, is probably at work on something.
WORK_ODDS = 2.0  # in favour of an unlisted thing, from each of the first two returns, were all targets neglected
BESIDE = (0.08, 0.33)  # the chance that a return is to something right beside its target: if none is neglected; if all
HINTED = 4.0  # the odds in favour of a target that the robot has just named
DISOBEYED = 0.05  # for each steradian, after a prompt


def prompted_odds(hypotheses: Hypotheses, look: Measurement, is_asked: Numbers) -> Numbers:
    """For `Hypotheses.branched`. `is_asked` has one for each candidate."""
    obeyed = hypotheses.densities(look) * is_asked / is_asked.sum()
    return np.pad(obeyed, ((0, 0), (0, 1)), constant_values=DISOBEYED)[..., None]


@dataclass(frozen=True)
class _Odds:
    """Of one gaze."""

    targets: Numbers  # that it is a new place: for each hypothesis and candidate
    unlisted: Numbers  # and for each hypothesis and level
    scale: Numbers  # multiplies both: for each hypothesis and level
    returns: Numbers  # for each place

    @property
    def answers(self) -> Numbers:
        """That it is a new place, as `Hypotheses.branched` takes them."""
        return np.hstack([self.targets[..., None] * self.scale[:, None], (self.unlisted * self.scale)[:, None]])


class Belief:
    _hypotheses: Hypotheses  # set by `_take`

    def __init__(self, start: Bias) -> None:
        self._start = self.bias = start
        self._places = Places()
        self._moves = MoveDetector()  # its targets are those that the labels index
        self._take(Hypotheses.before_any_look(start, MOST_PLACES))

    def probabilities(self, reading: Reading) -> Numbers:
        """One for each target, and a last one for none of them."""
        odds = self._odds(reading)
        weights = self._hypotheses.weights * odds.scale
        new = np.zeros(len(reading.targets.ids) + 1)
        new[reading.candidates] = weights.sum(1) @ odds.targets
        new[UNLISTED] = np.vdot(weights, odds.unlisted)
        least, most = BESIDE
        beside = min(reading.clutter, 1) * (least + (most - least) * self._neglected) * self._places.is_return
        returned = ((1 - beside) * odds.returns) @ self._label_shares[self._places.slots]
        total = new * (1 + returned[UNJUDGED] / new.sum())  # a place that has no label is judged like a new one
        total[:UNLISTED] += returned[:UNJUDGED]
        total[UNLISTED] += returned[UNLISTED] + beside @ odds.returns
        return total / total.sum()

    def learn(self, reading: Reading, hinted: str = "") -> None:
        """From a fixation that is over."""
        odds = self._odds(reading)
        answers, place = odds.answers, self._repeated(reading, odds)
        if place is None:
            answers += self._inherited(reading, odds.returns)[..., None]
            place = self._add(reading, answers)
        else:
            self._rejudge(reading, answers, place.slot)
            if place is not self._places.each[-1]:
                self._return_to(place)
        if hinted and hinted != place.hinted:
            place.hinted = hinted
            self._favour(place, reading.targets.named(hinted), HINTED)
        self.bias = self._hypotheses.bias

    def prompt(self, reading: Reading, target: str) -> None:
        """From a look that was asked for. It overrules what was believed about its place."""
        odds = self._odds(reading)
        if place := self._repeated(reading, odds):
            self._places.forget([place.slot])
            self._unjudge([place.slot])
        is_asked = np.isin(reading.candidates, reading.targets.named(target))
        self._add(reading, prompted_odds(self._hypotheses, reading.measurement, is_asked))
        self.bias = self._hypotheses.bias

    def _odds(self, reading: Reading) -> _Odds:
        self._follow(reading.targets, reading.gaze.origin)
        places, unlisted = len(self._places.each), reading.clutter * UNLISTED_LEVELS
        below_all = reading.below_all - self._hypotheses.means @ reading.measurement.jacobian[1]
        is_nearer = expit(below_all / SOFTNESS - 2)
        each_place = RETURNING / (places + 2)
        return _Odds(
            targets=self._target_weights[:, reading.candidates] * self._hypotheses.densities(reading.measurement),
            unlisted=unlisted * (1 + (NEARER - 1) * is_nearer[:, None]),
            scale=(1 - each_place * places) / (self._total_weights[:, None] + unlisted),
            returns=each_place * self._places.densities(reading),
        )

    def _repeated(self, reading: Reading, odds: _Odds) -> Place | None:
        """The place whose look this one repeats, so that it holds no new evidence."""
        repeats = odds.returns * self._places.with_same_head(reading)
        novel = (odds.answers.sum(1) * self._hypotheses.weights).sum() + (odds.returns - repeats).sum()
        return self._places.each[repeats.argmax()] if repeats.sum() > novel else None

    def _inherited(self, reading: Reading, returns: Numbers) -> Numbers:
        """The odds that returns give to each hypothesis and answer."""
        labels = self._hypotheses.labels[:, None, self._places.slots]
        return (labels == np.append(reading.candidates, UNLISTED)[:, None]) @ returns

    def _add(self, reading: Reading, answers: Numbers) -> Place:
        place, was_judged = self._places.add(reading), self._label_shares[:, UNJUDGED] < 0.5
        labels = np.broadcast_to(np.append(reading.candidates, UNLISTED), answers.shape[:2])
        self._take(self._hypotheses.branched(reading.measurement, answers, labels, place.slot).aged(self._start))
        # Where a fresh start has won, the earlier places were read with another bias.
        self._places.forget(np.flatnonzero(was_judged & (self._label_shares[:, UNJUDGED] >= 0.5)))
        return place

    def _return_to(self, place: Place) -> None:
        self._places.revisit(place)
        if place.returns <= 2:
            self._favour(place, [UNLISTED], WORK_ODDS**self._neglected)

    def _favour(self, place: Place, labels: list[int], odds: float) -> None:
        is_favoured = np.isin(self._hypotheses.labels[:, place.slot], labels)
        self._take(self._hypotheses.reweighted(np.where(is_favoured, odds, 1)))

    def _rejudge(self, reading: Reading, answers: Numbers, slot: int) -> None:
        """Hypotheses that have no label for the place get one. None gains weight from that."""
        known = self._hypotheses.labels[:, slot]
        is_judged = known != UNJUDGED
        if is_judged.all():
            return
        answers[is_judged] = 0
        answers[is_judged, -1] = 1
        labels = np.where(is_judged[:, None], known[:, None], np.append(reading.candidates, UNLISTED))
        answers /= answers.sum(1, keepdims=True)
        self._take(self._hypotheses.branched(reading.measurement, answers, labels, slot))

    def _follow(self, targets: Targets, eyes: Vector) -> None:
        """Where a target has come, gone or moved, the places near it are judged anew."""
        if moves := self._moves.update(targets):
            # Negative labels index from the end, and stay as they are.
            renumbered = np.append(np.where(moves.stays, moves.indices, UNJUDGED), [UNJUDGED, UNLISTED])
            self._hypotheses = replace(self._hypotheses, labels=renumbered[self._hypotheses.labels])
            self._unjudge(self._places.near(moves.points, eyes))

    def _unjudge(self, slots: Numbers | list[int]) -> None:
        labels = self._hypotheses.labels.copy()
        labels[:, slots] = UNJUDGED
        self._take(replace(self._hypotheses, labels=labels))

    def _take(self, hypotheses: Hypotheses) -> None:
        """Also works out what every frame needs of them. Negative labels index the last two columns."""
        self._hypotheses, columns = hypotheses, len(self._moves.targets.ids) + 2
        cells = hypotheses.labels % columns + columns * np.arange(MOST_PLACES)
        shares = np.bincount(cells.ravel(), hypotheses.probabilities.repeat(MOST_PLACES), MOST_PLACES * columns)
        self._label_shares = shares.reshape(MOST_PLACES, columns)
        left = np.ones((len(hypotheses.labels), columns))
        np.put_along_axis(left, hypotheses.labels[:, self._places.slots], TAKEN, 1)
        weights = [ROBOT_WEIGHT if target.kind is Kind.ROBOT else 1.0 for target in self._moves.targets.each]
        self._target_weights = left[:, :-2] * weights
        self._neglected = float(hypotheses.probabilities @ (left[:, :-2] == 1).sum(1)) / max(columns - 2, 1)
        self._total_weights = self._target_weights.sum(1)
