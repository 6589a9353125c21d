"""How `nico-gaze console` takes its input. Its page is tested in test/console."""

import time
from itertools import islice

import pytest
from support import DEMO, demo_pipeline, run

from nico_gaze.capture import Frame
from nico_gaze.cli.common import playing
from nico_gaze.cli.common.options import Input
from nico_gaze.errors import GazeError
from nico_gaze.media.sources import read_image

STILL = DEMO / "sheet_left.jpg"


def test_a_recording_plays_at_its_own_speed_and_again_without_a_jump(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jpg").symlink_to(STILL)
    moments = playing.Player(Input(input=str(tmp_path), rate=2), demo_pipeline(), loop=True).moments()
    next(moments)
    start = time.monotonic()
    results = [result for _, _, result in islice(moments, 4)]
    assert time.monotonic() - start >= results[2].time > 1
    assert [result.stamp for result in results] == [0.5, 0, 0.5, 0]
    assert not any(result.has_jumped for result in results)


def test_a_camera_that_is_lost_is_waited_for(monkeypatch):
    def unplugged(*_):
        silences.append(player.silence)
        yield Frame(read_image(STILL), time.time())
        raise GazeError("the camera stopped sending")

    silences, player = [], playing.Player(Input(input="/dev/video9"), demo_pipeline(), loop=True)
    monkeypatch.setattr(playing, "RETRY", 0)
    monkeypatch.setattr("nico_gaze.media.devices.device_frames", unplugged)
    assert len(list(islice(player.moments(), 2))) == 2
    assert silences == ["", "the camera stopped sending"]


@pytest.mark.parametrize(
    ("arguments", "words"), [([STILL, "--stills"], "not --stills"), (["missing.mp4"], "no such file")]
)
def test_what_cannot_be_played_ends_it(arguments, words):
    with pytest.raises(SystemExit, match=words):
        run("console", *arguments, "--port", 0)
