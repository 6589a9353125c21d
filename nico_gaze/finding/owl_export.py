"""Turning OWL-ViT into ONNX, once. It runs as a program of its own, so that a node never holds torch.

python -m nico_gaze.finding.owl_export NAME_OR_FOLDER OUTPUT_FOLDER
"""

import sys
from pathlib import Path

import torch
from onnxruntime import quantization
from transformers import AutoTokenizer, OwlViTForObjectDetection

from nico_gaze.finding.owl import IMAGE_MODEL, PHRASINGS, SIDE, TEXT_MODEL, TOKENIZER, TOKENS


class _Image(torch.nn.Module):
    def __init__(self, model: OwlViTForObjectDetection) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        grid = self.model.image_embedder(pixels)[0]
        features, head = grid.flatten(1, 2), self.model.class_head
        embeddings = torch.nn.functional.normalize(head.dense0(features), dim=-1)
        scale = head.elu(head.logit_scale(features)) + 1
        return self.model.box_predictor(features, grid), embeddings, head.logit_shift(features), scale


class _Text(torch.nn.Module):
    def __init__(self, model: OwlViTForObjectDetection) -> None:
        super().__init__()
        self.text, self.projection = model.owlvit.text_model, model.owlvit.text_projection

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(self.projection(self.text(tokens)[1]), dim=-1)


def _write(module: torch.nn.Module, example: torch.Tensor, path: Path) -> None:
    torch.onnx.export(module.eval(), (example,), path, input_names=["input"], external_data=False, verbose=False)


def export(name: str, folder: Path) -> None:
    """The words stay in full precision: in 8 bits they change their meaning."""
    model = OwlViTForObjectDetection.from_pretrained(name, attn_implementation="eager")
    AutoTokenizer.from_pretrained(name).backend_tokenizer.save(str(folder / TOKENIZER))
    _write(_Text(model), torch.arange(TOKENS).repeat(len(PHRASINGS), 1), folder / TEXT_MODEL)
    _write(_Image(model), torch.zeros(1, 3, SIDE, SIDE), whole := folder / "whole.onnx")
    quantization.quantize_dynamic(
        whole,
        folder / IMAGE_MODEL,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,  # or sums overflow on processors without VNNI
    )
    whole.unlink()


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
