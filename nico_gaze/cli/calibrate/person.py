"""`nico-gaze calibrate person`."""

from dataclasses import dataclass

from nico_gaze.calibration.person import describe, does_harm, fit_profile, held_out_angles
from nico_gaze.cli.common.inputs import open_pipeline
from nico_gaze.cli.common.known_looks import Cues, run_trials
from nico_gaze.cli.common.options import Setup, StereoInput, Yaml
from nico_gaze.cli.common.saving import picture_path, save, yaml_output
from nico_gaze.drawing.calibration import write_look_errors
from nico_gaze.errors import GazeError
from nico_gaze.settings import Settings


@dataclass(kw_only=True)
class Command:
    given: StereoInput
    setup: Setup
    cues: Cues
    settings: Settings
    output: Yaml

    def run(self) -> None:
        self.setup.needed()
        output, pipeline = yaml_output(self.output), open_pipeline(self.setup, self.settings, source=self.given.input)
        looks = [
            trial.look for trial in run_trials(self.given, self.cues, pipeline, count=9) if trial.position is not None
        ]
        profile = fit_profile(looks, pipeline.people.model.fingerprint)
        print("\n".join(describe(looks, profile)))
        if does_harm(looks):
            raise GazeError(f"{output}: not written, because this person is read better without a profile")
        save(output, profile)
        picture = picture_path(output, "person")
        write_look_errors(picture, looks, held_out_angles(looks))
        print(f"The errors are drawn in {picture}.")
