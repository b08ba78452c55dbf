"""The prompts: files that a user can read and replace."""

from pathlib import Path

from karum.errors import InputError, unknown_key
from karum.formats.files import StrPath, new_folder
from karum.formats.typed_files import read_typed

_SHIPPED = {path.name: path for path in sorted((Path(__file__).parent / "prompts").glob("*.md"))}


def load_prompts(folder: StrPath | None) -> dict[str, str]:
    """Each prompt by name: the folder's, else the shipped one."""
    paths = dict(_SHIPPED)
    if folder is not None:
        if not Path(folder).is_dir():
            raise InputError(f"{folder} is not a folder of prompts. `karum prompts --out DIR` makes one.")
        own = [each for each in sorted(Path(folder).iterdir()) if each.suffix.lower() in (".md", ".txt")]
        for path in (each for each in own if not each.name.startswith((".", "~$"))):
            if (name := path.name.lower()) not in _SHIPPED:  # A misspelt one would be silently unused.
                raise InputError(f"{folder}: {unknown_key(path.name, _SHIPPED).replace('key', 'prompt', 1)}")
            if paths[name] != _SHIPPED[name]:
                raise InputError(f"{folder}: {paths[name].name} and {path.name} are the same prompt")
            paths[name] = path
        if paths == _SHIPPED and not Path(folder).samefile(Path(__file__).parent / "prompts"):
            raise InputError(f"{folder} holds none of the prompts: {', '.join(_SHIPPED)}")
    return {path.stem.lower(): _read(path) for path in paths.values()}


def _read(path: Path) -> str:
    if not (text := read_typed(path).strip()):
        raise InputError(f"the prompt {path} is empty")
    return text


def save_prompts(out: StrPath) -> None:
    """Copy the shipped prompts into the new folder `out`, to be edited."""
    with new_folder(Path(out)) as draft:
        for name, path in _SHIPPED.items():
            (draft / name).write_bytes(path.read_bytes())
