"""The neural models away from the CPU: on a stand-in for a GPU, and on a real one if there is."""

import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np
import pytest
import torch

from swaygraph.errors import InputError
from swaygraph.history import exposures
from swaygraph.models import devices
from swaygraph.models.cascades.network import LstmLayer
from swaygraph.models.cascades.ranker import Ranker
from swaygraph.models.registry import Recipe
from swaygraph.models.saving import load_model, save_model
from swaygraph.models.sway.features import inputs
from swaygraph.models.sway.network import RateNetwork
from swaygraph.settings import read_settings
from swaygraph.simulation import simulate_town
from swaygraph.times import DAY
from swaygraph.utils import threads
from tests import second_device
from tests.helpers import town_snapshot

HORIZON = 30 * DAY
# Between them, these take every path that touches a tensor.
NEURAL = [
    ("sway", {"sample": 1000, "windows": 1, "epochs": 1, "width": 8}),
    ("g-sidl", {"epochs": 2, "cell": "lstm", "steps": 2}),
    ("l-sidl", {"epochs": 1, "cell": "gru", "steps": 2}),
    ("cc-sidl", {"epochs": 2, "optimizer": "rmsprop", "dropout": 0.1}),
    ("path", {"epochs": 1}),
]
each_neural_model = pytest.mark.parametrize(
    ("name", "settings"), NEURAL, ids=[n for n, _ in NEURAL]
)


def village():
    return town_snapshot(simulate_town(users=40, actions_per_user=10, influence=1.5, seed=1))


def answers(model, snapshot):
    forecaster = model.forecaster(snapshot)
    pairs = exposures.of_users(snapshot.history(), slice(0, 10))
    with (
        mock.patch.object(threads, "available", return_value=2),
        mock.patch.object(inputs, "_AT_ONCE", 100),
    ):
        chance = forecaster.probability(pairs, HORIZON)
    return np.concatenate([chance, forecaster.explain(pairs, HORIZON).own])


def running_on(device):
    """A network that was never moved would give the right answers, and leave the device idle."""

    def check(module, _):
        if isinstance(module, RateNetwork | Ranker | LstmLayer):
            assert {weight.device.type for weight in module.parameters()} == {device}

    return torch.nn.modules.module.register_module_forward_pre_hook(check)


def compare(name, settings, device, folder):
    """Answers by where the model was fitted and where it was applied, with a file in between."""
    snapshot, found = village(), {}
    for fitted_on in ("cpu", device):
        recipe = Recipe.of(name, settings, device=fitted_on)
        with running_on(fitted_on):
            save_model(recipe, recipe.fit(snapshot, HORIZON), folder)
        for applied_on in ("cpu", device):
            with running_on(applied_on):
                found[fitted_on, applied_on] = answers(load_model(folder, applied_on)[1], snapshot)
    return found


def assert_agree(found, device, applied, fitted):
    assert found["cpu", "cpu"].std() > 0
    for fitted_on in ("cpu", device):
        np.testing.assert_allclose(found[fitted_on, device], found[fitted_on, "cpu"], applied, 1e-7)
    np.testing.assert_allclose(found[device, "cpu"], found["cpu", "cpu"], fitted, 1e-7)


def compare_and_count(*arguments):
    second_device.operations.clear()
    return compare(*arguments), second_device.operations


def without_transfer(module, name, helper, replacement):
    with mock.patch(f"swaygraph.models.{module}.{helper}", replacement):
        recipe = Recipe.of(name, dict(NEURAL)[name], device=second_device.NAME)
        answers(recipe.fit(village(), HORIZON), village())


def left_on_the_cpu(values, device):
    return torch.from_numpy(values)


def left_on_the_device(values):
    return values.numpy()


@pytest.fixture(scope="module")
def elsewhere():
    """Calls a function in a process that has the stand-in."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, second_device.install) as process:
        yield lambda *call: process.submit(*call).result()


@each_neural_model
def test_a_second_device_agrees_with_the_cpu(elsewhere, name, settings, tmp_path):
    found, operations = elsewhere(compare_and_count, name, settings, second_device.NAME, tmp_path)
    assert_agree(found, second_device.NAME, applied=1e-4, fitted=1e-3)
    assert any("backward" in operation for operation in operations)
    assert "device" not in json.loads((tmp_path / "model.json").read_text())["recipe"]


@pytest.mark.parametrize(
    ("module", "name", "helper", "replacement", "complaint"),
    [
        ("sidl.inputs", "g-sidl", "tensor", left_on_the_cpu, "same device"),
        ("cascades.ranker", "path", "tensor", left_on_the_cpu, "same device"),
        ("sidl.networks", "g-sidl", "array", left_on_the_device, "numpy"),
    ],
)
def test_the_stand_in_notices_a_missing_transfer(
    elsewhere, module, name, helper, replacement, complaint
):
    with pytest.raises((RuntimeError, TypeError), match=complaint):
        elsewhere(without_transfer, module, name, helper, replacement)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@each_neural_model
def test_a_gpu_agrees_with_the_cpu(name, settings, tmp_path):
    assert devices.find_device("auto").type == "cuda"
    # cuDNN's LSTM keeps ten bits of each number, and training compounds any difference.
    assert_agree(compare(name, settings, "cuda", tmp_path), "cuda", applied=1e-2, fitted=1e-1)


@pytest.mark.parametrize(
    ("seen", "works", "expected"),
    [(True, True, "cuda"), (True, False, "cpu"), (False, True, "cpu")],
)
def test_auto_takes_a_gpu_only_if_it_works(monkeypatch, seen, works, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: seen)
    tried = mock.Mock(side_effect=torch.device if works else InputError("It is too old."))
    monkeypatch.setattr(devices, "_tried", tried)
    assert devices.find_device.__wrapped__("auto").type == expected


def test_a_missing_device_is_refused_before_any_work_but_only_where_it_matters():
    with pytest.raises(InputError, match="The device cuda:99 cannot be used"):
        Recipe.of("g-sidl", device="cuda:99")
    assert Recipe.of("lt", device="cuda:99") == Recipe.of("lt")
    with pytest.raises(InputError, match="device: should be auto, cpu"):
        read_settings(device="gpu")


def test_a_model_with_no_network_does_not_import_torch():
    program = """if True:
        import sys, swaygraph_jobs.api, swaygraph.models.registry as registry
        registry.Recipe.of("ic-em", device="cuda").build()
        sys.exit("torch" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", program], check=True)
