"""Writing files so that none is left half-written, and nothing is overwritten by accident."""

import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .interrupts import check_interrupt


def folded(path: Path) -> str:
    """A key that is equal for two paths if any file system would take them for one entry."""
    return unicodedata.normalize("NFC", os.path.join(os.path.realpath(path.parent), path.name)).casefold()


def identity(path: Path) -> tuple[int, int] | None:
    """A key that is equal for all the links to one file; None when there is no file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


class Outputs:
    """The files that one run may write."""

    def __init__(self, inputs: Iterable[Path], force: bool) -> None:
        inputs = list(inputs)
        self._inputs = {identity(path) for path in inputs} - {None}
        self._absent = {folded(path) for path in inputs if identity(path) is None}
        self._force = force
        self._written: set[str] = set()

    def check(self, *paths: Path) -> None:
        """Refuse to write these together, if anything would be lost."""
        names = [folded(path) for path in paths]
        for path, name in zip(paths, names, strict=True):
            if identity(path) in self._inputs or name in self._absent:
                raise ValueError(f"cannot write {path}: it is an input, which is never overwritten")
            if name in self._written or names.count(name) > 1:
                raise ValueError(f"cannot write {path}: another output has that name")
            if os.path.exists(path) and not path.is_file():
                raise ValueError(f"cannot write {path}: it is not a regular file")
            if os.path.lexists(path) and not self._force:
                raise ValueError(f"{path} exists; pass --force to replace it")

    @contextmanager
    def drafts(self, *paths: Path) -> Iterator[dict[Path, Path]]:
        """A hidden file to fill for each path. They take their names only when all are complete."""
        drafts: dict[Path, Path] = {}
        try:
            for path in paths:
                # The folders come first: until they exist, "new/../input.png" is not seen to be the input.
                with _writing(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
            self.check(*paths)
            for path in paths:
                drafts[path] = path.with_name(f".segmeans-{uuid.uuid4().hex}.tmp")
                with _writing(path):
                    drafts[path].touch(0o600 if path.is_file() else 0o666, exist_ok=False)
            with _writing(" and ".join(map(str, paths))):
                yield drafts
                for draft in drafts.values():
                    with draft.open("r+b") as file:
                        os.fsync(file.fileno())
            check_interrupt()
            self.check(*paths)  # The work may have taken hours.
            for path, draft in drafts.items():
                with _writing(path):
                    self._publish(draft, path)
                self._written.add(folded(path))
        finally:
            for draft in drafts.values():
                with suppress(OSError):
                    draft.unlink()

    def _publish(self, draft: Path, path: Path) -> None:
        """A link at `path` is replaced, not followed."""
        if not self._force:
            try:
                return os.link(draft, path)  # Unlike renaming, this fails if another process got there first.
            except FileExistsError:
                raise
            except OSError:
                pass  # FAT and some network file systems have no links.
        elif path.is_file():
            shutil.copymode(path, draft)
        os.replace(draft, path)


@contextmanager
def _writing(name: Path | str) -> Iterator[None]:
    """Report a failure under the name that the user knows, rather than the draft's."""
    try:
        yield
    except OSError as error:
        raise ValueError(f"cannot write {name}: {error.strerror or error}") from error
