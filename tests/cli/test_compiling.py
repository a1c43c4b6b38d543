"""--warm-up, and the note about compiling."""

import os
import re
import sys

import numba
import pytest

from segmeans.cli import batch, compiling


def test_warm_up_gives_each_job_a_process_on_a_core_of_its_own(cli, monkeypatch):
    """Each stand-in for a job waits for the other, which would be for ever if they took turns."""
    script = """if True:
        import os, sys, time
        open("-".join(sys.argv[1:]), "w").close()
        deadline = time.time() + 120
        while len(os.listdir()) < 2:
            assert time.time() < deadline
    """
    monkeypatch.setattr(compiling, "_SCRIPT", script)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    done = cli("--warm-up", "grey", "uint16", "objects")
    assert (done.status, done.err, sorted(os.listdir())) == (0, "", ["uint16-grey", "uint16-objects"])


@pytest.mark.once
def test_warm_up_runs_the_library(cli):
    assert cli("--warm-up", "grey") == (0, "grey is ready for uint8\n", "")


def test_warm_up_is_not_ready_if_nothing_could_be_stored(cli, monkeypatch, tmp_path):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    quick = "segmeans.segment(bytearray(2), method='eam')"  # In place of a job, which takes far longer.
    script = re.sub(r"segmeans\.warm_up\(.*", quick, compiling._SCRIPT)
    monkeypatch.setattr(compiling, "_SCRIPT", script)
    status, printed, errors = cli("--warm-up", "grey")
    assert (status, printed) == (1, "") and "could not prepare grey" in errors


def test_warm_up_reports_a_failure_and_wrong_words(cli, monkeypatch):
    monkeypatch.setattr(compiling, "_SCRIPT", "raise SystemExit(3)")
    assert cli("--warm-up", "grey").failed("could not prepare grey")
    for words in (["--warm-up", "gray"], ["a.png", "--warm-up"], ["--warm-up", "-k", 3], []):
        assert cli(*words).status == 2


@pytest.mark.parametrize(("terminal", "compiles", "notes"), [(True, 2, 1), (True, 0, 0), (False, 1, 0)])
def test_compiling_is_announced_once_and_only_on_a_terminal(cli, monkeypatch, terminal, compiles, notes):
    monkeypatch.setattr(batch, "run", lambda _: sum(numba.njit(lambda: 0)() for _ in range(compiles)))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert cli("a.png").err.count("compiling") == notes
