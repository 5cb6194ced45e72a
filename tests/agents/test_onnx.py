import numpy as np
import onnx
import pytest
import torch

from roadworthy.agents.in_memory import agent_from
from tests.agents.driving import CONTINUOUS, OBSERVATIONS, SHORT, actions_of, episodes_of, outputs_of, refused
from tests.models import dense, export, save, save_weights, untrained, write_card

NETWORK = torch.nn.Sequential(torch.nn.Flatten(), dense(25, 16, 5))


class Exportable(torch.nn.Module):
    """As Stable-Baselines3 documents it: actions, values and log-probabilities."""

    def __init__(self, policy, deterministic=True):
        super().__init__()
        self.policy, self.deterministic = policy, deterministic

    def forward(self, observation):
        return self.policy(observation, deterministic=self.deterministic)


@pytest.mark.parametrize(("shape", "dynamic"), [((1, 5, 5), False), ((1, 25), False), ((1, 25), True), ((25,), False)])
def test_any_layout_of_the_input_acts_alike(tmp_path, shape, dynamic):
    path = export(NETWORK if len(shape) == 3 else NETWORK[1], tmp_path / "agent.onnx", shape, dynamic)
    np.testing.assert_array_equal(actions_of(path), outputs_of(NETWORK).argmax(axis=1))


def test_a_model_its_zip_its_weights_and_its_export_drive_the_same_episodes(tmp_path):
    model = untrained(config=SHORT)
    others = (
        save(model, tmp_path / "zipped.zip"),
        save_weights(model.policy.state_dict(), tmp_path / "bare.pt", activation="Tanh"),
        export(Exportable(model.policy), tmp_path / "exported.onnx", dynamic=True),
        Exportable(model.policy),
    )
    for given in (model, *others):
        np.testing.assert_array_equal(actions_of(given), model.predict(OBSERVATIONS, deterministic=True)[0])
        assert episodes_of(given) == episodes_of(model)


def test_continuous_actions_are_clipped_as_by_predict(tmp_path):
    model = untrained(config=CONTINUOUS)
    actions = actions_of(export(Exportable(model.policy), tmp_path / "agent.onnx"), CONTINUOUS)
    np.testing.assert_allclose(actions, model.predict(OBSERVATIONS, deterministic=True)[0], atol=1e-5)
    with refused("draws random numbers"):
        actions_of(export(Exportable(model.policy, deterministic=False), tmp_path / "agent.onnx"), CONTINUOUS)


def test_external_data_counts_among_the_digests(tmp_path):
    path = export(NETWORK, tmp_path / "agent.onnx")
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="agent.onnx.data", size_threshold=0)
    np.testing.assert_array_equal(actions_of(path), outputs_of(NETWORK).argmax(axis=1))
    assert "agent.onnx.data" in dict(agent_from(path).digests)
    (tmp_path / "agent.onnx.data").unlink()
    with refused('"agent.onnx.data", which is missing'):
        agent_from(path)


def test_of_two_likely_outputs_the_card_names_one(tmp_path):
    class Both(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.network = NETWORK

        def forward(self, observation):
            return -self.network(observation), self.network(observation)

    path = export(Both(), tmp_path / "agent.onnx")
    with refused('"onnx: {output: NAME}"'):
        actions_of(path)
    write_card(path, onnx={"output": onnx.load(path).graph.output[1].name})
    np.testing.assert_array_equal(actions_of(path), outputs_of(NETWORK).argmax(axis=1))


@pytest.mark.parametrize(
    ("widths", "shape", "message"),
    [
        ((25, 5), (8, 25), "batches of exactly 8"),
        ((35, 5), (1, 35), "shape (35,)"),
        ((25, 3), (1, 25), "one of 5 actions"),
    ],
)
def test_a_graph_that_does_not_fit_is_refused(tmp_path, widths, shape, message):
    with refused(message):
        actions_of(export(dense(*widths), tmp_path / "agent.onnx", shape))
