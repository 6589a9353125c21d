"""All that the people of one moment may be looking at."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from nico_gaze.capture import Corrections
from nico_gaze.defaults import Camera
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.scene.hands import Gesture, HandResult
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import NO_TARGETS, Target, Targets

BARE_TABLE = 0.1  # the clutter that is left where `only_listed` is true: people still look around the room


@dataclass(frozen=True)
class Surroundings:
    targets: Targets
    clutter: float = 1.0  # multiplies the odds of things that are neither listed nor seen
    grasped: frozenset[str] = frozenset()  # what one person's hands are on

    @classmethod
    def of(cls, rig: Rig, cameras: Mapping[Camera, Pose], objects: Targets, corrections: Corrections) -> "Surroundings":
        """`cameras` are in the workspace's frame."""
        is_bare = rig.workspace and rig.workspace.only_listed
        return cls(rig.targets(objects, cameras, corrections), BARE_TABLE if is_bare else 1.0)

    def for_person(
        self, id: int, people: Iterable[PersonGaze], unnamed: Targets, hands: Iterable[HandResult] = ()
    ) -> "Surroundings":
        """With the other people's faces, the things that are seen on the table but have no name, and their own hands.

        A hand that makes a gesture is left out: it lies in line with its object, and the eyes are on that.
        """
        faces = {other.id: other.origin for other in people if other.id != id and other.calibration_fits}
        own = [hand for hand in hands if hand.person == id]
        if not self.targets.each or not (faces or unnamed.each or own):
            return self
        if resting := [hand.as_target for hand in own if hand.gesture is Gesture.RESTING]:
            unnamed += Targets.of(resting)
        grasped = frozenset(hand.grasped for hand in own if hand.grasped)
        return replace(self, targets=(self.targets + unnamed).with_faces(faces), grasped=grasped)


NOWHERE = Surroundings(NO_TARGETS)  # while the cameras' poses are not known
# Without a workspace, the camera itself is the one target, and unlisted things such as a screen lie right beside it.
NO_WORKSPACE = Surroundings(
    Targets.of([replace(Target.of_robot({Camera.LEFT: IDENTITY}), size=(0.04, 0.04, 0.04))]), clutter=2.0
)
