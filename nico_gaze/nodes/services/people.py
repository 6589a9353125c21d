"""What a behaviour can tell and ask about people: prompts, hints, profiles and the participant."""

from std_msgs.msg import String
from std_srvs.srv import Trigger

from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.names import CONFIRM_PARTICIPANT, HINT, ROBOT_TARGET, SET_PARTICIPANT
from nico_gaze.people.profile import Profile
from nico_gaze.people.stage import PeopleStage
from nico_gaze.srv import CalibratePerson, ConfirmParticipant, SetParticipant
from nico_gaze.yaml_files import as_yaml, parse_yaml


class PeopleServices(Part):
    def __init__(self, node: GazeNode, people: PeopleStage) -> None:
        super().__init__(node)
        self._people = people
        self.serve(CalibratePerson, "gaze/calibrate_person", self._calibrate)
        self.serve(SetParticipant, SET_PARTICIPANT, self._lock)
        self.serve(ConfirmParticipant, CONFIRM_PARTICIPANT, self._confirm)
        self.serve(Trigger, "gaze/get_profile", self._give_profile)
        for topic in (HINT, ROBOT_TARGET):
            self.subscribe(String, topic, lambda message: people.hint(message.data), 10)

    def _calibrate(self, request: CalibratePerson.Request, _: CalibratePerson.Response) -> CalibratePerson.Response:
        try:
            if request.profile:
                self._people.give_profile(parse_yaml(request.profile.encode(), Profile, "the profile"))
            elif request.target:
                self._people.prompt(request.target)
            else:
                self._people.give_profile(None)
                return CalibratePerson.Response(success=True, message="No profile applies.")
            person, profile = self._people.person(), self._people.profile()
        except GazeError as error:
            return CalibratePerson.Response(message=str(error))
        return CalibratePerson.Response(
            success=True,
            message=f"The profile applies, and takes away {profile.calibration:.0%} of the doubt about their bias.",
            id=person.id,
            looks=person.observer.prompted_looks,
            profile=as_yaml(profile),
        )

    def _lock(self, request: SetParticipant.Request, _: SetParticipant.Response) -> SetParticipant.Response:
        try:
            id = self._people.lock(request.code, request.id, request.eye_distance)
        except GazeError as error:
            return SetParticipant.Response(message=str(error))
        return SetParticipant.Response(success=True, id=id)

    def _confirm(self, request: ConfirmParticipant.Request, _: object) -> ConfirmParticipant.Response:
        try:
            return ConfirmParticipant.Response(success=True, id=self._people.confirm(request.id))
        except GazeError as error:
            return ConfirmParticipant.Response(message=str(error))

    def _give_profile(self, *_: object) -> Trigger.Response:
        try:
            return Trigger.Response(success=True, message=as_yaml(self._people.profile()))
        except GazeError as error:
            return Trigger.Response(message=str(error))
