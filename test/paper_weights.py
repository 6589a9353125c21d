"""Weights files for the paper's packages, made so that their outputs are known."""

import numpy as np
import pytest
from support import LENS, faces_in, looking_at

from nico_gaze.perception.faces.landmarks import EYE_OUTLINES
from nico_gaze.perception.gaze.eye_patches import outline_centres

SCALE = 1280 / 1920


def mesh_face():
    (face,) = faces_in(looking_at("yellow_ball"))
    return face


def flagged(colour=(0, 0, 255)):
    """The frame whose face `retinaface_weights` finds, provided that its corner is red."""
    image = looking_at("yellow_ball")
    image[:48, :48] = colour
    return image


def retinaface_weights(path):
    """A network with RetinaFace's inputs and outputs. A red cell makes it report the demo's face."""
    onnx = pytest.importorskip("onnx")
    pytest.importorskip("retinaface")
    points = mesh_face().points
    pixels = LENS.project(np.vstack([outline_centres(points[EYE_OUTLINES]), points[[1, 61, 291]]]))
    nodes, tensors, names = [onnx.helper.make_node("Transpose", ["image"], ["planes"], perm=[0, 3, 1, 2])], [], []
    for stride in (32, 16, 8):
        for kind, channels in (("scores", 4), ("boxes", 8), ("landmarks", 20)):
            weight, bias = np.zeros((channels, 3, stride, stride), np.float32), np.zeros(channels, np.float32)
            if (kind, stride) == ("scores", 32):
                weight[2] = np.reshape([1, -1, -1], (3, 1, 1)) / (255 * 32**2)
            if (kind, stride) == ("landmarks", 32):  # from the first anchor, which is 512 pixels wide
                bias[:10] = ((pixels + 0.5) * SCALE - 0.5 - 7.5).ravel() / 512
            names.append(name := f"{kind}{stride}")
            tensors += map(onnx.numpy_helper.from_array, (weight, bias), (f"{name}w", f"{name}b"))
            nodes += [
                onnx.helper.make_node("Conv", ["planes", f"{name}w", f"{name}b"], [f"{name}c"], strides=[stride] * 2),
                onnx.helper.make_node("Transpose", [f"{name}c"], [name], perm=[0, 2, 3, 1]),
            ]
    image, *outputs = (onnx.helper.make_tensor_value_info(name, 1, [None] * 4) for name in ("image", *names))
    graph = onnx.helper.make_graph(nodes, "known", [image], outputs, tensors)
    onnx.save(onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 18)]), path)
    return path


def sixdrepnet_weights(path, pitch, yaw, roll):
    """The package's own network, which answers these degrees whatever it sees."""
    torch = pytest.importorskip("torch")
    pytest.importorskip("sixdrepnet")
    from sixdrepnet.model import SixDRepNet
    from sixdrepnet.utils import get_R

    with torch.device("meta"):
        shapes = SixDRepNet("RepVGG-B1g2", "", deploy=True, pretrained=False).state_dict()
    state = {name: torch.zeros(()).expand(tensor.shape) for name, tensor in shapes.items()}
    state["linear_reg.bias"] = torch.tensor(get_R(*np.radians([pitch, yaw, roll])).T[:2].ravel())
    torch.save(state, path)
    return path
