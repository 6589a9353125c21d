import numpy as np
import pytest
from support import LENS, ROOT

from nico_gaze.scene.aiming import Aimer
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings

BRATISLAVA = (ROOT / "config/workspace_bratislava.yaml").read_text()
AS_STORED = "\n".join(line for line in BRATISLAVA.splitlines() if "pitch_limits" not in line)
CEILING, FLOOR = np.array([0.3, 0, 3.0]), np.array([0.1, 0, -1.0])


@pytest.mark.parametrize(
    ("text", "lowest", "highest"),
    [(BRATISLAVA, -50, 25), (AS_STORED, -40.2, 25), (AS_STORED + "\n  pitch_limits: [-0.35, 0.7]", -20.1, 40.2)],
    ids=["shipped", "stored without limits", "a lab's own limits"],
)
def test_aiming_stays_within_bratislavas_neck(tmp_path, text, lowest, highest):
    (tmp_path / "lab.yaml").write_text(text)
    aimer = Aimer(Rig({"left": LENS}, read_workspace(tmp_path / "lab.yaml"), Settings()))
    up, down = aimer.aim(CEILING, None), aimer.aim(FLOOR, None)
    assert highest - 0.5 < up.degrees[1] <= highest
    assert lowest <= down.degrees[1] < lowest + 0.5
    assert not up.reached
