"""Changing the lab of a running node through its parameters, and that of the stages in other processes."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter

from nico_gaze import labs
from nico_gaze.calibration.lab_holder import PartlyChanged
from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.calls import Service
from nico_gaze.nodes.inputs.files import FILES, neck_degrees_of

STAGE_NODES = ("gaze_face", "gaze_estimator", "gaze_tags")  # that read the lab, beside the attention stage's


def _parameters(values: Mapping[str, str]) -> list[Parameter]:
    return [Parameter(name, value=value) for name, value in values.items()]


class NodeLab(Part):
    """A `LabHolder`. Its changes wait for the node's own threads, so call them from another."""

    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._changing = threading.Lock()
        self._setters = {
            name: Service(self, SetParametersAtomically, f"{name}/set_parameters_atomically")
            for name in STAGE_NODES
            if name != node.get_name()
        }

    @property
    def lab(self) -> Path | None:
        return labs.absolute(self.node.values["lab"])

    @property
    def workspace_file(self) -> Path | None:
        lab = self.lab
        return labs.absolute(self.node.values["workspace_file"]) or (lab / labs.WORKSPACE if lab else None)

    @property
    def neck_degrees(self) -> Sequence[float] | None:
        return neck_degrees_of(self.node.values)

    def change_workspace(self, path: Path) -> None:
        """The lab's own is not named, or it would stay when somebody sets `lab`."""
        self._set({"workspace_file": "" if labs.is_own_workspace(self.lab, path) else str(labs.absolute(path))})

    def change_lab(self, folder: Path) -> None:
        self._set(dict.fromkeys(FILES, "") | {"lab": str(labs.absolute(folder))})

    def _set(self, values: Mapping[str, str]) -> None:
        """This node's last, so that its parameters change only if all do."""
        with self._changing:
            earlier, changed = {name: self.node.values[name] for name in values}, []
            try:
                for name in self._others():
                    self._set_on(name, values)
                    changed.append(name)
                result = self.node.set_parameters_atomically(_parameters(values))
                if not result.successful:
                    raise GazeError(result.reason)
            except GazeError as error:
                for name in changed:
                    with suppress(GazeError):
                        self._set_on(name, earlier)
                raise (PartlyChanged if changed else GazeError)(str(error)) from error

    def _others(self) -> list[str]:
        running = self.node.get_node_names_and_namespaces()
        return [name for name in self._setters if (name, self.node.get_namespace()) in running]

    def _set_on(self, name: str, values: Mapping[str, str]) -> None:
        result = self._setters[name].call(parameters=[one.to_parameter_msg() for one in _parameters(values)]).result
        if not result.successful:
            raise GazeError(f"the node {name} refuses the change: {result.reason}")
