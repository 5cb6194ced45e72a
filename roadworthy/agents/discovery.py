"""From what the user typed to model files and baselines, and the names under which they are reported."""

import glob
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from roadworthy.agents.cards.card import agent_stem, card_path
from roadworthy.agents.files.formats import MODEL_SUFFIXES, OTHER_SUFFIXES
from roadworthy.agents.function import Function
from roadworthy.agents.names import BASELINES, SHIELD
from roadworthy.core.errors import RoadworthyError, nearest
from roadworthy.core.files import short_path

Source = Path | Function | str  # a model file, a function, or the name of a baseline
_BESIDE_MODELS = (".yaml", ".yml", ".py", ".optimizer.pth", "pytorch_variables.pth", "train_eval_metrics.zip")


@dataclass(frozen=True)
class Shielded:
    source: Source


Named = Source | Shielded


def bare(named: Named) -> Source:
    return named.source if isinstance(named, Shielded) else named


def find_agents(text: str, folders: Sequence[Path] = (Path(),)) -> list[Named]:
    """Comma-separated files, folders, globs and baseline names. A relative path is tried in each folder."""
    whole = (
        [text.strip()]
        if any((folder / text.strip().removesuffix(SHIELD)).exists() for folder in folders)
        else text.split(",")
    )
    entries = [entry.strip() for entry in whole if entry.strip()]
    if not entries:
        raise RoadworthyError("No agent is named, so nothing would be checked. Give one with -D agents=MODEL.zip.")
    return list(dict.fromkeys(source for entry in entries for source in _find_named(entry, folders)))


def _find_named(entry: str, folders: Sequence[Path]) -> Sequence[Named]:
    if not entry.casefold().endswith(SHIELD):
        return _find(entry, folders)
    if not (agent := entry[: -len(SHIELD)].strip()):
        raise RoadworthyError(f"A shield needs an agent. Name one before it, as in MODEL.zip{SHIELD}.")
    return [Shielded(source) for source in _find(agent, folders)]


def _find(entry: str, folders: Sequence[Path]) -> Sequence[Source]:
    if entry.casefold() in BASELINES:
        return [entry.casefold()]
    for folder in folders:
        if found := _models_at(folder / Path(entry).expanduser()):
            return [path.absolute().parent.resolve() / path.name for path in found]
    if function := Function.parse(entry):
        return [_beside(function, folders)]
    path = Path(entry).expanduser()
    if path.is_dir():
        if others := sorted(file for file in path.iterdir() if file.suffix.lower() in OTHER_SUFFIXES):
            return others  # so that they are refused by name, with the way in
        raise RoadworthyError(f'The folder "{entry}" holds no model. Put a .zip, .pt, .pth or .onnx file in it.')
    beside = [str(other) for suffix in MODEL_SUFFIXES for other in path.parent.glob(f"*{suffix}")]
    match = nearest(entry, [*beside, *BASELINES])
    advice = f'Did you mean "{match}"?' if match else f"Name a model file, a folder, or one of: {', '.join(BASELINES)}."
    raise RoadworthyError(f'There is no agent "{entry}". {advice}')


def _beside(function: Function, folders: Sequence[Path]) -> Function:
    """With its file as found in the first folder that has it, and in one spelling however it was named."""
    for folder in folders:
        file = folder / Path(function.module).expanduser()
        if file.suffix == ".py" and file.is_file():
            return Function(short_path(file.absolute().parent.resolve() / file.name), function.name)
    return function


def _models_at(path: Path) -> list[Path]:
    if path.is_dir():
        return _models_among(path.iterdir()) or _models_among(path.rglob("*"))
    for file in (path, *(path.with_name(path.name + suffix) for suffix in MODEL_SUFFIXES)):
        if file.is_file():
            return [file]
    matches = [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207 (may be absolute)
    return _models_among(file for match in matches for file in (match.iterdir() if match.is_dir() else [match]))


def _models_among(paths: Iterable[Path]) -> list[Path]:
    """A damaged .zip counts, so that it is refused and not passed over."""
    files = (path for path in paths if path.is_file() and not path.name.startswith("."))
    return sorted(path for path in files if _is_model(path))


def _is_model(path: Path) -> bool:
    if path.name.lower().endswith(_BESIDE_MODELS):
        return False
    if path.suffix.lower() in MODEL_SUFFIXES or card_path(path).exists():
        return True
    return zipfile.is_zipfile(path) and zipfile.Path(path, "policy.pth").exists()


def agent_names(agents: Iterable[Named]) -> dict[Named, str]:
    agents = list(agents)
    names = _bare_names(map(bare, agents))
    if posing := next((name for name in names.values() if name.casefold().endswith(SHIELD)), None):
        raise RoadworthyError(f'"{posing}" would be taken for an agent behind a shield. Rename the file.')
    return {one: names[one.source] + SHIELD if isinstance(one, Shielded) else names[one] for one in agents}


def _bare_names(sources: Iterable[Source]) -> dict[Source, str]:
    """The file's name without its suffix, with as many folders as it takes to tell it from the others."""
    depths = dict.fromkeys(sources, 0)
    while True:
        names = {source: _name(source, depth) for source, depth in depths.items()}
        uses = Counter(names.values())
        clashing = [source for source, name in names.items() if uses[name] > 1 and isinstance(source, Path)]
        if not clashing and len(uses) < len(names):
            raise RoadworthyError(f'Two functions are called "{uses.most_common(1)[0][0]}". Rename one of the files.')
        if not clashing:
            return names
        for source in clashing:
            depths[source] += 1


def _name(source: Source, depth: int) -> str:
    if not isinstance(source, Path):
        return str(source)
    if depth >= len(source.parts):  # "model.pt" and "model.zip" in one folder
        return "/".join(source.parts[-2 - (depth - len(source.parts)) :])
    return "/".join([*source.parent.parts[len(source.parent.parts) - depth :], agent_stem(source)])
