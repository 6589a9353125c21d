"""What happens over time. Everything that starts also ends."""

import math
from dataclasses import dataclass

from nico_gaze.defaults import Word


class EventKind(Word):
    LOOK_STARTED = "look_started"
    LOOK_ENDED = "look_ended"
    EYE_CONTACT_STARTED = "eye_contact_started"
    EYE_CONTACT_ENDED = "eye_contact_ended"
    SHARED_ATTENTION_STARTED = "shared_attention_started"
    SHARED_ATTENTION_ENDED = "shared_attention_ended"
    PERSON_ARRIVED = "person_arrived"
    PERSON_LEFT = "person_left"
    POINTING_STARTED = "pointing_started"
    POINTING_ENDED = "pointing_ended"
    REACHING_STARTED = "reaching_started"
    REACHING_ENDED = "reaching_ended"
    TOUCHING_STARTED = "touching_started"
    TOUCHING_ENDED = "touching_ended"
    HOLDING_STARTED = "holding_started"
    HOLDING_ENDED = "holding_ended"


@dataclass(frozen=True)
class Event:
    kind: EventKind
    person: int  # 0 for the gesture of a hand whose owner is not known
    target: str  # empty for an arrival or a leaving
    time: float = math.nan  # when it happened, in seconds from the first frame; it is known a little later
    leader: str = ""  # at the start of shared attention, who looked first: `robot` or `person`
    latency: float = 0.0  # and the seconds until the other followed
    stamp: float = math.nan  # the same moment by the images' stamps
    hand: int = 0  # a gesture's; its end names the same hand, person and target as its start
