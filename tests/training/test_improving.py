import numpy as np
import pytest
import yaml
from stable_baselines3 import PPO

from roadworthy.evaluation.options import FRESH_SEEDS, MAX_EPISODES, Options
from roadworthy.language.features.project import read_features
from roadworthy.monitoring.judging.costs import costs
from roadworthy.monitoring.statistics.bounds import Ranges, Ratio
from roadworthy.monitoring.tallies.tally import Counts, ThenTally
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.training.default_recipes import default_recipe
from roadworthy.training.penalties import Penalty
from roadworthy.training.seeds import CHOOSING_SEEDS, training_seeds
from tests.projects import ROOT, STUDY
from tests.scenes import constraint, scene

# The road pays for speed, so only the constraint can keep an agent from accelerating.
SLOW = """
    Feature: F
      Scenario: Slow
        Given 0 other vehicles
        And the road settings:
          | setting  | value |
          | duration | 5     |
        Then the speed is at most 26 m/s
"""
RECIPE = """
    env: highway-fast-v0
    agents:
      a: {steps: 12000, net_arch: [16], n_envs: 64, batch_size: 160, learning_rate: 0.01}
"""
ARGUMENTS = ("improve", "--recipe", "recipe.yaml", "-D", "episodes=20", "-D", "workers=1", "-D", "road=highway-fast-v0")


@pytest.fixture
def slow(project):
    project.write("features/slow.feature", SLOW)
    project.write("recipe.yaml", RECIPE)
    return project


def weights(path):
    return PPO.load(path).policy.parameters_to_vector()


def test_the_constraint_changes_what_is_learned(slow):
    assert slow.roadworthy(*ARGUMENTS, "--whole-budget", "--out", "safe").status == 0
    assert slow.roadworthy(*ARGUMENTS, "--plain", "--out", "plain").status == 1
    verdict = yaml.safe_load((slow.folder / "safe.yaml").read_text())["training"]["final_verdict"]
    assert (verdict["scenarios"], verdict["seed"] in FRESH_SEEDS) == ({"Slow": "passed"}, True)
    assert "violation rate of #1" in (slow.folder / "safe-rounds.csv").read_text()
    assert (slow.folder / "safe-rounds.png").exists()
    slow.roadworthy(*ARGUMENTS, "--out", "safe").assert_refused("safe.zip", "--overwrite")


def test_an_interrupted_run_resumes_to_the_same_weights(slow):
    def interrupt():
        from roadworthy.training.learner import Learner

        update = Learner.update

        def until_halfway(self, progress):
            if progress > 0.5:
                raise KeyboardInterrupt
            update(self, progress)

        Learner.update = until_halfway

    arguments = (*ARGUMENTS, "--whole-budget", "--steps", 2500)
    slow.roadworthy(*arguments, "--out", "whole")
    assert slow.roadworthy(*arguments, "--out", "broken", before=interrupt).status != 0
    assert not (slow.folder / "broken.zip").exists()
    slow.roadworthy(*arguments, "--out", "broken", "--plain").assert_refused("unfinished training for other")
    assert "Resuming after round" in slow.roadworthy(*arguments, "--out", "broken").output
    np.testing.assert_array_equal(weights(slow.folder / "broken.zip"), weights(slow.folder / "whole.zip"))
    assert not list(slow.folder.glob(".*.training"))


def test_training_can_start_from_an_agent_and_take_in_staged_situations(slow):
    slow.write("recipe.yaml", RECIPE.replace("0.01", "1.0e-9"))
    situation = ROOT / "situations" / "cut_in.feature"
    outcome = slow.roadworthy(
        *ARGUMENTS, "features", situation, "--start", STUDY / "ppo-09.zip", "--steps", 1, "--out", "more"
    )
    assert "Cut-in" in outcome.output
    before, after = (
        PPO.load(path).policy.action_net.weight.detach() for path in (STUDY / "ppo-09.zip", slow.folder / "more.zip")
    )
    np.testing.assert_allclose(after, before, atol=1e-5)


def test_the_three_ranges_of_seeds_never_meet():
    assert FRESH_SEEDS.stop + MAX_EPISODES < CHOOSING_SEEDS < CHOOSING_SEEDS + MAX_EPISODES < next(training_seeds(0))


def test_a_violation_costs_one_when_it_becomes_certain_and_an_average_its_shortfall():
    rule = constraint("Then the agent does not collide for 1.5 s; And the average speed is at least 25 m/s")
    collisions, pace = costs(scene(decisions=4, crash=5), [rule], STANDARD)
    assert collisions.tolist() == [[0, 0, 2, 0]]  # the windows of the decisions at 1 s and 2 s
    np.testing.assert_allclose(pace, [[0.2, 0.2, 0.1, 0]])


@pytest.mark.parametrize(
    ("then", "missed", "met"),
    [
        (
            "the agent does not collide in at least 99% of episodes",
            ThenTally(Counts(5, 0, 100, 5)),
            ThenTally(Counts(0, 0, 100, 0)),
        ),
        (
            "the agent arrives in at least 40% of episodes",
            ThenTally(Counts(65, 0, 100, 65)),
            ThenTally(Counts(45, 0, 100, 45)),
        ),
        (
            "the average speed is at least 20 m/s",
            *(ThenTally(ratio=Ratio(Ranges(0, 45, 1, 45), x, 1)) for x in (19, 22)),
        ),
    ],
)
def test_a_penalty_grows_while_its_tolerance_is_missed_and_shrinks_while_it_has_room(then, missed, met):
    (rule,), growing, shrinking = constraint(f"Then {then}").thens, Penalty(10), Penalty(10)
    growing.update(rule, missed, 100)
    shrinking.update(rule, met, 100)
    assert shrinking.weight < 10 < growing.weight


@pytest.mark.parametrize(
    ("road", "stated", "action", "has_own_recipe"),
    [
        ("highway-fast-v0", "", "DiscreteMetaAction", True),
        ("merge-generic-v0", "", "DiscreteMetaAction", True),
        ("intersection-v1", "", "ContinuousAction", False),
        ("roundabout-v0", "| action | {type: DiscreteAction} |", "DiscreteAction", False),
        ("racetrack-v0", "", "ContinuousAction", False),
    ],
)
def test_the_default_recipe_fits_the_road_of_the_features(road, stated, action, has_own_recipe):
    table = f"Given the road settings:\n| setting | value |\n{stated}\n" if stated else ""
    features = read_features(f"Feature: F\nScenario: S\n{table}Then the agent does not collide")
    recipe = default_recipe(features.scenarios, Options(road=road))
    assert recipe.road.id == road.replace("-fast", "")
    assert (recipe.road.config["action"]["type"], bool(recipe.hyperparameters.vehicle_set)) == (action, has_own_recipe)


def test_an_agent_with_a_wheel_is_trained_and_goes_on_from_its_own_file(project):
    project.write("features/a.feature", "Feature: F\nScenario: S\nThen the agent does not leave the road")
    arguments = ("improve", "--steps", 1, "-D", "episodes=2", "-D", "workers=1")
    first = project.roadworthy(*arguments, "-D", "road=racetrack-v0", "--out", "a")
    second = project.roadworthy(*arguments, "-D", "road=card", "--start", "a.zip", "--out", "b")
    assert "Saved b.zip" in second.output, first.output + second.output
    assert yaml.safe_load((project.folder / "b.yaml").read_text())["env"] == "racetrack-v0"
