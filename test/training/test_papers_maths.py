import math

import pytest

torch = pytest.importorskip("torch")

from nico_gaze.errors import GazeError  # noqa: E402
from nico_gaze.training import build_model  # noqa: E402
from nico_gaze.training.models.base import Batch  # noqa: E402
from nico_gaze.training.models.deesco import soft_argmax, strict_subsets  # noqa: E402


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def small(branches, **settings):
    return build_model("deesco", branches=branches, width=0.1, size=32, **settings)


def batch_of(*targets):
    return Batch(None, None, None, torch.tensor(targets), torch.zeros(len(targets)), None, None, None)


def test_eyenet_is_table_one():
    network = build_model("eyenet")
    layers = [count(layer) for layer in (*network.eyes, network.output) if count(layer)]
    assert layers == [252, 2132, 2059800, 30050, 108]
    assert count(network) == 2_092_342
    eyes = torch.zeros(1, 3, 70, 210)
    assert not torch.equal(network(eyes, torch.zeros(1, 3)), network(eyes, torch.tensor([[0, 0, 1.0]])))


def test_deesco_has_the_papers_sizes():
    network = build_model("deesco", branches="Ba-Rh-Ou-Fc").eval()
    assert [count(branch) / 1e6 for branch in network.branches] == pytest.approx([6.1, 14.5, 6.5, 1.5], rel=0.02)
    assert count(build_model("deesco")) == pytest.approx(22.3e6, rel=0.02)
    eyes = torch.rand(1, 3, 128, 256)
    unmarked, marked = (network.encode(eyes, torch.full((1, 1, 16, 16), fill)) for fill in (0.0, 1.0))
    assert unmarked.shape == (1, 4, 128, 128)
    assert (unmarked != marked).flatten(2).any(2).all()
    assert torch.linalg.matrix_rank(unmarked[0, 2]) == 1


def test_soft_argmax_finds_a_peak_and_the_middle_of_two():
    maps = torch.zeros(2, 5, 5)
    maps[:, 1, 4] = maps[1, 3, 2] = 50
    assert soft_argmax(maps).flatten().tolist() == pytest.approx([1, -0.5, 0.5, 0], abs=1e-6)


@pytest.mark.parametrize("branches", range(1, 6))
def test_every_strict_subset_has_its_own_mixture(branches):
    assert len(set(strict_subsets(branches))) == 2**branches - 2
    assert len(small("-".join(["Ou"] * branches)).mixtures) == 2**branches - 1


@pytest.mark.parametrize("nu", [0, 2])
def test_the_loss_of_a_case_worked_out_on_paper(nu, monkeypatch):
    # Alone, the first map weighs its columns 1:9, so x = 0.8; the second is flat, so x = 0.
    # Mixed half and half they weigh 1:3, so x = 0.5. With the truth at x = 0.2, the squared errors are
    # 0.36, 0.04 and 0.09, and draws of 0.1 and 0.3 give the subsets shares of 1/4 and 3/4.
    maps = torch.zeros(1, 2, 2, 2)
    maps[0, 0, :, 1] = math.log(9)
    monkeypatch.setattr(torch, "rand_like", lambda errors: torch.tensor([0.1, 0.3])[: len(errors)])
    loss = small("Rh-Ou", nu=nu, on_screen=True).loss(maps, batch_of([0.2, 0.0]))
    assert loss.item() == pytest.approx(0.09 + nu * (0.36 / 4 + 0.04 * 3 / 4))


def test_every_mixture_weight_gets_a_gradient_and_each_batch_new_shares():
    torch.manual_seed(0)
    network, batch = small("Rh-Ou-Fc"), batch_of([0.3, -0.2], [-0.1, 0.4])
    maps = network.encode(255 * torch.rand(2, 3, 32, 64), None)
    first, second = network.loss(maps, batch), network.loss(maps, batch)
    first.backward()
    assert first != second
    assert torch.cat([mixture.grad for mixture in network.mixtures]).count_nonzero() == 12


@pytest.mark.parametrize("settings", [{"branches": "Rh-Xy"}, {"size": 50}, {"width": 0}, {"nu": -1}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(GazeError):
        build_model("deesco", **settings)
