import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from support import CONFIG

from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles, optical_frame, unit
from nico_gaze.geometry.pose import Pose, fit_similarity
from nico_gaze.geometry.rays import meet_plane, triangulate
from nico_gaze.scene.neck import NeckHistory
from nico_gaze.scene.workspace import read_workspace

vectors = st.tuples(*[st.floats(-1, 1)] * 3).map(np.array)


def neck(convention):
    return read_workspace(CONFIG / f"workspace_{convention}.yaml").neck.kinematics


def test_positive_yaw_is_image_right_and_positive_pitch_is_up():
    assert direction_from_angles([0, 0]) == pytest.approx([0, 0, -1])
    assert direction_from_angles([np.pi / 2, 0]) == pytest.approx([1, 0, 0])
    assert direction_from_angles([0, np.pi / 2]) == pytest.approx([0, -1, 0])


@given(st.floats(-3, 3), st.floats(-1.5, 1.5))
def test_angles_survive_a_round_trip(yaw, pitch):
    assert angles_from_direction(direction_from_angles([yaw, pitch])) == pytest.approx([yaw, pitch], abs=1e-9)


def test_an_optical_frame_exists_straight_down():
    assert np.linalg.det(optical_frame(np.array([0.0, 1, 0]))) == pytest.approx(1)


@given(vectors, vectors, st.floats(0.2, 5))
def test_a_similarity_is_recovered(turn, shift, scale):
    model = np.random.default_rng(0).normal(size=(20, 3))
    pose = Pose(Rotation.from_rotvec(turn).as_matrix(), shift)
    rotation, found_scale, found_shift = fit_similarity(model, pose.apply(scale * model), np.full(20, 0.05))
    assert [*rotation.ravel(), found_scale, *found_shift] == pytest.approx(
        [*pose.rotation.ravel(), scale, *shift], abs=1e-9
    )
    assert (pose.inverse() @ pose).apply(model) == pytest.approx(model)


@given(vectors)
def test_two_rays_triangulate_their_point(offset):
    point, right = offset + np.array([0, 0, 2]), np.array([0.07, 0, 0])
    found = triangulate(np.zeros(3), unit(point), right, unit(point - right))
    assert found == pytest.approx((np.linalg.norm(point), np.linalg.norm(point - right), 0), abs=1e-6)


def test_a_ray_meets_the_plane_only_ahead_and_from_above():
    assert meet_plane(np.array([1, 0, 0.5]), unit([-1, 0, -1])) == pytest.approx([0.5, 0, 0])
    assert meet_plane(np.array([1, 0, 0.5]), unit([-1, 0, 1])) is None
    assert meet_plane(np.array([1, 0, -0.5]), unit([-1, 0, -1])) is None


@pytest.mark.parametrize(("convention", "down", "height"), [("hamburg", 0.5, 0.2408), ("bratislava", -0.5, 0.371)])
def test_both_neck_conventions_look_down_and_left(convention, down, height):
    rest = neck(convention).camera_poses(np.zeros(2))
    assert rest["left"].position[2] == pytest.approx(height)
    assert rest["left"].inverse().apply(rest["right"].position) == pytest.approx([0.07, 0, 0])
    forward = neck(convention).camera_poses(np.array([0.3, down]))["left"].rotation[:, 2]
    assert forward == pytest.approx([np.cos(0.3) * np.cos(0.5), np.sin(0.3) * np.cos(0.5), -np.sin(0.5)])


def test_joints_are_interpolated_and_go_stale():
    history = NeckHistory(neck("hamburg"))
    history.add(10.0, {"head_z": 0.0, "head_y": 0.0, "elbow": 1.0})
    history.add(10.02, {"head_z": float("nan"), "head_y": 45.0})
    history.add(10.04, {"head_z": 0.4, "head_y": 0.0})
    assert history.camera_poses(10.01, 0.1)["left"].rotation[:, 2] == pytest.approx([np.cos(0.1), np.sin(0.1), 0])
    assert history.camera_poses(10.2, 0.1) == {}
    history.add(1.0, {"head_z": 0.0, "head_y": 0.0})
    assert history.camera_poses(1.0, 0.1)
    assert history.camera_poses(10.01, 0.1) == {}


@pytest.mark.parametrize(
    ("yaws", "stamp", "expected"),
    [
        ([0.2, 0.2, 0.2], 0.74, 0.2),  # at rest, just before the next reading
        ([0.2, 0.2, 0.202], 0.4, 0.2012),  # the encoder's jitter
        ([0.2, 0.2, 0.2], 1.3, None),  # the readings have stopped
        ([0.0, 0.1, 0.2], 0.58, None),  # turning, 2° past the last reading
        ([0.0, 0.1, 0.2], 0.37, None),  # turning, between two
        ([0.0, 0.1, 0.2], 0.51, 0.2),
        ([0.0, 0.2, 0.2], 0.7, 0.2),  # at rest again
    ],
)
def test_joints_at_4_hz_are_believed_only_while_they_rest(yaws, stamp, expected):
    history = NeckHistory(neck("hamburg"))
    for number, yaw in enumerate(yaws):
        history.add(number / 4, {"head_z": yaw, "head_y": 0.0})
    angles = history.angles(stamp, 0.1)
    assert (None if angles is None else angles[0]) == pytest.approx(expected)
