"""mypy, without the third of its time in which Python searches the same live objects for garbage again and again."""

import gc

from mypy.__main__ import console_entry

gc.callbacks.append(lambda phase, _: gc.freeze() if phase == "stop" else None)
console_entry()
