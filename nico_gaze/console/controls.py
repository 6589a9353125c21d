"""All that the page can ask for. Each method calls the pipeline's own control; the server checks its arguments."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, FiniteFloat

from nico_gaze.calibration.lab_editor import LabEditor
from nico_gaze.calibration.live_setup import LiveSetup
from nico_gaze.capture import Capture
from nico_gaze.console.host import Host
from nico_gaze.console.results import Results
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.monitoring.cautions import caution_about_code
from nico_gaze.monitoring.monitor import Monitor
from nico_gaze.recording.prompted_check import PromptedCheck

MOST_CONDITIONS = 9  # one for each number key

Text = Annotated[str, Field(max_length=100)]
Share = Annotated[float, Field(ge=0, le=1)]
Spot = tuple[Share, Share]  # in the picture, from its top left
Point = tuple[FiniteFloat, FiniteFloat]  # on the table, in metres
PersonId = Annotated[int, Field(gt=0, lt=2**31)]


class Question(Exception):
    """The control is carried out only if it is asked for again with `is_sure`."""


@dataclass
class TrialPlan:
    """What the next trial is marked with."""

    conditions: tuple[str, ...] = ()
    condition: str = ""
    target: str = ""


class Controls:
    """A control may give a warning."""

    def __init__(self, host: Host, monitor: Monitor, recordings: Path, new_lab: Path) -> None:
        self._host, self._monitor, self._recorder = host, monitor, host.recorder
        self.recordings = recordings
        self.editor = LabEditor(host.stages, host.labs)
        self.setup = LiveSetup(host.stages, host.labs, new_lab)
        self.check = PromptedCheck(host.recorder, host.stages.scene)
        self.results = Results(recordings)
        so_far = {name for sitting in self.results.sittings() for name in sitting.conditions}
        self.plan = TrialPlan(tuple(sorted(so_far))[:MOST_CONDITIONS])

    def find_sheet(self, on: bool) -> None:
        (self.setup.start if on else self.setup.cancel)()

    def save_lab(self, ruler_mm: FiniteFloat | None = None) -> None:
        self._check_no_trial("save the lab")
        self.setup.save(ruler_mm)
        self._monitor.forget_problems()

    def accept_places(self) -> None:
        self.setup.accept_places()

    def add_named(self, name: Text) -> None:
        self.editor.add_named(name)

    def add_clicked(self, name: Text, spot: Spot, by_sight: bool = False) -> None:
        self.editor.add_clicked(name, *self._pixel(spot), by_sight)

    def add_at(self, name: Text, point: Point) -> None:
        self.editor.add_at(name, point)

    def rename(self, id: str, name: Text) -> None:
        self._check_no_trial("rename an object")
        self.editor.rename(id, name)
        if self.plan.target == id and id not in self._host.stages.scene.target_names:
            self.plan.target = as_name(name)

    def move(self, id: str, point: Point) -> None:
        self.editor.move(id, point)

    def move_to_spot(self, id: str, spot: Spot) -> None:
        self.editor.move_to_pixel(id, *self._pixel(spot))

    def remove(self, id: str) -> None:
        self._check_no_trial("remove an object")
        self.editor.remove(id)

    def place_seat(self, point: Point, radius: FiniteFloat | None = None) -> None:
        self.editor.place_seat(point, radius)

    def lock(self, code: Text, id: PersonId, is_sure: bool = False) -> None:
        if not (code := as_name(code)):
            raise GazeError("type the participant's code")
        locked = self._recorder.participant
        if locked not in ("", code):
            self._check_no_trial("change the code")
        recorded = {one for sitting in self.results.sittings() if sitting.trials for one in sitting.participants}
        if not is_sure and (caution := caution_about_code(code, locked, recorded, self._recorder.status)):
            raise Question(caution)
        self._host.people.lock(code, id)

    def unlock(self) -> None:
        self._check_no_trial("release the participant")
        self._host.people.lock("")

    def confirm(self, id: PersonId) -> None:
        self._host.people.confirm(id)

    def start_check(self, seconds: FiniteFloat) -> None:
        self.check.start(seconds)

    def cancel_check(self) -> None:
        self.check.cancel()

    def start_recording(self, video: bool = False) -> None:
        self._recorder.start(self.recordings, video)

    def stop_recording(self) -> None:
        self._recorder.stop()

    def list_conditions(self, names: Annotated[list[Text], Field(max_length=MOST_CONDITIONS)]) -> None:
        self.plan.conditions = tuple(dict.fromkeys(filter(None, map(as_name, names))))
        if self.plan.condition not in self.plan.conditions:
            self.plan.condition = next(iter(self.plan.conditions), "")

    def choose_condition(self, name: Text) -> None:
        if name not in self.plan.conditions:
            raise GazeError(f"there is no condition `{name}`")
        self.plan.condition = name

    def choose_target(self, name: str) -> None:
        self.plan.target = name

    def start_trial(self) -> str:
        status = self._recorder.status
        if status is None:
            raise GazeError("start recording first")
        self._check_no_trial("start another")
        if self.plan.conditions and not self.plan.condition:
            raise GazeError("choose the trial's condition first, under Record or with its number key")
        if self.plan.target and self.plan.target not in self._host.stages.scene.target_names:
            raise GazeError(f"the target `{self.plan.target}` is no longer in the lab; choose another under Record")
        labels = {"condition": self.plan.condition} if self.plan.condition else {}
        return self._recorder.start_trial(status.next_trial, self.plan.target, labels)

    def end_trial(self, name: str, is_aborted: bool = False) -> str:
        return self._recorder.end_trial(name, {}, is_aborted)

    def add_note(self, text: str) -> str:
        return self._recorder.add_note(text)

    def make_report(self) -> None:
        self.results.make_report()

    def _check_no_trial(self, wish: str) -> None:
        status = self._recorder.status
        if status and status.trial:
            raise GazeError(f"trial {status.trial.name} is going on; end it before you {wish}")

    def _pixel(self, spot: Spot) -> tuple[Capture, tuple[float, float]]:
        capture = self._monitor.snapshot().capture
        if capture is None:
            raise GazeError("there is no picture to click in")
        height, width = capture.shots[0].image.shape[:2]
        return capture, (spot[0] * width - 0.5, spot[1] * height - 0.5)


CONTROL_NAMES = {name for name in vars(Controls) if not name.startswith("_")}
