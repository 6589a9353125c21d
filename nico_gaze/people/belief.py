"""The model of what one person looks at. The same odds name a look's target, and teach their bias.

Each place is one piece of evidence, however often they return to it.
"""

import numpy as np

from nico_gaze.geometry.arrays import Numbers
from nico_gaze.people.bias import Bias
from nico_gaze.people.expectation import Expectation, Odds
from nico_gaze.people.hypotheses import UNJUDGED, UNLISTED, Hypotheses
from nico_gaze.people.likelihood import Measurement, Reading
from nico_gaze.people.places import MOST_PLACES, Place, Places
from nico_gaze.scene.targets import NO_TARGETS

WORK_ODDS = 2.3  # in favour of something unlisted, from the first return to a place, were all targets neglected
HINTED = 4.0  # the odds in favour of a target that the robot has just named
GRASPED = 30.0  # and of one that their hand has then taken hold of
DISOBEYED = 0.05  # for each steradian, after a prompt


def prompted_odds(hypotheses: Hypotheses, look: Measurement, is_asked: Numbers) -> Numbers:
    """For `Hypotheses.branched`. `is_asked` has one for each candidate."""
    obeyed = hypotheses.densities(look) * is_asked / max(is_asked.sum(), 1)
    return np.pad(obeyed, ((0, 0), (0, 1)), constant_values=DISOBEYED)[..., None]


class Belief:
    def __init__(self, start: Bias) -> None:
        self._start = self.bias = start
        self._places, self._targets = Places(), NO_TARGETS
        self._hypotheses = Hypotheses.before_any_look(start, MOST_PLACES)
        self._expectation = Expectation(self._hypotheses, self._places, self._targets)

    def probabilities(self, reading: Reading) -> Numbers:
        """One for each target. The rest is for none of them."""
        odds = self._odds(reading)
        return self._expectation.probabilities(reading, odds)

    def learn(self, reading: Reading, hinted: str = "") -> Place:
        """From a fixation that is over."""
        odds = self._odds(reading)
        place = self._repeated(odds)
        if place is None:
            place = self._add(reading, odds.answers)
        else:
            self._rejudge(reading, odds.answers, place)
        if place is not self._places.each[-1]:
            if not place.was_revisited:
                self._favour(place, [UNLISTED], WORK_ODDS**self._expectation.neglected)
            self._places.revisit(place)
        self._cue(place, reading, hinted, HINTED)
        return place

    def grasp(self, place: Place, reading: Reading, target: str) -> None:
        """The look that `learn` gave this place for led a hand to `target`."""
        if place in self._places.each:
            self._cue(place, reading, target, GRASPED)

    def prompt(self, reading: Reading, target: str) -> None:
        """From a look that was asked for. It overrules what was believed about its place."""
        if place := self._repeated(self._odds(reading)):
            self._places.forget([place])
        is_asked = np.isin(reading.candidates, reading.targets.named(target))
        self._add(reading, prompted_odds(self._hypotheses, reading.measurement, is_asked))
        self._conclude()

    def _cue(self, place: Place, reading: Reading, target: str, odds: float) -> None:
        """Only the strongest cue counts for a place, since its looks all err alike."""
        is_near = any(index in reading.candidates for index in reading.targets.named(target))
        if is_near and odds > place.cued:
            self._favour(place, self._targets.named(target), odds / place.cued)
            place.cued = odds
        self._conclude()

    def _odds(self, reading: Reading) -> Odds:
        if not reading.targets.lie_as(self._targets):
            self._targets = reading.targets
            for place in self._places.each:
                place.follow(reading.targets, reading.gaze.origin)
            self._expectation = Expectation(self._hypotheses, self._places, self._targets)
        return self._expectation.odds(reading, known_pitch=reading.measurement.jacobian[1] @ self._start.mean)

    def _conclude(self) -> None:
        self._expectation = Expectation(self._hypotheses, self._places, self._targets)
        self.bias = self._hypotheses.bias

    def _repeated(self, odds: Odds) -> Place | None:
        """The place that a look returns to, so that it holds no new evidence."""
        novel = np.vdot(odds.answers.sum(1), self._hypotheses.weights)
        return self._places.each[odds.returns.argmax()] if odds.returns.sum() > novel else None

    def _add(self, reading: Reading, answers: Numbers) -> Place:
        judged = [place for place in self._places.each if not self._is_unjudged(place)]
        place = self._places.add(reading)
        labels = np.broadcast_to(place.labels_for(reading), answers.shape[:2])
        self._hypotheses = self._hypotheses.branched(reading.measurement, answers, labels, place.slot).aged(self._start)
        # Where a fresh start has won, the earlier places were read with another bias.
        self._places.forget([earlier for earlier in judged if self._is_unjudged(earlier)])
        return place

    def _is_unjudged(self, place: Place) -> bool:
        return bool(self._hypotheses.probabilities @ (self._hypotheses.labels[:, place.slot] == UNJUDGED) > 0.5)

    def _rejudge(self, reading: Reading, answers: Numbers, place: Place) -> None:
        """A label may pass to a target that has arrived, and a missing one is given. No hypothesis gains weight."""
        old = self._hypotheses.labels[:, place.slot]
        is_open = np.isin(reading.candidates, place.arrivals) | (old == UNJUDGED)[:, None]
        if not is_open.any():
            return
        answers = answers / answers.sum(1, keepdims=True)
        answers[:, :-1] *= is_open[..., None]
        answers[:, -1] = np.maximum(1 - answers[:, :-1].sum(1), 0)  # the label stays
        labels = np.tile(place.labels_for(reading), (len(old), 1))
        labels[:, -1] = np.where(old == UNJUDGED, UNLISTED, old)
        self._hypotheses = self._hypotheses.branched(reading.measurement, answers, labels, place.slot)

    def _favour(self, place: Place, contents: list[int], odds: float) -> None:
        is_favoured = np.isin(place.indices_of(self._hypotheses.labels[:, place.slot]), contents)
        self._hypotheses = self._hypotheses.reweighted(np.where(is_favoured, odds, 1))
