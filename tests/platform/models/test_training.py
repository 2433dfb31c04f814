import numpy as np
import pytest
import torch

from swaygraph.models.calibration import Calibration
from swaygraph.models.training import RowOptimizer, train


@pytest.mark.parametrize(
    ("kind", "steps", "dense"),
    [
        ("rmsprop", [[0, 1], [2], [2], [0, 3]], {"alpha": 0.9}),
        ("adam", [[0, 1, 2, 3]] * 4, {}),
    ],
)
def test_updating_rows_equals_torchs_dense_optimizer(kind, steps, dense):
    table = torch.arange(12.0).view(4, 3) / 10
    whole = table.clone().requires_grad_()
    batches = [torch.tensor(rows) for rows in steps]

    by_rows = RowOptimizer(kind, 0.1)
    train(batches, lambda rows: by_rows.take(table, rows).cos().sum(), by_rows)
    reference = {"rmsprop": torch.optim.RMSprop, "adam": torch.optim.Adam}[kind]
    train(batches, lambda rows: whole[rows].cos().sum(), reference([whole], 0.1, eps=1e-7, **dense))
    torch.testing.assert_close(table, whole.detach())


def test_calibration_recovers_a_planted_line_from_a_weighted_sample():
    rng = np.random.default_rng(0)
    score, exposed = rng.normal(size=400_000), rng.random(400_000) < 0.5
    days = rng.uniform(1, 30, len(score))
    truth = Calibration(unexposed=(-8, 0.5), exposed=(-6, 1.5))
    label = rng.random(len(score)) < -np.expm1(-truth.rate(score, exposed) * days)
    kept = label | (rng.random(len(score)) < 0.1)
    weight = np.where(label, 1, 10)
    found = Calibration.fit(*(column[kept] for column in (score, exposed, label, weight, days)))
    assert found.exposed + found.unexposed == pytest.approx((-6, 1.5, -8, 0.5), abs=0.1)
