"""Between the stages' dataclasses and their messages.

Numbers go through `float()` or `tolist()`: any other type in a float64 field silently becomes garbage.
"""

import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs import msg as geometry
from std_msgs.msg import Header

from nico_gaze import msg
from nico_gaze.attention.events import Event
from nico_gaze.attention.result import PersonResult
from nico_gaze.capture import Correction, Corrections, Tick
from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import RotationMatrix
from nico_gaze.geometry.lens import Trust
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.uncertainty import Uncertainty
from nico_gaze.geometry.view import View
from nico_gaze.nodes import stamps
from nico_gaze.nodes.points import from_point, point
from nico_gaze.nodes.stamps import seconds
from nico_gaze.people.fixations import Fixation
from nico_gaze.people.gaze import Identity, PersonGaze
from nico_gaze.people.stage import Gazes
from nico_gaze.perception.faces.face import CameraFaces, Face
from nico_gaze.perception.faces.landmarks import PORTRAIT_SIDE
from nico_gaze.perception.head.pose import CameraHeads
from nico_gaze.scene.targets import Kind, Target


def quaternion(rotation: RotationMatrix) -> geometry.Quaternion:
    x, y, z, w = Pose(rotation, np.zeros(3)).quaternion.tolist()
    return geometry.Quaternion(x=x, y=y, z=z, w=w)


def pose(value: Pose) -> geometry.Pose:
    return geometry.Pose(position=point(value.position), orientation=quaternion(value.rotation))


def from_pose(position: Any, orientation: geometry.Quaternion) -> Pose:
    return Pose.from_quaternion(from_point(position), [orientation.x, orientation.y, orientation.z, orientation.w])


def corrections(found: Corrections) -> list[msg.CameraCorrection]:
    return [
        msg.CameraCorrection(
            camera=str(camera),
            pose=pose(correction.pose),
            zoom=float(correction.zoom),
            position_sigma=float(correction.uncertainty.position),
            orientation_sigma=float(correction.uncertainty.angle),
            zoom_sigma=float(correction.uncertainty.zoom),
        )
        for camera, correction in found.items()
    ]


def from_corrections(entries: Sequence[msg.CameraCorrection]) -> Corrections:
    return {
        Camera(entry.camera): Correction(
            from_pose(entry.pose.position, entry.pose.orientation),
            entry.zoom,
            Uncertainty(entry.position_sigma, entry.orientation_sigma, entry.zoom_sigma),
        )
        for entry in entries
    }


def camera_faces(seen: CameraFaces) -> msg.CameraFaces:
    faces = [
        msg.Face(
            track_id=face.id,
            former_track_id=face.former_id,
            score=face.score,
            landmarks=array.array("f", face.points.tobytes()),
            strip=array.array("B", face.strip.tobytes()),
            strip_width=face.strip_view.size[0],
            strip_height=face.strip_view.size[1],
            strip_scale=float(face.strip_scale),
            strip_orientation=quaternion(face.strip_view.rotation),
            strip_focal=float(face.strip_view.focal),
            eye_pixels=float(face.eye_pixels),
            eye_places=face.eye_places.ravel(),
            blockiness=face.blockiness,
            portrait=array.array("B", b"" if face.portrait is None else face.portrait.tobytes()),
        )
        for face in seen.faces
    ]
    header = stamps.header(seen.stamp, seen.frame_id)
    camera, trust = seen.camera.value, seen.lens_trust.value
    return msg.CameraFaces(header=header, camera=camera, lens_trust=trust, fresh=seen.is_fresh, faces=faces)


def _from_face(face: msg.Face) -> Face:
    strip_rotation = from_pose(geometry.Point(), face.strip_orientation).rotation
    return Face(
        id=face.track_id,
        former_id=face.former_track_id,
        score=face.score,
        points=np.frombuffer(face.landmarks, np.float32).reshape(-1, 3),
        strip=np.frombuffer(face.strip, np.uint8).reshape(face.strip_height, face.strip_width, 3),
        strip_view=View(strip_rotation, face.strip_focal, (face.strip_width, face.strip_height)),
        strip_scale=face.strip_scale,
        eye_pixels=face.eye_pixels,
        eye_places=np.reshape(face.eye_places, (2, 2)),
        blockiness=face.blockiness,
        portrait=np.frombuffer(face.portrait, np.uint8).reshape(PORTRAIT_SIDE, -1, 3) if face.portrait else None,
    )


def from_camera_faces(message: msg.CameraFaces) -> CameraFaces:
    faces = tuple(map(_from_face, message.faces))
    header, trust = message.header, Trust(message.lens_trust)
    return CameraFaces(Camera(message.camera), seconds(header.stamp), header.frame_id, trust, faces, message.fresh)


def camera_heads(view: CameraHeads) -> msg.CameraHeads:
    return msg.CameraHeads(seen=camera_faces(view.seen), heads=[pose(head) for head in view.heads])


def from_camera_heads(message: msg.CameraHeads) -> CameraHeads:
    heads = tuple(from_pose(head.position, head.orientation) for head in message.heads)
    return CameraHeads(from_camera_faces(message.seen), heads)


