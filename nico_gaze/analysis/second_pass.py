"""Reading a recording again, with what all of it taught about each person. The images are not needed for that."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from nico_gaze.attention.result import Result
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.people.gaze import Identity, PersonGaze
from nico_gaze.people.observer import Observer
from nico_gaze.people.roster import Earlier, identity_problems
from nico_gaze.people.stage import Gazes
from nico_gaze.people.surroundings import NOWHERE, Surroundings
from nico_gaze.pipeline import GazePipeline
from nico_gaze.problems import Cause
from nico_gaze.scene.hands import Hand, HandResult
from nico_gaze.scene.targets import NO_TARGETS, Targets
from nico_gaze.scene.workspace import ROBOT


def second_pass(results: Iterable[tuple[str, Result]], pipeline: GazePipeline) -> Iterator[tuple[str, Result]]:
    """`results` are those of a pipeline with the setting `second_pass`, each with its source's name."""
    follows_tf = pipeline.workspace and pipeline.workspace.robot and pipeline.workspace.robot.frame
    with tempfile.TemporaryFile() as spool:  # our own, so that a long recording takes no memory
        count, things = 0, (NO_TARGETS, NO_TARGETS)
        seen: Sequence[Hand] = ()
        for source, result in results:
            people = [person.as_read for person in result.people if person.as_read]
            gazes = Gazes(result.tick, result.frame_id, result.located, result.cameras, people, result.problems)
            gazes = replace(gazes, corrections=result.corrections)
            has_changed = result.scene is not things[0] or result.unnamed is not things[1]
            things = result.scene, result.unnamed
            robot = [result.targets.each[index] for index in result.targets.named(ROBOT)] if follows_tf else None
            new_hands = None if pipeline.scene.seen_hands is seen else pipeline.scene.seen_hands
            seen, told = pipeline.scene.seen_hands, pipeline.attention.joint.told
            pickle.dump((source, gazes, things if has_changed else None, robot, told, new_hands), spool)
            count += 1
        observers = defaultdict(Observer, pipeline.people.observers)
        for observer in observers.values():
            observer.rewind()

        pipeline.attention, things = AttentionStage(pipeline.rig, pipeline.settings), (NO_TARGETS, NO_TARGETS)
        spool.seek(0)
        seen = ()
        meant: Sequence[HandResult] = ()
        for _ in range(count):
            source, gazes, changed, robot, told, new_hands = pickle.load(spool)
            seen = seen if new_hands is None else new_hands
            if told != pipeline.attention.joint.told:
                pipeline.attention.joint.tell(told, None)
            objects, unnamed = things = changed or things
            gazes = _in_hindsight(gazes, pipeline.people.roster.earlier)
            around = (
                Surroundings.of(pipeline.rig, gazes.cameras, objects, gazes.corrections) if gazes.located else NOWHERE
            )
            if robot is not None and gazes.located:  # the rig knows only where its face was at the end
                others = [target for target in around.targets.each if target.id != ROBOT]
                around = replace(around, targets=Targets.of(others + robot))
            learns, people = pipeline.settings.self_calibration, []
            for gaze in gazes.people:
                theirs = around.for_person(gaze.id, gazes.people, unnamed, meant)
                people.append(observers[gaze.id].judge(gaze, gazes.viewpoint, theirs, gazes.time, learns))
            gazes = replace(gazes, people=people)
            result = pipeline.attention.attend(gazes, objects, unnamed, around if gazes.located else None, seen)
            meant = result.hands
            yield source, result


def _in_hindsight(gazes: Gazes, earlier: Mapping[int, Earlier]) -> Gazes:
    """Somebody who was recognised or confirmed only after a while has been that person since they came."""
    if not any(gaze.id in earlier for gaze in gazes.people):
        return gazes
    people = sorted((_as_proved(gaze, earlier) for gaze in gazes.people), key=lambda gaze: not gaze.primary)
    problems = [problem for problem in gazes.problems if problem.cause is not Cause.UNCONFIRMED]
    return replace(gazes, people=people, problems=[*problems, *identity_problems(people)])


def _as_proved(gaze: PersonGaze, earlier: Mapping[int, Earlier]) -> PersonGaze:
    while proved := earlier.get(gaze.id):
        gaze = replace(gaze, id=proved.id)
        if gaze.identity is Identity.UNCONFIRMED:
            is_participant = proved.identity is Identity.PARTICIPANT
            gaze = replace(gaze, identity=proved.identity, participant=proved.code, primary=is_participant)
    return gaze
