"""Invented results whose measures are known, and running a study on them."""

import csv
import json

from support import DEMO, gaze_at, run, tick

from nico_gaze.attention.stage import AttentionStage
from nico_gaze.media.results import Records
from nico_gaze.people.stage import Gazes
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings

SETUP = ["--camera", DEMO / "left.yaml", "--workspace", DEMO / "workspace.yaml"]
HEADER = "participant,recording,trial,start_s,length_s,target"


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def study(folder, text, *options):
    (folder / "trials.csv").write_text(text, "utf-8")
    run("study", folder / "trials.csv", *SETUP, "--output", folder / "out", *options)
    return rows(folder / "out/measures.csv")


def invent(path, *looks):
    """Each of `looks` lasts a second."""
    rig = Rig({}, read_workspace(DEMO / "workspace.yaml"), Settings())
    stage, objects, records = AttentionStage(rig, Settings()), Scene(rig, Settings()).objects, Records(False)
    cameras = rig.workspace.fixed_poses
    people = {id: [gaze_at(objects.position_of(id))] for id in objects.ids}
    people |= {"robot": [gaze_at(cameras["left"].position)], "away": [gaze_at((0, 2, 1))], "gone": []}
    people["shut"] = [gaze_at((0, 0, 0), eyes_usable=False)]
    moments = (
        Gazes(tick(n / 20, 100), "table", True, cameras, people[looks[n // 20]], ()) for n in range(20 * len(looks))
    )
    path.write_text("".join(json.dumps(records.next("", stage.attend(gazes, objects))) + "\n" for gazes in moments))
