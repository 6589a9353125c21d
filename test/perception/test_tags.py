import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import LENS, tag_picture

from nico_gaze.finding.tags import find_tags
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.pose import Pose


def facing(position):
    turn = Rotation.from_euler("xz", [140, 20], degrees=True).as_matrix()
    return Pose(optical_frame(np.array(position)) @ turn, np.array(position))


@pytest.mark.parametrize("position", [(0.0, 0.1, 0.5), (0.4, 0.1, 0.28)], ids=["centre", "rim"])
def test_a_tag_is_placed_within_a_centimetre(position):
    pose = facing(position)
    found = find_tags(tag_picture(7, 0.04, pose, LENS), LENS, {7: 0.04})[7]
    assert np.linalg.norm(found.position - position) < 0.01
    assert found.rotation[:, 2] @ pose.rotation[:, 2] > 0.99


def test_unknown_and_doubled_tags_are_ignored():
    one, other = (tag_picture(7, 0.04, facing((x, 0, 0.5)), LENS) for x in (-0.1, 0.1))
    assert find_tags(one, LENS, {8: 0.04}) == {}
    assert find_tags(np.minimum(one, other), LENS, {7: 0.04}) == {}
