import copy
import gc
import os
from importlib.util import find_spec

import pytest
from hypothesis import settings

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

# Without ROS, the rest of the suite still runs. `make test` always has ROS.
collect_ignore = [] if find_spec("rclpy") else ["nodes"]

# The graphs are the longest job, so they start at once. The folders that need the object detector come late, because
# `make test` prepares it meanwhile. Short tests come last, so that the workers end together.
FIRST = ["nodes", "training", "analysis"]
LAST = ["finding", "console", "calibration", "perception", "media", "people", "attention"]
ORDER = [*FIRST, ..., *LAST]

# Most of a worker's objects are modules and tests, which never become garbage.
gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="session")
def face_detector_that_remembers():
    """Most pipelines begin with a search of the same few pictures, whose answer never changes."""
    from nico_gaze.perception.faces.models import FaceDetector

    detect, known = FaceDetector.detect, {}

    def once(detector, view):
        if (key := hash(view.tobytes())) not in known:
            known[key] = detect(detector, view)
        return copy.deepcopy(known[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FaceDetector, "detect", once)
        yield


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The graphs take turns on one worker. They mostly wait, so the other tests run beside them.

    The tests of finding share a worker too, and with it the detector's answers.
    """
    items.sort(key=lambda item: ORDER.index(folder if (folder := item.path.parent.name) in ORDER else ...))
    for item in items:
        if item.path.parent.name in ("nodes", "finding"):
            item.add_marker(pytest.mark.xdist_group(item.path.parent.name))
