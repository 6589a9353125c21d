"""Invented sightings, and the people stage on them. The cameras look along +x."""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from support import tick

from nico_gaze.capture import CameraPoses
from nico_gaze.defaults import Camera
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.lens import Trust
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.stage import PeopleStage
from nico_gaze.perception.faces.face import CameraFaces
from nico_gaze.perception.gaze.sighting import Sighting
from nico_gaze.perception.head.pose import CameraHeads
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import Table, Workspace
from nico_gaze.settings import Settings

LEFT, RIGHT = Camera
NEAR, FAR = {"at": (1, 0.3, 0), "track": 1}, {"at": (1.5, -0.3, 0), "track": 2}
FORWARD = optical_frame(np.array([1.0, 0, 0]), np.array([0, 0, -1.0]))
CAMERAS = {LEFT: Pose(FORWARD, np.array([0, 0.035, 0])), RIGHT: Pose(FORWARD, np.array([0, -0.035, 0]))}


def toward(degrees):
    return np.array([-np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])


def seen(camera=LEFT, at=(1, 0, 0), track=1, degrees=0, sigma=0.05, usable=True, true_size=1.0, judged_size=1.0):
    """A camera takes every face to be of average size, so a small one seems far."""
    viewpoint = CAMERAS[camera].position
    place = viewpoint + (at - viewpoint) / true_size
    head, sigmas = Pose(np.eye(3), place), np.array([sigma, 2 * sigma])
    return Sighting(camera, track, viewpoint, head, place, judged_size, toward(degrees), sigmas, usable, 70.0)


def new_stage(profile=None, seat=None, **settings):
    workspace = Workspace(table=Table(center=(0.5, 0), size=(1, 1)), seat=seat)
    model, settings = SimpleNamespace(on_screen=False, fingerprint=""), Settings(**settings)
    return PeopleStage(model, Rig({}, workspace, settings), settings, profile)


def estimates(*moments, stage=None, rate=30, start=0):
    stage, found = stage or new_stage(), []
    for number, sightings in enumerate(moments):
        view = CameraHeads(CameraFaces(LEFT, start + number / rate, "", Trust.CALIBRATED, ()), ())
        with patch("nico_gaze.people.stage.sight_faces", return_value=sightings):
            found.append(stage.estimate(tick(start + number / rate), [view], CameraPoses(CAMERAS)))
    return found


def track(*moments, **options):
    return [gazes.people for gazes in estimates(*moments, **options)]


def ids(*moments, rate=30):
    return [[person.id for person in people] for people in track(*moments, rate=rate)]


def alive(count, **where):
    return [seen(degrees=20 * (number % 2), **where) for number in range(count)]
