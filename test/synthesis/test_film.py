from itertools import islice

import numpy as np
import pytest
from pointing_film import TRIALS, film, pictures


def test_a_film_plays_at_30_hz_with_fresh_noise_on_each_held_picture():
    frames = list(islice(film("point"), 3))
    assert [frame[0] for frame in frames] == pytest.approx(TRIALS["point"]["start"] + np.arange(3) / 30, abs=1e-3)
    clean = pictures(frames[0][3]["image"])
    # The table, where nothing is bright enough to clip.
    noises = np.array([frame[1 + eye][-50:] - clean[eye][-50:].astype(float) for frame in frames for eye in (0, 1)])
    assert noises.mean() == pytest.approx(0, abs=0.1)
    assert noises.std() == pytest.approx(2, abs=0.1)
    assert np.abs(np.corrcoef(noises.reshape(6, -1)) - np.eye(6)).max() < 0.05
