"""From a torch network to the file that the pipeline runs."""

import logging
import math
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime import quantization

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.errors import GazeError
from nico_gaze.evaluation.eyes import inputs_of
from nico_gaze.files import replacing
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.perception.gaze.card import METADATA_KEY, Doubt, ModelCard
from nico_gaze.perception.gaze.closure import PEOPLE_KEY, ClosureModel
from nico_gaze.perception.gaze.eye_patches import position_masks
from nico_gaze.perception.gaze.model import GazeModel, Predictions
from nico_gaze.training.models.base import Network
from nico_gaze.training.models.closurenet import ClosureNet

PARITY, EIGHT_BIT_PARITY = 0.001, 0.007  # the mean difference in each output; for angles, in radians
LOGIT_PARITY = 0.01
LARGE = 10_000  # numbers in a tensor that is stored in half precision


class _Reporting(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, eyes: torch.Tensor, head: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.network.report(self.network.encode(eyes, mask), head)


class _Closure(torch.nn.Module):
    def __init__(self, network: ClosureNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, eyes: torch.Tensor) -> torch.Tensor:
        return self.network.logits(self.network.encode(eyes, None))


def traced(module: torch.nn.Module, feed: dict[str, Numbers], outputs: Sequence[str]) -> onnx.ModelProto:
    # A batch of one would be fixed at one.
    examples = tuple(torch.from_numpy(values[[0, 0]]).contiguous() for values in feed.values())
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            module.eval(),
            examples,
            input_names=list(feed),
            output_names=outputs,
            dynamic_shapes=({0: torch.export.Dim.DYNAMIC},) * len(feed),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the trainer's own paths
    if "mask" in feed and not any("mask" in node.input for node in model.graph.node):
        model.graph.input.pop()
    return model


class _OneBatch(quantization.CalibrationDataReader):
    def __init__(self, feed: dict[str, Numbers]) -> None:
        self._batches = iter([feed])

    def get_next(self) -> dict[str, Numbers] | None:
        return next(self._batches, None)


def _in_eight_bits(model: onnx.ModelProto, feed: dict[str, Numbers], scratch: Path) -> onnx.ModelProto:
    """The convolutions, with their ranges taken from `feed`. It halves the network's time."""
    logging.disable(logging.WARNING)  # advice on preparing a graph that torch has already optimised
    quantization.quantize_static(
        model,
        scratch,
        _OneBatch({entry.name: feed[entry.name] for entry in model.graph.input}),
        op_types_to_quantize=["Conv", "Relu"],
        per_channel=True,
        reduce_range=True,  # or sums overflow on processors without VNNI
        activation_type=quantization.QuantType.QUInt8,
    )
    logging.disable(logging.NOTSET)
    return onnx.load(scratch)


def _store_in_half_precision(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and np.prod(tensor.dims) >= LARGE:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))


def export(network: Network, path: Path, people: list[str], doubt: Doubt, samples: list[EyeSample]) -> None:
    """Write `network` as ONNX, provided that the pipeline's runtime gives torch's answers for some of `samples`."""
    probes = samples[:: math.ceil(len(samples) / (256 if network.eight_bits else 8))]
    network = network.to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    eyes, head, places = inputs = inputs_of(probes, network.crop)
    feed = {"eyes": eyes.astype(np.float32), "head": head.astype(np.float32), "mask": position_masks(places)}
    model, expected = traced(_Reporting(network), feed, Predictions._fields), network.predict(*inputs)
    expected = expected._replace(sigma=doubt.widen(expected.sigma))
    card = ModelCard(crop=network.crop, on_screen=network.on_screen, doubt=doubt, people=tuple(people))
    with replacing(path) as scratch:
        if network.eight_bits:
            model = _in_eight_bits(model, feed, scratch)
        _store_in_half_precision(model.graph)
        onnx.helper.set_model_props(model, {METADATA_KEY: card.model_dump_json()})
        scratch.write_bytes(model.SerializeToString())
        for name, ours, torchs in zip(Predictions._fields, GazeModel(scratch).predict(*inputs), expected, strict=True):
            if not np.abs(ours - torchs).mean() < (EIGHT_BIT_PARITY if network.eight_bits else PARITY):
                raise GazeError(f"{path}: not written, because the exported network's {name} differ from torch's")


def export_closure(network: ClosureNet, path: Path, people: list[str], samples: list[EyeSample]) -> None:
    """As `export`, for the network that tells shut or covered eyes."""
    network = network.to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    eyes = inputs_of(samples[:: math.ceil(len(samples) / 64)], network.crop)[0].astype(np.float32)
    model = traced(_Closure(network), {"eyes": eyes}, ["logits"])
    _store_in_half_precision(model.graph)
    onnx.helper.set_model_props(model, {PEOPLE_KEY: "\n".join(people)})
    with replacing(path) as scratch, torch.no_grad():
        scratch.write_bytes(model.SerializeToString())
        difference = ClosureModel(scratch).logits(eyes) - _Closure(network)(torch.from_numpy(eyes)).numpy()
        if not np.abs(difference).mean() < LOGIT_PARITY:
            raise GazeError(f"{path}: not written, because the exported network's answers differ from torch's")
