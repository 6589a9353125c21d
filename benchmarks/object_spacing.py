"""How far apart two objects must be to be told apart: python benchmarks/object_spacing.py RENDERED_EYES PNG

Each place on the table takes the errors of the rendered samples that look most nearly its way.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from nico_gaze.datasets import read_eye_set
from nico_gaze.evaluation.eyes import predict
from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles, optical_frame
from nico_gaze.perception.gaze.model import GazeModel

CAMERA, EYES = np.array([0.1, 0, 0.34]), np.array([0.92, 0, 0.42])  # as in the demo
REACHES = np.linspace(0.25, 0.7, 10)  # from the person's eyes, along the table
NEIGHBOURS, RIGHT = 150, 0.9

model = GazeModel()
samples = [s for s in read_eye_set(Path(sys.argv[1])) if not s.shut and s.person not in model.trained_on]
truth = np.array([sample.gaze for sample in samples])
errors = predict(model, samples).angles - truth
frame, spacings = optical_frame(EYES - CAMERA, np.array([0, 0, -1.0])), []
for reach in REACHES:
    place = np.array([EYES[0] - reach, 0, 0])
    angles = angles_from_direction((place - EYES) @ frame)
    near = np.linalg.norm(truth - angles, axis=1).argsort()[:NEIGHBOURS]
    rays = direction_from_angles(angles + errors[near]) @ frame.T
    misses = (EYES - rays * EYES[2] / np.minimum(rays[:, 2:], -1e-6) - place)[:, :2]
    # With one neighbour, a miss is wrong only toward it, and only past half the spacing.
    spacings.append(200 * np.quantile(np.abs(misses), 2 * RIGHT - 1, axis=0))

figure = Figure(figsize=(6, 3.6), layout="constrained")
axes = figure.subplots()
axes.plot(100 * REACHES, spacings, "o-", label=["one behind the other", "side by side"])
axes.set(xlabel="distance from the person (cm)", ylabel="spacing (cm)", ylim=(0, None))
axes.set_title(f"Spacing for {RIGHT:.0%} right, on rendered people")
axes.grid(alpha=0.3)
axes.legend()
figure.savefig(sys.argv[2], dpi=100)
print(np.round(spacings, 1))
