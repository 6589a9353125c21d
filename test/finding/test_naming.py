"""The softmax over names, on invented logits; and the cache of the everyday words, with the real model."""

import numpy as np
import pytest

from nico_gaze.finding import owl
from nico_gaze.finding.colours import colour_fit
from nico_gaze.finding.naming import Names, terms_for
from nico_gaze.finding.vocabulary import EVERYDAY
from nico_gaze.settings import Settings

RED = np.full((4, 4, 3), (30, 30, 170), np.uint8)


def probability(name, logits):
    names = Names([name])
    texts = [term.text for term in EVERYDAY] + names.texts
    odds = names.odds(np.array([logits.get(text, -8.0) for text in texts]), RED, nothing=-3)[name]
    return odds / (1 + odds)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("Tube of Chips", {"crisps can"}),
        ("striped socks", {"sock"}),
        ("cup with a spoon", {"cup"}),
        ("milk", {"milk bottle", "milk carton"}),
        ("theremin", set()),
        ("?", set()),
    ],
)
def test_a_name_finds_its_everyday_kind(name, kinds):
    assert {term.kind for term in terms_for(name)} == kinds


@pytest.mark.parametrize(
    ("name", "logits", "least", "most"),
    [
        ("red mug", {"teacup": 0, "bowl": -1}, 0.99, 1),  # a more special kind counts for it
        ("golf ball", {"golf ball": -1, "ball": 0, "toy": 1}, 0.99, 1),  # a more general one is no rival
        ("apple", {"apple": -1.5, "ball": 0}, 0, 0.2),
        ("apple", {"apple": -1, "tomato": -0.5, "peach": -0.5}, 0.3, 0.7),
        ("apple", {"apple": -5}, 0, 0.05),  # the best of a bad lot
        ("white mug", {"mug": 3}, 0, 0),
        ("pink mug", {"mug": 3}, 0, 0),
        ("robot hand", {"robot hand": 0}, 0.99, 1),
    ],
)
def test_a_name_competes_with_the_everyday_things(name, logits, least, most):
    assert least <= probability(name, logits) <= most


def test_turquoise_is_both_green_and_blue():
    turquoise = np.full((4, 4, 3), (165, 150, 70), np.uint8)
    assert [colour_fit(f"{colour} bowl", turquoise) for colour in ("green", "blue", "yellow")] == [1, 1, 0]


def test_an_older_folder_gets_the_new_words_once(tmp_path, monkeypatch):
    model = owl.fetch_detector(Settings.object_model)
    expected = owl.everyday_embeddings(model)[:2]
    for name in (owl.TEXT_MODEL, owl.TOKENIZER):
        (tmp_path / name).symlink_to(model / name)
    np.savez(tmp_path / "everyday.npz", words=["apple"], embeddings=np.ones((1, 512)))
    monkeypatch.setattr(owl, "EVERYDAY", EVERYDAY[:2])
    assert owl.everyday_embeddings.__wrapped__(tmp_path) == pytest.approx(expected, abs=1e-5)
    (tmp_path / owl.TEXT_MODEL).unlink()
    assert owl.everyday_embeddings.__wrapped__(tmp_path) == pytest.approx(expected, abs=1e-5)
