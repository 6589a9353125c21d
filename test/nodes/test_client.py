"""`GazeClient`, beside a pipeline that comes and goes."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ros_graph import FILES
from support import looking_at, stranger

from nico_gaze.errors import GazeError
from nico_gaze.nodes import client
from nico_gaze.nodes.client import GazeClient


class Behaviour:
    """Makes the client's calls on a thread, while the test shows images."""

    def __init__(self, graph, gaze, thread):
        self._graph, self.gaze, self.start = graph, gaze, thread.submit

    def finish(self, action, call):
        self._graph.until(call.done, action)
        return call.result()

    def call(self, action, method, *arguments, **options):
        return self.finish(action, self.start(getattr(self.gaze, method), *arguments, **options))


@pytest.fixture
def behaviour(graph):
    ended = []
    with GazeClient(graph.namespace, keep_going=lambda: not ended) as gaze, ThreadPoolExecutor(1) as thread:
        yield Behaviour(graph, gaze, thread)
        ended.append(True)


def test_no_call_blocks_on_a_pipeline_that_was_killed_and_restarted(graph, behaviour, monkeypatch):
    monkeypatch.setattr(client, "SILENCE", 1.5)
    first, show = graph.start("gaze_pipeline", **FILES), graph.show(left=looking_at("robot"))
    graph.attends("robot", show)
    with pytest.raises(GazeError, match="did you mean `robot`"):
        behaviour.call(show, "wait_for_look", "robto")  # it takes longer than SILENCE
    waiting = behaviour.start(behaviour.gaze.wait_for_look, "red_ball")
    graph.wait(0.3, show)
    first.kill()
    second = graph.start("gaze_pipeline", **FILES)
    with pytest.raises(GazeError, match="stopped answering"):
        behaviour.finish(show, waiting)

    graph.attends("red_ball", show := graph.show(left=looking_at("red_ball")))
    assert behaviour.call(show, "wait_for_look", "red_ball").outcome == "looked"
    second.kill()
    with pytest.raises(GazeError, match="stopped answering"):
        behaviour.call(show, "look_at", "red_ball")


def test_a_behaviour_locks_and_confirms_the_participant(graph, behaviour):
    graph.start("gaze_pipeline", **FILES)
    image = looking_at("robot")
    seated, nobody = graph.show(left=image), graph.show(left=np.full_like(image, 120))
    changed = graph.show(left=stranger())
    graph.attends("robot", seated)
    with pytest.raises(GazeError, match="in quotes"):
        behaviour.gaze.set_participant(8)
    with pytest.raises(GazeError):
        behaviour.call(seated, "confirm_participant")
    id = behaviour.call(seated, "set_participant", unicodedata.normalize("NFD", "Zoë"))

    graph.wait(2.5, nobody)
    graph.next(
        "gaze/attention", changed, lambda message: message.people and message.people[0].identity == "unconfirmed"
    )
    assert behaviour.call(changed, "wait_for_look", "robot", timeout=0.3).outcome == "could_not_see"
    assert behaviour.call(changed, "confirm_participant") == id
    (person,) = graph.next(
        "gaze/attention", changed, lambda message: message.people and message.people[0].id == id
    ).people
    assert (person.participant, person.identity) == ("Zoë", "participant")
