"""Where a file leaves doubt about how it is driven, it is refused until its card says."""

import pickle
import zipfile

import gymnasium
import numpy as np
import onnx
import pytest
import torch
import yaml

import roadworthy
from roadworthy.agents.discovery import find_agents
from roadworthy.agents.networks.state_dict import read_checkpoint
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.roads.catalogue import make_env
from tests.models import dense, export, save, untrained
from tests.projects import NO_COLLISION

GRID = {"observation": {"type": "OccupancyGrid"}}
QUICK = {"road": "highway-fast-v0", "episodes": 2, "evidence": False}


def with_members(path, change):
    with zipfile.ZipFile(path) as file:
        members = {name: change(name, file.read(name)) for name in file.namelist()}
    with zipfile.ZipFile(path, "w") as file:
        for name, content in members.items():
            file.writestr(name, content)


def test_a_grid_from_before_gymnasium_1_is_driven_as_its_card_says(tmp_path):
    model, grids = untrained(config=GRID), np.random.default_rng(0).random((40, 4, 11, 11), np.float32)

    def actions(**card):
        path = save(model, tmp_path / "old.zip", config=GRID, **card)
        with_members(path, lambda name, content: b"- Gymnasium: 0.29.1" if name == "system_info.txt" else content)
        agent = roadworthy.load_agent(path)
        return [int(agent(grid)) for grid in grids]

    with pytest.raises(RoadworthyError, match="grid_axes: yx"):
        actions()
    assert actions(grid_axes="xy") == model.predict(grids, deterministic=True)[0].tolist()
    assert actions(grid_axes="yx") == model.predict(grids.swapaxes(2, 3), deterministic=True)[0].tolist()


def test_a_continued_zoo_run_needs_a_card_that_says_whether_it_was_scaled(tmp_path):
    model, records = untrained(), tmp_path / "highway-fast-v0"
    path = save(model, tmp_path / "highway-fast-v0.zip", env=None)
    records.mkdir()
    arguments = {"algo": "ppo", "env": "highway-fast-v0", "trained_agent": "first/model.zip"}
    (records / "args.yml").write_text(yaml.safe_dump(arguments))
    (records / "config.yml").write_text("policy: MlpPolicy")
    with pytest.raises(RoadworthyError, match=r"continued first/model\.zip"):
        roadworthy.load_agent(path)
    assert roadworthy.evaluate(save(model, path, vec_normalize=False), NO_COLLISION, **QUICK).verdict != "error"


def test_an_integer_input_would_truncate_the_observation(tmp_path):
    path = export(dense(25, 5), tmp_path / "agent.onnx", shape=(1, 25))
    graph = onnx.load(path)
    graph.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.INT64
    onnx.save(graph, path)
    with pytest.raises(RoadworthyError, match="would truncate"):
        roadworthy.evaluate(path, NO_COLLISION, **QUICK)


def test_weights_behind_a_link_are_to_be_copied(tmp_path):
    path = export(dense(25, 5), tmp_path / "agent.onnx", shape=(1, 25))
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights", size_threshold=0)
    (tmp_path / "weights").symlink_to((tmp_path / "weights").rename(tmp_path / "blob"))
    with pytest.raises(RoadworthyError, match="Copy the file"):
        roadworthy.load_agent(path)


def test_a_checkpoint_with_a_scalar_of_numpy_1_loads(tmp_path):
    torch.save({"reward": np.float64(2.5)}, tmp_path / "agent.pt", pickle_module=pickle)
    with_members(tmp_path / "agent.pt", lambda _, content: content.replace(b"numpy._core.", b"numpy.core."))
    assert read_checkpoint(tmp_path / "agent.pt") == {"reward": 2.5}


def test_the_metrics_of_a_hub_folder_are_no_agent(tmp_path):
    path = save(untrained(), tmp_path / "ppo.zip")
    zipfile.ZipFile(tmp_path / "train_eval_metrics.zip", "w").close()
    assert find_agents(str(tmp_path)) == [path]


def test_the_result_says_that_training_had_other_traffic_or_another_reward():
    class Shaped(gymnasium.RewardWrapper):
        def reward(self, reward):
            return reward - 1

    model = untrained(env=Shaped(make_env("highway-fast-v0", {"lanes_count": 2})))
    notes = " ".join(roadworthy.evaluate(model, NO_COLLISION, **QUICK).notes)
    assert ("lanes_count 2 (here 3)" in notes, "trained under Shaped" in notes) == (True, True)


def test_folders_can_be_given_by_name(tmp_path):
    model = untrained()
    for name in ("a/one", "a/two", "b/one"):
        save(model, tmp_path / f"{name}.zip")
    result = roadworthy.evaluate({"a": tmp_path / "a", "b": tmp_path / "b"}, NO_COLLISION, **QUICK)
    assert [row.agent for row in result.rows] == ["a/one", "a/two", "b"]
