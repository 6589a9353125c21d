"""One label of a human coder, whatever program it came from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Label:
    target: str
    start: float  # seconds from the first frame
    end: float
    other_words: tuple[str, ...] = ()  # that may name the target instead: BORIS's modifiers, or ELAN's translations
