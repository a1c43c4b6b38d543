"""What asv.conf.json adds to asv: an environment for each commit, and our site after `asv publish`."""

import importlib.util
import subprocess
from pathlib import Path
from typing import Any

from asv import util
from asv.commands.publish import Publish
from asv.environment import Environment

from .. import commits
from . import site


class PerCommit(Environment):
    """Stands for the environment of whichever commit was installed last."""

    tool_name = "percommit"
    matches_python_fallback = False
    installed_commit_hash = None  # Makes asv install every time, which is free for a commit that is built.

    def __init__(self, conf: Any, python: str, requirements: dict, variables: dict) -> None:
        self._requirements = requirements  # asv reads this before it sets it.
        super().__init__(conf, python, requirements, variables)

    def create(self) -> None:
        if not all(map(importlib.util.find_spec, ("numba", "cv2"))):
            raise util.UserError(
                'Commits borrow their dependencies from asv\'s Python: pip install -e ".[dev]"'
            )
        Path(self._path).mkdir(parents=True, exist_ok=True)

    def install_project(self, conf: Any, repo: Any, commit_hash: str) -> None:
        try:
            commits.build(commit_hash)
        except subprocess.CalledProcessError as error:  # asv records a failed build, and goes on.
            raise util.ProcessError(list(map(str, error.cmd)), error.returncode, "", "") from error
        self._set_commit_hash(commit_hash)
        self._set_installed_commit_hash(commit_hash)

    def find_executable(self, executable: str) -> str:
        return util.which(executable, [str(commits.folder(self._get_installed_commit_hash(), "scripts"))])

    def run(self, args: list[str], **options: Any) -> Any:
        return self.run_executable("python", args, **options)


_publish = Publish.run


def _publish_and_finish(conf: Any, **options: Any) -> None:
    _publish(conf, **options)
    site.finish(Path(conf.html_dir))


def setup() -> None:
    """asv calls this. Its own hooks for publishing run before the index is written, which is too early."""
    Publish.run = _publish_and_finish
