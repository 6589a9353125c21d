"""Reading a recording again, with what all of it taught about each person. The images are not needed for that."""

import bisect
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nico_gaze.attention.result import Result
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.people.correction import Correction
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.stage import Gazes
from nico_gaze.pipeline import GazePipeline
from nico_gaze.scene.targets import NO_TARGETS


def _as_read(person: PersonGaze) -> PersonGaze:
    return person.as_read or PersonGaze(**{name: getattr(person, name) for name in PersonGaze.__dataclass_fields__})


def second_pass(results: Iterable[tuple[str, Result]], pipeline: GazePipeline) -> Iterator[tuple[str, Result]]:
    """`results` are those of a pipeline with the setting `second_pass`, each with its source's name."""
    with tempfile.TemporaryFile() as spool:  # our own, so that a long recording takes no memory
        count, objects = 0, NO_TARGETS
        for source, result in results:
            people = list(map(_as_read, result.people))
            gazes = Gazes(result.stamp, result.frame_id, result.located, result.cameras, people, result.problems)
            pickle.dump((source, gazes, None if result.scene is objects else result.scene), spool)
            count, objects = count + 1, result.scene
        hindsight = {id: [*learner.hindsight()][::-1] for id, learner in pipeline.people.learners.items()}

        def corrected(gaze: PersonGaze, gazes: Gazes) -> PersonGaze:
            steps = hindsight.get(gaze.id, [(gazes.stamp, Correction())])
            place = bisect.bisect(steps, gazes.stamp, key=lambda step: step[0]) - 1
            return steps[place][1].apply(gaze, gazes.viewpoint)

        pipeline.attention, objects = AttentionStage(pipeline.rig, pipeline.settings), NO_TARGETS
        spool.seek(0)
        for _ in range(count):
            source, gazes, changed = pickle.load(spool)
            objects = changed or objects
            gazes = replace(gazes, people=[corrected(gaze, gazes) for gaze in gazes.people])
            yield source, pipeline.attention.attend(gazes, objects)
