import html
import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any, Self

from . import _core
from ._options import host_for


class Folder:
    """Where a run or a study is kept. Without a path it is temporary, and goes with this object."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self.temporary = path is None
        self.path = Path(tempfile.mkdtemp(prefix="brood-") if path is None else path).absolute()
        if self.temporary:
            weakref.finalize(self, _remove, self.path, os.getpid())

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.temporary:
            return Folder, (self.path,)
        files = (file for file in self.path.rglob("*") if file.is_file())
        return folder_with, ({str(f.relative_to(self.path)): f.read_bytes() for f in files},)


def folder_with(files: dict[str, bytes]) -> Folder:
    folder = Folder(None)
    for name, content in files.items():
        (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
        (folder.path / name).write_bytes(content)
    return folder


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # A fork that ends leaves it to its parent.
        shutil.rmtree(path, ignore_errors=True)


class Stored:
    """What runs and studies have in common: a folder, and its report."""

    def __init__(self, folder: Folder | Path, options: dict[str, Any] | None = None) -> None:
        self._folder = folder if isinstance(folder, Folder) else Folder(folder)
        # The device, and the plugins that the caller has named.
        self._options = {"device": "cpu", **(options or {})}

    @property
    def folder(self) -> Path:
        """Without `out`, it lasts only as long as this object."""
        return self._folder.path

    def save(self, folder: str | os.PathLike[str]) -> Self:
        """Copies it to a new folder, and is kept there from now on."""
        shutil.copytree(self.folder, folder, symlinks=True)
        self._folder = Folder(folder)
        return self

    def report(self) -> Path:
        """Writes report.html into the folder, and returns its path."""
        return _core.write_report(self._host(), self.folder)

    def _repr_html_(self) -> str:
        page = html.escape(self.report().read_text(encoding="utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'

    def _host(self, **options: Any) -> _core.Host:
        return host_for({**self._options, **options})
