"""How likely a thing is to be what the user calls it: a softmax between that name and all other everyday things."""

import math
import re
from collections.abc import Sequence

import numpy as np

from nico_gaze.finding.colours import colour_fit, without_colour
from nico_gaze.finding.vocabulary import EVERYDAY, Family, Term
from nico_gaze.geometry.arrays import Image, Numbers

# In the detector's logits.
TEMPERATURE = 0.35
LISTED = 0.8  # in a name's favour, because what is listed is more often on the table than what is not
RIGHT_COLOUR = 0.3  # in its favour too, because most rivals would have had another colour
SAME_SHAPE = 1.0  # off a rival of its own shape, because the detector hardly tells one bottle from another

_SURROUNDINGS = np.flatnonzero([term.family is Family.SURROUNDINGS for term in EVERYDAY])
_HANDS = np.flatnonzero([term.kind == "hand" for term in EVERYDAY])
_KIND_STARTS = np.sort(np.unique([term.kind for term in EVERYDAY], return_index=True)[1])


def _words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"\w+", text.lower())]


def terms_for(name: str) -> list[Term]:
    """The everyday terms that say the same: "can of crisps" is a crisps can, and "striped sock" a sock."""
    words = set(_words(name))
    noun = _words(re.split(r" (?:of|with|for) ", name.lower())[0])[-1:]
    fitting = [term for term in EVERYDAY if set(noun) <= set(_words(term.text)) <= words]
    if fitting:
        return [max(fitting, key=lambda term: len(_words(term.text)))]
    return [term for term in EVERYDAY if words and words <= set(_words(term.text))]  # "milk" is a carton or a bottle


def _handicap(rival: Term, terms: Sequence[Term]) -> float:
    """A synonym or a more general word is no rival at all, and nor is a word as vague as "toy"."""
    is_general = rival.kind == rival.general
    is_kin = any(term.general == rival.general for term in terms)
    if _supports(rival, terms) or (is_general and (is_kin or rival.family is Family.CATEGORY)):
        return math.inf
    return SAME_SHAPE if is_kin and rival.family is Family.SHAPE else 0.0


def _supports(other: Term, terms: Sequence[Term]) -> bool:
    """A synonym does, and so does a more special kind: a tennis ball is a ball."""
    return any(term.kind in (other.kind, other.general) for term in terms)


def handness(logits: Numbers) -> Numbers:
    """The logit of a hand, or minus infinity where another word fits better."""
    best = logits[..., _HANDS].max(-1)
    return np.where(best >= logits.max(-1), best, -np.inf)


class Names:
    """Logits are those of `EVERYDAY`, followed by those of `texts`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.listed = list(dict.fromkeys(names))
        self.texts = list(dict.fromkeys([*names, *map(without_colour, names)]))
        self._columns = {text: len(EVERYDAY) + index for index, text in enumerate(self.texts)}
        self._supporters: dict[str, list[int]] = {}
        self._handicaps: dict[str, Numbers] = {}
        for name in self.listed:
            kind = without_colour(name)  # the rivals have no colour either, and the pixels tell it better
            terms = terms_for(kind)
            supporters = [index for index, other in enumerate(EVERYDAY) if _supports(other, terms)]
            self._supporters[name] = [self._columns[name], self._columns[kind], *supporters]
            self._handicaps[name] = np.array([_handicap(rival, terms) for rival in EVERYDAY])

    def objectness(self, logits: Numbers) -> Numbers:
        """The best logit of any object, or minus infinity where a person or the furniture fits better."""
        best = np.delete(logits, _SURROUNDINGS, -1).max(-1)
        return np.where(best >= logits[..., _SURROUNDINGS].max(-1), best, -np.inf)

    def odds(self, logits: Numbers, middle: Image, nothing: float) -> dict[str, float]:
        """For each name. `middle` is the thing's picture, and `nothing` the logit of there being no thing at all."""
        odds = {}
        for name in self.listed:
            colour = colour_fit(name, middle)
            own = logits[self._supporters[name]].max() + LISTED + (0 if colour is None else RIGHT_COLOUR)
            rivals = np.maximum.reduceat(logits[: len(EVERYDAY)] - self._handicaps[name], _KIND_STARTS)
            against = float(np.exp((np.append(rivals, nothing) - own) / TEMPERATURE).sum())
            share = 1.0 if colour is None else colour  # of the probability of its kind
            odds[name] = share / (against + (1 - share))
        return odds

    def fit(self, name: str, logits: Numbers) -> float:
        """Of its very words, on the scale of log odds. It decides between two names for one kind of thing."""
        return float(logits[self._columns[name]]) / TEMPERATURE if name in self._columns else 0.0
