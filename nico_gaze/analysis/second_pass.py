"""Reading a recording again, with what all of it taught about each person. The images are not needed for that."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nico_gaze.attention.result import Result
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.people.observer import Observer
from nico_gaze.people.stage import Gazes
from nico_gaze.people.surroundings import NOWHERE, Surroundings
from nico_gaze.pipeline import GazePipeline
from nico_gaze.scene.targets import NO_TARGETS


def second_pass(results: Iterable[tuple[str, Result]], pipeline: GazePipeline) -> Iterator[tuple[str, Result]]:
    """`results` are those of a pipeline with the setting `second_pass`, each with its source's name."""
    with tempfile.TemporaryFile() as spool:  # our own, so that a long recording takes no memory
        count, objects = 0, NO_TARGETS
        for source, result in results:
            people = [person.as_read for person in result.people if person.as_read]
            gazes = Gazes(result.tick, result.frame_id, result.located, result.cameras, people, result.problems)
            pickle.dump((source, gazes, None if result.scene is objects else result.scene, result.unnamed), spool)
            count, objects = count + 1, result.scene
        observers = defaultdict(Observer, pipeline.people.observers)
        for observer in observers.values():
            observer.rewind()

        pipeline.attention, objects = AttentionStage(pipeline.rig, pipeline.settings), NO_TARGETS
        spool.seek(0)
        for _ in range(count):
            source, gazes, changed, unnamed = pickle.load(spool)
            objects = changed or objects
            around = Surroundings.of(pipeline.rig, gazes.cameras, objects) if gazes.located else NOWHERE
            learns, people = pipeline.settings.self_calibration, []
            for gaze in gazes.people:
                theirs = around.for_person(gaze.id, gazes.people, unnamed)
                people.append(observers[gaze.id].judge(gaze, gazes.viewpoint, theirs, gazes.time, learns))
            yield source, pipeline.attention.attend(replace(gazes, people=people), objects, unnamed)
