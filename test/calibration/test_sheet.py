import re
from dataclasses import replace

import cv2
import numpy as np
import PIL.Image
import pytest
from boards import BOARD, HALF
from sheets import BALLS, LYING, VGA_100, eyes, sheet_picture, turned
from support import board_picture, looking_at, run

from nico_gaze.finding.sheet import SHEET, find_sheet, lying_at
from nico_gaze.finding.tags import DICTIONARY

EYE = eyes()[0]


def test_the_page_is_true_to_scale_fits_both_papers_and_holds_no_tag(tmp_path):
    for suffix in ("png", "pdf"):
        run("sheet", "--output", tmp_path / f"sheet.{suffix}")
    page, per_metre = (
        cv2.imread(str(tmp_path / "sheet.png")),
        PIL.Image.open(tmp_path / "sheet.png").info["dpi"][0] / 0.0254,
    )
    size, corners = np.array(page.shape[1::-1]), find_sheet(page)
    assert corners.pixels == pytest.approx((size - 1) / 2 + SHEET.points[:, :2] * [1, -1] * per_metre, abs=0.05)
    points = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+)", (tmp_path / "sheet.pdf").read_bytes()).groups()
    assert np.array(points, float) / 72 * 0.0254 == pytest.approx(size / per_metre, abs=1e-5)
    assert (size / per_metre <= [0.2794, 0.21001]).all()
    ink = np.argwhere(page[..., 0] < 128)[:, ::-1]
    assert min(ink.min(), (size - ink).min()) / per_metre > 0.009
    for image in (page, sheet_picture(HALF, EYE)):
        assert not cv2.aruco.ArucoDetector(DICTIONARY).detectMarkers(image)[0]


@pytest.mark.parametrize(
    ("lens", "sheet", "fewest", "most_off"),
    [
        (HALF, LYING, 42, 0.15),
        (HALF, turned(LYING, z=130), 38, 0.15),
        (HALF, lying_at(0.35, 0.1), 20, 0.15),
        (VGA_100, LYING, 40, 0.5),
    ],
    ids=["among balls", "turned", "half out of view", "zoom 100 at 640x480"],
)
def test_each_corner_that_shows_is_found_where_it_is(lens, sheet, fewest, most_off):
    image = sheet_picture(lens, EYE, sheet, balls=BALLS)
    for hint in (None, lens.zoomed(1.1)):
        corners = find_sheet(image, hint)
        assert fewest <= len(corners.ids) < len(SHEET.points)
        assert np.abs(lens.project((EYE.inverse() @ sheet).apply(corners.points)) - corners.pixels).max() < most_off


def test_glare_neither_hides_corners_nor_moves_them():
    image, true = sheet_picture(HALF, EYE), HALF.project((EYE.inverse() @ LYING).apply(SHEET.points))
    distances = np.hypot(*(np.indices(HALF.size).T - true[19]).T).T
    glare = 0.7 * np.exp(-((distances[..., None] / 30) ** 2))
    corners = find_sheet((image + glare * (255 - image)).astype(np.uint8))
    assert len(corners.ids) == len(true)
    assert np.abs(corners.pixels - true).max() < 0.15


def test_nothing_else_is_taken_for_the_sheet():
    boards = [board_picture(board, EYE.inverse() @ LYING, HALF) for board in (BOARD, replace(BOARD, charuco="4X4_100"))]
    mirrored = sheet_picture(HALF, EYE)[:, ::-1].copy()
    for image in (
        *boards,
        mirrored,
        looking_at("robot"),
        np.zeros((16, 16, 3), np.uint8),
        np.zeros((480, 640, 3), np.uint8),
    ):
        assert find_sheet(image) is None
