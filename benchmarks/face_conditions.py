"""Hard light, cameras and covers, put on a photo for `recognition.py`. Training makes its own, in other ways.

Each takes a BGR photo and the pixels of its face's 468 landmarks.
"""

import cv2
import numpy as np

FOREHEAD, CHIN, EYES = 10, 152, ((33, 133), (263, 362))
MASK = [234, 116, 118, 197, 347, 345, 454, 361, 397, 379, 152, 150, 172, 132]
SCARF = [132, 205, 164, 425, 361, 397, 379, 152, 150, 172]
CAP = [162, 71, 104, 151, 333, 301, 389]


def _levels(image):
    return np.clip(image, 0, 255).astype(np.uint8)


def _down_the_face(image, points):
    """0 at the forehead and 1 at the chin."""
    top, bottom = points[[FOREHEAD, CHIN], 1]
    return ((np.arange(len(image)) - top) / (bottom - top))[:, None, None]


def _eyes(points):
    """Their centres, and the distance between them."""
    centres = points[np.array(EYES)].mean(1)
    return centres, np.linalg.norm(centres[0] - centres[1])


def _painted(image, outline, colour):
    return cv2.fillPoly(image.copy(), [np.rint(outline).astype(np.int32)], colour, cv2.LINE_AA)


def light_from_above(image, points):
    centres, apart = _eyes(points)
    shadows = np.zeros(image.shape[:2], np.float32)
    for centre in centres:
        cv2.ellipse(shadows, (centre, (0.8 * apart, 0.5 * apart), 0), 0.55, -1)
    shadows = cv2.GaussianBlur(shadows, (0, 0), apart / 8)[..., None]
    return _levels(image * (1 - shadows) * np.clip(1.5 - 1.2 * _down_the_face(image, points), 0.3, 1.5))


def side_light(image, points):
    across = (np.arange(image.shape[1]) - points[:, 0].mean()) / _eyes(points)[1]
    return _levels(image * (0.85 + 0.55 * np.tanh(3 * across))[:, None])


def grey(image, _):
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def dim_orange_light(image, _):
    return _levels(image * [0.15, 0.3, 0.5] + np.random.default_rng(int(image.sum())).normal(0, 2.5, image.shape))


def blown_out(image, _):
    return _levels(image * 2.2)


def small(image, _):
    """Half as many pixels across."""
    return cv2.resize(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), image.shape[1::-1])


def mask(image, points):
    return _painted(image, points[MASK], (225, 195, 150))


def glasses(image, points):
    (centres, apart), image = _eyes(points), image.copy()
    for centre in centres:
        cv2.ellipse(image, (centre, (0.85 * apart, 0.6 * apart), 0), (20, 20, 20), round(apart / 14), cv2.LINE_AA)
    return image


def cap_and_scarf(image, points):
    brim = points[CAP]
    crown = brim[[-1, 0]] - [0, 1.2 * _eyes(points)[1]]
    return _painted(_painted(image, np.vstack([brim, crown]), (90, 40, 20)), points[SCARF], (40, 40, 150))


def blinds(image, points):
    """Stripes of sun."""
    return _levels(image * (0.9 + 0.3 * np.tanh(3 * np.sin(25 * _down_the_face(image, points)))))


def heavy_jpeg(image, _):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 10])[1], cv2.IMREAD_COLOR)


def face_paint(image, points):
    image, radius = image.copy(), round(_eyes(points)[1] / 5)
    for landmark, colour in ((50, (40, 40, 200)), (280, (40, 40, 200)), (151, (160, 60, 20))):
        cv2.circle(image, np.rint(points[landmark]).astype(int), radius, colour, -1, cv2.LINE_AA)
    return image


CONDITIONS = {
    "ordinary": lambda image, _: image,
    "light from above": light_from_above,
    "grey camera": grey,
    "mask": mask,
    "side light": side_light,
    "dim orange light": dim_orange_light,
    "blown out": blown_out,
    "small": small,
    "glasses": glasses,
    "cap and scarf": cap_and_scarf,
    # Training has nothing of these kinds.
    "blinds": blinds,
    "heavy JPEG": heavy_jpeg,
    "face paint": face_paint,
}
