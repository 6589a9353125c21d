"""Which of several views is taken for the table. These need poses only, and no pictures."""

import pytest
from sheets import LYING, eyes, turned

from nico_gaze.calibration.sheet_views import SheetView, lying_view
from nico_gaze.finding.sheet import lying_at


def seen(sheet=LYING, rest=0.0, is_moving=False, **head):
    return SheetView({"left": None}, rest=rest, is_moving=is_moving), eyes(**head)[0].inverse() @ sheet


LIFTED, PUSHED = lying_at(0.44, 0, 0.02), lying_at(0.5, 0.1)
PROPPED = turned(lying_at(0.75, 0, 0.06), x=25, y=3)  # its plane passes under the lying sheet


@pytest.mark.parametrize(
    ("story", "table"),
    [
        pytest.param([seen(LIFTED), seen()], 1, id="carried in"),
        pytest.param([seen(), seen(LIFTED)], 0, id="lifted away"),
        pytest.param([seen(), seen(turned(lying_at(0.44, 0, 0.012), x=5))], 0, id="lifted by one edge"),
        pytest.param([seen(), seen(PROPPED)], 0, id="held up beyond it"),
        pytest.param([seen(LIFTED, rest=1.5), seen(rest=0.3)], 1, id="held for longer than it lies"),
        pytest.param([seen(rest=5), seen(PUSHED, rest=0.3)], 1, id="pushed just before the end"),
        pytest.param([seen(rest=5), seen(PROPPED, rest=0.3)], 0, id="picked up just before the end"),
        pytest.param([seen(rest=5), seen(PUSHED, rest=0.1), seen(LIFTED, is_moving=True)], 0, id="slid off"),
        pytest.param([seen(rest=1), seen(rest=1, pitch=12)], 1, id="the head is raised"),
        pytest.param([seen(rest=1), seen(rest=1, pitch=30)], 1, id="the head is lowered"),
        pytest.param([seen(rest=3), seen(rest=3, height=0.3)], 1, id="the camera is set lower"),
    ],
)
def test_the_table_is_where_the_sheet_last_lay(story, table):
    assert lying_view(*zip(*story, strict=True), cameras=1) == table
