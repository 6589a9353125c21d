"""A node under a lifecycle manager, and under requests that do not fit its state."""

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from ros_graph import FILES
from support import looking_at

IDS = [*range(13), 20, 31, 62, 255]
LABELS = ["configure", "cleanup", "activate", "deactivate", "shutdown", "transition_success", "start"]
FITTING = {
    "unconfigured": {"configure", 1, "shutdown", 5},
    "inactive": {"cleanup", 2, "activate", 3, "shutdown", 6},
    "active": {"deactivate", 4, "shutdown", 7},
    "finalized": set(),
}


class Manager:
    def __init__(self, graph):
        self._graph = graph
        self._changes = graph.node.create_client(ChangeState, "gaze_pipeline/change_state")
        self._states = graph.node.create_client(GetState, "gaze_pipeline/get_state")
        graph.until(lambda: self._changes.service_is_ready() and self._states.service_is_ready())

    def state(self):
        answer = self._states.call_async(GetState.Request())
        self._graph.until(answer.done)
        return answer.result().current_state.label

    def send(self, *transitions):
        requests = (Transition(label=each) if each in LABELS else Transition(id=each) for each in transitions)
        answers = [self._changes.call_async(ChangeState.Request(transition=request)) for request in requests]
        self._graph.until(lambda: all(answer.done() for answer in answers))
        return [answer.result().success for answer in answers]

    def is_refused_all_that_does_not_fit(self, state):
        unfit = [each for each in IDS + LABELS if each not in FITTING[state]]
        batches = (unfit[start : start + 8] for start in range(0, len(unfit), 8))  # a service queues ten requests
        return not any(any(self.send(*batch)) for batch in batches) and self.state() == state


def test_a_manager_takes_over_and_every_request_gets_an_answer(graph):
    process, show = graph.start("gaze_pipeline", **FILES), graph.show(left=looking_at("robot"))
    manager = Manager(graph)
    assert (manager.send(Transition.TRANSITION_ACTIVATE), manager.state()) == ([False], "active")
    steps = [(Transition.TRANSITION_CONFIGURE, "inactive"), ("cleanup", "unconfigured"), ("configure", "inactive")]
    for transition, state in [*steps, (Transition.TRANSITION_ACTIVATE, "active")]:
        assert manager.send(transition) == [True]
        assert manager.is_refused_all_that_does_not_fit(state)
    graph.attends("robot", show)

    waiting = graph.ask(show, "red_ball")
    assert manager.send("shutdown") == [True]
    assert graph.answer(show, waiting).outcome == "could_not_see"
    graph.attends("", show)
    assert manager.is_refused_all_that_does_not_fit("finalized")
    graph.until(lambda: not graph.node.count_publishers(f"{graph.namespace}/gaze/attention"))
    assert process.poll() is None
