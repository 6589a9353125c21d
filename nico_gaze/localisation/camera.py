"""One camera's estimate. Odometry keeps it up with each frame, and slow looks tie it to the room and to the sheet."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.finding.workers import Worker
from nico_gaze.geometry.lens import Lens, lens_at_zoom
from nico_gaze.geometry.pose import Pose, angle_of
from nico_gaze.geometry.uncertainty import UNKNOWN, Uncertainty
from nico_gaze.localisation.estimate import Estimate, Situation, Standing, after_turning
from nico_gaze.localisation.flow import STILL_SHARE, Anchor
from nico_gaze.localisation.foreground import NOBODY, Foreground, boxes_of
from nico_gaze.localisation.keyframes import Features, Keyframe
from nico_gaze.localisation.look import LastImage, Look
from nico_gaze.localisation.looks import Looks
from nico_gaze.localisation.neck_motion import NeckMotion
from nico_gaze.localisation.odometry import RICH, Odometry, Vanished
from nico_gaze.localisation.thumbnail import Thumbnail
from nico_gaze.perception.faces.face import Face
from nico_gaze.scene.workspace import Workspace

SETTLED = 0.6  # seconds after which a turn is no longer one that slow joints are about to report
LONGEST_STEP = 0.25  # seconds between two frames, in which people hardly move
PROVISIONAL = 5.0  # seconds after the first person has come
PEOPLE_PERIOD = 0.5  # seconds
WIDENING = {Standing.UNSURE: Uncertainty(position=0.1, angle=math.radians(15)), Standing.LOST: UNKNOWN}


class CameraLocaliser:
    def __init__(self, workspace: Workspace, stored: Sequence[Keyframe], at_rest: Pose | None, worker: Worker) -> None:
        """`at_rest` is about where the camera is while the rig does not know."""
        self._table = workspace.table
        self._neck, self._odometry = NeckMotion(at_rest), Odometry()
        self._looks = Looks(stored, workspace.sheet, worker)
        self.estimate = self.settled = Estimate()
        self._shot: Shot  # the newest
        self._changed_at = self._people_at = -math.inf
        self._provisional_until = -math.inf if stored else math.inf
        self._before_loss: tuple[Anchor, Estimate] | None = None
        self._new_keyframe: tuple[Features, Estimate, Pose] | None = None
        self._people = NOBODY  # the boxes of those who were last seen

    @property
    def reference(self) -> Pose:
        return self._neck.reference

    @property
    def is_placed(self) -> bool:
        """Whether the estimate holds a pose."""
        return self._has_source and self.estimate.standing is not Standing.LOST

    @property
    def is_watched(self) -> bool:
        """Whether a knock would have been seen."""
        return self._odometry.has_background or self._looks.sheet_schedule.is_in_view

    @property
    def sheet_drift(self) -> tuple[float, float] | None:
        return self._looks.sheet.drift if self._looks.sheet_schedule.is_in_view else None

    @property
    def may_be_shoved(self) -> float:
        return self._looks.sheet.may_be_shoved

    @property
    def uncertainty(self) -> Uncertainty:
        """On top of the calibration's."""
        if self.estimate.standing in WIDENING:
            return WIDENING[self.estimate.standing]
        of_sight = self.estimate.uncertainty if self.estimate.has_moved or not self._neck.is_given else Uncertainty()
        return of_sight + Uncertainty(position=self.may_be_shoved)

    @property
    def _has_source(self) -> bool:
        """The background alone gives no pose: it only carries on from the rig's, or from the sheet's."""
        return self._neck.is_given or self._looks.is_placed_by_sheet

    def go_along(self, other: "CameraLocaliser") -> None:
        """With the other eye of the same head, while this one cannot tell for itself."""
        if not self._looks.has_begun:
            standing = Standing.ASSUMED if other.estimate.standing.is_trusted else Standing.UNSURE
            self.estimate = self.settled = replace(other.estimate, zoom=1.0, standing=standing)
            self._provisional_until = min(self._provisional_until, other._provisional_until)
        elif other.is_watched and other.estimate.standing.is_trusted and not self.is_watched:
            self.estimate = replace(self.estimate, turn=other.estimate.turn, shift=other.estimate.shift)
            self.settled = replace(self.settled, turn=other.settled.turn, shift=other.settled.shift)

    def see(self, shot: Shot, given: Pose | None) -> None:
        """`shot` has the lens as calibrated, and `given` is the rig's pose."""
        earlier = self._shot if self._looks.has_begun else None
        self._shot, self._thumbnail = shot, Thumbnail(shot.image)
        was_given = self._neck.is_given
        if self._neck.has_turned(given, shot.time):
            if self._looks.is_placed_by_sheet and not was_given:
                self._looks.room.forget_own()  # their shifts count from the joints' last pose
                self._looks.cancel()
            self.estimate, self._before_loss = self.settled, None
            self._looks.room_schedule.has_changed = True
            self._odometry.drop()
        if not self._has_source:
            self._odometry.drop()
        before = self.estimate
        self._follow()
        last_image = self._last_image(earlier, before)
        self._collect()
        if not self._looks.is_busy:
            self._start_look(last_image)
            self._collect()
        if self._neck.is_given and shot.time - self._changed_at >= SETTLED:
            self.settled = self.estimate

    def learn(self, faces: Sequence[Face]) -> None:
        """Choose what to know the room by, now that it is known where the people of this frame are."""
        time = self._shot.time
        needs_corners = self._odometry.is_due(time) and self._has_source and not self._neck.is_turning
        if faces and (needs_corners or self._new_keyframe or time - self._people_at >= PEOPLE_PERIOD):
            if self._provisional_until == math.inf:
                self._meet_somebody()
            self._people, self._people_at = boxes_of(faces, self._shot.lens), time
            self._odometry.leave_out(self._people, self._thumbnail)
        if needs_corners:
            self._odometry.renew(self._thumbnail, self._foreground(self.estimate, self.reference), time)
            self._looks.room_schedule.has_changed |= self._odometry.has_background
        if self._new_keyframe:
            features, estimate, reference = self._new_keyframe
            self._looks.room.add(features, self._foreground(estimate, reference), estimate)
            self._new_keyframe = None

    def _meet_somebody(self) -> None:
        """Without a lab, the first picture may have been a title or a card. It is the room only if it stays."""
        is_settled = self.estimate.is_as_filed or self._looks.is_placed_by_sheet
        self._provisional_until = -math.inf if is_settled else self._shot.time + PROVISIONAL
        if not is_settled:
            self._looks.room_schedule.hurry()

    def _lens(self, estimate: Estimate) -> Lens:
        return lens_at_zoom(self._shot.lens, round(estimate.zoom, 3))

    def _foreground(self, estimate: Estimate, reference: Pose) -> Foreground:
        return Foreground(self._people, self._table, estimate.pose(reference), self._lens(estimate))

    def _believe(self, estimate: Estimate) -> None:
        self.estimate, self._changed_at = estimate, self._shot.time

    def _follow(self) -> None:
        if self._before_loss and self._before_loss[0].held(self._shot.image) >= STILL_SHARE:
            self._believe(self._before_loss[1])  # it was only covered
            self._before_loss = None
            self._looks.cancel()
            self._odometry.drop()
        try:
            step = self._odometry.step(self._thumbnail, self._lens(self.estimate), self._shot.time)
        except Vanished as vanished:
            self._lose(vanished.anchor)
            return
        if step:
            pose = self.estimate.pose(self.reference)
            turned = self.estimate.placed(Pose(pose.rotation @ step.rotation, pose.position), self.reference)
            uncertainty = max(turned.uncertainty, after_turning(angle_of(turned.turn)), key=lambda one: one.position)
            self._believe(replace(turned, zoom=turned.zoom * step.zoom, uncertainty=uncertainty))
            self._looks.room_schedule.has_changed = True

    def _lose(self, anchor: Anchor) -> None:
        self._looks.cancel()
        if self.estimate.standing is Standing.LOST:
            return
        self._before_loss = self._before_loss or (anchor, self.estimate)
        self._looks.room_schedule.hurry()
        self._looks.sheet_schedule.hurry()
        self._believe(replace(self.estimate, standing=Standing.LOST if len(anchor.points) >= RICH else Standing.UNSURE))

    def _last_image(self, earlier: Shot | None, before: Estimate) -> LastImage | None:
        """If the pose has been lost in this very frame. A caller may have filled the same array anew."""
        if earlier is None or self.estimate.standing.is_trusted or not before.standing.is_trusted:
            return None
        is_recent = self._shot.time - earlier.time <= LONGEST_STEP and earlier.lens is self._shot.lens
        if not is_recent or np.may_share_memory(earlier.image, self._shot.image):
            return None
        return LastImage(earlier.image, before, before.pose(self.reference))

    def _start_look(self, last_image: LastImage | None) -> None:
        shot, estimate, looks = self._shot, self.estimate, self._looks
        foreground = partial(self._foreground, estimate, self.reference) if self.is_placed else None
        seeks_room = seeks_sheet = False
        if self._has_source and not self._odometry.is_misled:
            seeks_room = looks.room_schedule.is_due(shot.time, is_searching=not estimate.standing.is_trusted)
        if not self._neck.is_turning:
            seeks_sheet = looks.sheet_schedule.is_due(shot.image, shot.time, foreground, self._odometry.has_background)
        if not (seeks_room or seeks_sheet):
            return
        situation = Situation(
            estimate,
            self.reference,
            start=self._neck.start,
            is_placed=self.is_placed,
            has_background=self._odometry.has_background,
            kept_sheet=looks.sheet_schedule.was_just_in_view(shot.time),
            blur=self._neck.blur,
        )
        is_known_view = looks.room.covers(situation.camera.rotation, estimate.zoom)
        look = Look(
            shot.image,
            shot.lens,
            estimate.zoom,
            self._people if self.is_placed else NOBODY,
            keyframes=looks.room.to_try(situation) if seeks_room else None,
            last_image=last_image,
            tries_zooms=is_known_view or not (looks.has_begun and estimate.standing.is_trusted),
            sheet_scale=looks.sheet.scale if seeks_sheet else None,
        )
        looks.start(look, shot, situation)

    def _collect(self) -> None:
        if (outcome := self._looks.collect()) is None:
            return
        then, better = outcome.then, outcome.better
        sees_somebody = self._shot.time - self._people_at <= 2 * PEOPLE_PERIOD
        if self._shot.time < self._provisional_until and sees_somebody and outcome.knows_root is False:
            self._looks.room.forget_own()
            better, self._provisional_until = Estimate(), -math.inf
        if better is not then.estimate:
            self._believe(self.estimate.amended(then.estimate, better))
        if better.standing.is_trusted:
            self._before_loss = None
        if then.blur:  # the joints were moving, so they are not about to explain this
            self.settled = self.estimate
        if outcome.news and self.is_placed:
            self._new_keyframe = outcome.news, better, then.reference
