"""Recording an experiment through ROS."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import pytest
from ros_graph import FILES
from support import looking_at

from nico_gaze import read_results
from nico_gaze.errors import GazeError
from nico_gaze.media.videos import video_frames
from nico_gaze.nodes.client import GazeClient
from nico_gaze.recording.playback import play_back
from nico_gaze.recording.sitting import find_sittings, read_sitting


def small(target):
    return cv2.resize(looking_at(target), (1280, 720), interpolation=cv2.INTER_AREA)


def test_a_killed_node_leaves_what_the_robot_acted_on_with_the_latency_that_it_was_told(graph, tmp_path):
    node = graph.start("gaze_pipeline", **FILES, record=tmp_path / "study", record_video=True, participant="P7")
    at_robot, at_ball = graph.show(left=small("robot")), graph.show(left=small("red_ball"))
    graph.attends("robot", at_robot)

    def behaviour(gaze):
        check = gaze.check_accuracy(["robot"], seconds=0.6, ask=lambda target: None)
        with gaze.trial("3", target="red_ball", condition="voice"):
            gaze.robot_looks_at("red_ball")
            gaze.add_note("Sie niest 🤧")
            cues.append(time.monotonic())
            return check, gaze.wait_for_look("red_ball", timeout=10).latency

    cues = []
    with GazeClient(graph.namespace) as gaze, ThreadPoolExecutor(1) as thread:
        job = thread.submit(behaviour, gaze)
        graph.until(job.done, lambda: at_ball() if cues and time.monotonic() > cues[0] + 0.5 else at_robot())
        check, latency = job.result()
    graph.wait(0.8, at_ball)
    node.kill()
    node.wait()

    (sitting,) = map(read_sitting, find_sittings(tmp_path / "study"))
    (trial,), frames = sitting.trials, list(read_results(sitting.results))
    assert (trial.name, trial.participant, trial.labels, trial.is_finished) == ("3", "P7", {"condition": "voice"}, True)
    (shared,) = (event for frame in frames for event in frame.events if event.leader == "robot")
    assert shared.time - trial.start == pytest.approx(latency, abs=1 / 15)  # a frame
    assert sitting.checks[0].accuracy_deg == check.accuracy_deg < 6
    assert math.isnan(check.accuracy_cm)
    assert [(note.text, note.trial, note.participant) for note in sitting.notes] == [("Sie niest 🤧", "3", "P7")]
    heard = [message.header.stamp.sec + message.header.stamp.nanosec / 1e9 for message in graph.heard["gaze/attention"]]
    for stamp in (stamp for stamp in heard if stamp < heard[-1] - 1):
        assert min(abs(frame.stamp - stamp) for frame in frames) < 1e-5
    assert not sitting.has_ended
    assert list(play_back(sitting))[-1].saved.stamp > heard[-1] - 1


def test_separate_stages_record_the_examples_trials_with_weights_and_video(graph, tmp_path):
    for stage in ("face", "head_pose", "estimator"):
        graph.start(f"gaze_{stage}", **FILES, self_calibration=False)
    graph.start("gaze_attention", **FILES, switch_time=0.1)
    show = graph.show(left=small("robot"))
    graph.attends("robot", show)

    def call(method, *arguments):
        job = thread.submit(method, *arguments)
        graph.until(job.done, show)
        return job.result()

    with GazeClient(graph.namespace) as gaze, ThreadPoolExecutor(1) as thread:
        with pytest.raises(GazeError, match="record:=FOLDER"):
            call(gaze.trial("1").__enter__)
        assert "Nothing is being recorded" in call(gaze.check_accuracy, ["robot"], 0.1, lambda target: None).message
        folder = call(gaze.start_recording, tmp_path, True)
        example = graph.start("gaze_example", rounds=2, patience=0.2, conditions="voice,head")
        graph.until(lambda: example.poll() is not None, show)
        assert call(gaze.stop_recording) == folder

    sitting = read_sitting(folder)
    assert sitting.has_ended
    assert [trial.labels["condition"] for trial in sitting.trials if trial.is_finished] == ["voice", "head"]
    made_with = sitting.setups[-1].made_with
    assert made_with["weights"].startswith("default ")
    assert (made_with["settings"]["self_calibration"], made_with["settings"]["switch_time"]) == (False, 0.1)
    assert len(list(video_frames(folder / "left.mp4"))) > len(list(read_results(sitting.results))) / 2
