import pytest

from roadworthy.agents.cards.card import read_card
from roadworthy.agents.code import Code
from roadworthy.agents.drafting.inspection import inspect_model
from tests.agents.test_algorithms import GREY
from tests.models import dense, export, save, save_weights, untrained


def drafted(path):
    """The card and the advice, once the draft is shown to fit."""
    card_file = path.with_suffix(".yaml")
    card_file.unlink()
    advice = "\n".join(inspect_model(path, "highway-fast-v0", Code()))
    card_file.write_text(card_file.read_text().replace("draft: true", ""))
    assert "The shapes fit" in "\n".join(inspect_model(path, None, Code()))
    return read_card(card_file), advice


@pytest.mark.parametrize(
    ("observation", "asked"),
    [
        ({"type": "Kinematics", "vehicles_count": 7}, "features_range"),
        ({"type": "OccupancyGrid"}, "grid_step"),
        ({"type": "TimeToCollision", "horizon": 7}, "horizon"),
        ({"type": "LidarObservation", "cells": 12}, "maximum_range"),
        (GREY, "scaling"),
    ],
)
def test_the_type_of_observation_shows_in_the_shape(tmp_path, observation, asked):
    card, advice = drafted(save(untrained(config={"observation": observation}, n_steps=64), tmp_path / "agent.zip"))
    assert card.config["observation"]["type"] == observation["type"]
    assert asked in advice.partition("does not show these")[2]


def test_weights_and_graphs_get_drafts(tmp_path):
    card, advice = drafted(save_weights(dense(35, 8, 2).state_dict(), tmp_path / "bare.pt"))
    assert card.config["observation"]["vehicles_count"] == 7 and "network: activation, output" in advice
    card, _ = drafted(export(dense(40, 3), tmp_path / "graph.onnx", (1, 40)))
    assert card.config["observation"]["vehicles_count"] == 8
