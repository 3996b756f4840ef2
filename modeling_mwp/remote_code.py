"""Copies the code that travels with a checkpoint. transformers needs it flat, so `a/b.py` is saved as `a_b.py`."""

import os
import re
from pathlib import Path

_ROOT = Path(__file__).parent
_IMPORT = re.compile(r"^( *from )(\.+)([\w.]+)(?= import)", re.MULTILINE)


def save_code(folder: str | os.PathLike[str], *entries: str) -> None:
    """Saves the modules `entries`, and all that they import from the package. Flat code is saved as it is."""
    waiting: list[tuple[str, ...]] = [tuple(entry.split(".")) for entry in entries]
    saved = set()
    Path(folder).mkdir(parents=True, exist_ok=True)

    def flattened(match: re.Match[str]) -> str:
        waiting.append((*package[: len(package) + 1 - len(match[2])], *match[3].split(".")))
        return f"{match[1]}.{'_'.join(waiting[-1])}"

    while waiting:
        if (module := waiting.pop()) not in saved:
            saved.add(module)
            path = _ROOT.joinpath(*module)
            package, path = (module, path / "__init__.py") if path.is_dir() else (module[:-1], path.with_suffix(".py"))
            source = _IMPORT.sub(flattened, path.read_text(encoding="utf-8"))
            Path(folder, f"{'_'.join(module)}.py").write_text(source, encoding="utf-8")
