"""The network that tells shut or covered eyes from open ones, however small or blurred. It reads no gaze."""

from torch import Tensor, nn
from torch.nn import functional

from nico_gaze.perception.gaze.closure import CROP
from nico_gaze.training.faults import Faults
from nico_gaze.training.models.base import Batch, Network, Recipe, convolution
from nico_gaze.training.models.gazenet import each_eye, error_where_known, landmarks_of

FEATURES = 64
FAULTS = Faults(
    eye_pixels=(10, 65),
    anti_aliasing=True,
    hopeless_blur=100,  # blurred eyes are still open
    defocus=0.02,
    glare=0.25,
    centre_error=0.0013,  # the mesh draws shut eyes half open, and so misplaces them
    real_crop_error=0.8,
    rim=0.2,
    redirected=0.2,
    redirected_eye_contact=0.7,
    redirection=(14, 25),
    shut=0.2,
    both_hidden=0,
    one_hidden=0.03,
    partly_covered=0.1,
    sunglasses=0,
)


class ClosureNet(Network):
    crop = CROP
    recipe = Recipe(
        6000, 64, 4e-3, "covers", decay_power=1, warm_up=0.03, weight_decay=0.05, real_share=0.45, faults=FAULTS
    )

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            convolution(1, 16, stride=2, kernel=5),
            convolution(16, 32, stride=2),
            convolution(32, 32),
            convolution(32, 48, stride=2),
            convolution(48, 48),
            nn.Flatten(),
            nn.Linear(48 * CROP.columns * CROP.rows // 64, FEATURES, bias=False),
            nn.BatchNorm1d(FEATURES),
            nn.ReLU(),
        )
        self.join = nn.Sequential(nn.Linear(FEATURES, 32), nn.ReLU(), nn.Linear(32, 2))
        self.landmarks = nn.Linear(FEATURES, 10)

    def encode(self, eyes: Tensor, mask: Tensor | None) -> Tensor:
        return self.trunk(each_eye(eyes)).reshape(-1, 2, FEATURES)

    def logits(self, features: Tensor) -> Tensor:
        """Of shut and of covered eyes. The eyes' features are added, so a mirrored face gives the same answer."""
        return self.join(features.sum(1))

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        shut, covered = self.logits(features).unbind(1)
        return (
            functional.binary_cross_entropy_with_logits(shut, batch.unusable, weight=1 - batch.covered)
            + functional.binary_cross_entropy_with_logits(covered, batch.covered)
            + 3 * error_where_known(landmarks_of(self.landmarks(features)), batch.landmarks)
        )
