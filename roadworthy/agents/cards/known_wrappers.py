"""The wrappers of training that change neither what an agent sees nor what its actions do."""

from collections.abc import Collection, Iterable

from roadworthy.core.errors import RoadworthyError

FLATTEN = "FlattenObservation"

_HARMLESS = {
    *("Monitor", "OrderEnforcing", "PassiveEnvChecker", "TimeLimit", "RecordEpisodeStatistics", "RecordVideo"),
    *("RenderCollection", "HumanRendering", "ClipReward", "NormalizeReward", "TransformReward"),
    *("VecMonitor", "VecCheckNan", "VecVideoRecorder", "VecTransposeImage"),
}


def check_wrappers(names: Iterable[str], ignored: Collection[str]) -> None:
    for name in names:
        if name not in (FLATTEN, *_HARMLESS, *(one.rsplit(".", 1)[-1] for one in ignored)):
            raise RoadworthyError(
                f"The model was trained behind the wrapper {name}, whose effect Roadworthy does not know. If it "
                f'changes neither observations nor actions, add "ignore_wrappers: [{name}]" to the card. Otherwise '
                "apply it in a function, and give that as the agent."
            )


def reward_notes(agent: str, wrappers: Iterable[str], of_rewards: Iterable[str] = ()) -> tuple[str, ...]:
    """`of_rewards` are known to change the reward, and the other `wrappers` may show it by their names."""
    names = dict.fromkeys([*of_rewards, *(name for name in wrappers if "Reward" in name)])
    note = f"{agent} was trained under {', '.join(names)}. The reward in these results is the road's own, without that."
    return (note,) if names else ()
