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