def estimate(gaze: PersonGaze, header: Header) -> msg.GazeEstimate:
    return msg.GazeEstimate(
        header=header,
        id=gaze.id,
        origin=point(gaze.origin),
        direction=point(gaze.direction, geometry.Vector3),
        uncorrected_direction=point(gaze.uncorrected, geometry.Vector3),
        yaw=float(gaze.yaw),
        pitch=float(gaze.pitch),
        sigma=float(gaze.sigma),
        sigma_yaw=float(gaze.sigma_yaw),
        sigma_pitch=float(gaze.sigma_pitch),
        head_pose=pose(Pose(gaze.head_rotation, gaze.origin)),
        origin_covariance=gaze.origin_covariance.ravel(),
        eyes_usable=gaze.eyes_usable,
        eye_pixels=float(gaze.eye_pixels),
        eye_distance=float(gaze.eye_distance or 0),
        calibration_fits=gaze.calibration_fits,
        personalised=gaze.personalised,
        calibration=float(gaze.calibration),
        primary=gaze.primary,
        participant=gaze.participant,
        identity=gaze.identity.value,
        eye_share=float(gaze.eye_share),
        fixation=gaze.fixation.number,
        fixation_length=float(gaze.fixation.length),
        blinking=gaze.fixation.blinking,
        targets=[target or "" for target in gaze.probabilities],
        probabilities=array.array("d", gaze.probabilities.values()),
    )


def estimates(gazes: Gazes, age: float = 0.0) -> msg.GazeEstimateArray:
    header = stamps.header(gazes.stamp, gazes.frame_id)
    return msg.GazeEstimateArray(
        header=header,
        age=age,
        located=gazes.located,
        corrections=corrections(gazes.corrections),
        cameras=[msg.CameraPose(camera=str(name), pose=pose(value)) for name, value in gazes.cameras.items()],
        estimates=[estimate(gaze, header) for gaze in gazes.people],
    )


def from_estimates(message: msg.GazeEstimateArray, tick: Tick) -> Gazes:
    people = [
        PersonGaze(
            id=gaze.id,
            origin=from_point(gaze.origin),
            direction=from_point(gaze.direction),
            uncorrected=from_point(gaze.uncorrected_direction),
            sigma_yaw=gaze.sigma_yaw,
            sigma_pitch=gaze.sigma_pitch,
            yaw=gaze.yaw,
            pitch=gaze.pitch,
            head_rotation=from_pose(gaze.head_pose.position, gaze.head_pose.orientation).rotation,
            origin_covariance=np.reshape(gaze.origin_covariance, (3, 3)),
            eyes_usable=gaze.eyes_usable,
            eye_pixels=gaze.eye_pixels,
            eye_distance=gaze.eye_distance or None,
            calibration_fits=gaze.calibration_fits,
            personalised=gaze.personalised,
            calibration=gaze.calibration,
            primary=gaze.primary,
            participant=gaze.participant,
            identity=Identity(gaze.identity),
            eye_share=gaze.eye_share,
            fixation=Fixation(gaze.fixation, gaze.fixation_length, gaze.blinking),
            probabilities=dict(zip((target or None for target in gaze.targets), gaze.probabilities, strict=False)),
        )
        for gaze in message.estimates
    ]
    cameras = {
        Camera(camera.camera): from_pose(camera.pose.position, camera.pose.orientation) for camera in message.cameras
    }
    found = from_corrections(message.corrections)
    return Gazes(tick, message.header.frame_id, message.located, cameras, people, problems=(), corrections=found)


def _attention(person: PersonResult) -> msg.Attention:
    message = msg.Attention(
        id=person.id,
        state=person.state.value,
        target=person.attended or "",
        probability=float(person.probability),
        targets=[target or "" for target in person.probabilities],
        probabilities=array.array("d", person.probabilities.values()),
        dwell_time=float(person.dwell),
        eye_contact=person.eye_contact,
        primary=person.primary,
        participant=person.participant,
        identity=person.identity.value,
    )
    if person.target_point is not None:
        message.on_flat_target, message.target_point = True, person.target_point
    if person.table_point is not None and person.table_covariance is not None:
        message.on_table = True
        message.table_point = point(person.table_point)
        message.table_covariance = person.table_covariance.ravel()
    return message


def attention(people: Sequence[PersonResult], header: Header) -> msg.AttentionArray:
    return msg.AttentionArray(header=header, people=[_attention(person) for person in people])


def event(happened: Event, frame_id: str) -> msg.GazeEvent:
    return msg.GazeEvent(
        header=stamps.header(max(happened.stamp, 0), frame_id),
        kind=happened.kind.value,
        person=happened.person,
        target=happened.target,
        leader=happened.leader,
        latency=float(happened.latency),
        hand=happened.hand,
    )


def targets(things: Sequence[Target], header: Header) -> msg.TargetArray:
    entries = [
        msg.Target(
            id=thing.id,
            group=thing.group,
            pose=pose(thing.pose),
            size=point(thing.size, geometry.Vector3),
            doubt=float(thing.doubt),
            by_sight=thing.by_sight,
            confidence=float(thing.confidence),
        )
        for thing in things
    ]
    return msg.TargetArray(header=header, targets=entries)


def from_targets(message: msg.TargetArray) -> list[Target]:
    return [
        Target(
            thing.id,
            Kind.OBJECT if thing.id else Kind.UNNAMED,
            from_pose(thing.pose.position, thing.pose.orientation),
            (thing.size.x, thing.size.y, thing.size.z),
            thing.doubt,
            thing.group,
            thing.by_sight,
            thing.confidence,
        )
        for thing in message.targets
    ]
