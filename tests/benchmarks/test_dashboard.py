"""The choice of commits, and our changes to asv's site."""

import re
import subprocess
import sys
from pathlib import Path

import asv
import pytest

import segmeans as sm
from benchmarks import commits
from benchmarks.dashboard import history, site
from benchmarks.settings import ROOT, Unavailable

PAGES = Path(asv.__file__).parent / "www"


def newest_first(count):
    return [str(number) for number in reversed(range(count))]


def test_commits_are_spread_from_the_newest_to_the_first():
    assert history.choose(newest_first(71), [], 8) == ["70", "60", "50", "40", "30", "20", "10", "0"]
    assert history.choose(newest_first(3), [], 8) == ["2", "1", "0"]
    assert history.choose(newest_first(71), [], 1) == ["70"]


@pytest.mark.parametrize("length", [1, 5, 30, 83, 200])
@pytest.mark.parametrize("added", [0, 1, 7, 100])
def test_a_later_run_adds_only_new_commits(length, added):
    measured = history.choose(newest_first(length), [], 8)
    new = set(history.choose(newest_first(length + added), measured, 8)) - set(measured)
    assert all(int(commit) >= length for commit in new)
    assert (str(length + added - 1) in new) == bool(added)


def test_only_a_missing_name_keyword_or_choice_is_skipped():
    names = lambda: sm.later, lambda: sm.Model.later
    for call in (*names, lambda: sm.segment([1], later=True), lambda: sm.segment([1], method="later")):
        with pytest.raises(Unavailable), commits.skipping_what_is_missing():
            call()
    for error, call in ((AttributeError, lambda: [].later), (ValueError, lambda: sm.segment([1], 0))):
        with pytest.raises(error), commits.skipping_what_is_missing():
            call()


@pytest.mark.parametrize("name", site.PATCHES)
def test_patches_fit_this_asv_and_fail_loudly_on_another(name):
    text, patches = (PAGES / name).read_text("utf-8"), site.PATCHES[name]
    assert all(new in site.patched(name, text, patches) for new in patches.values())
    for old in patches:
        with pytest.raises(RuntimeError, match=f"{name} has changed"):
            site.patched(name, text.replace(old, ""), patches)


def test_the_site_loads_nothing_from_another_host():
    original = (PAGES / "index.html").read_text("utf-8")
    remote = re.compile(r"<(?:script|link|img)[^>]*//")
    assert remote.search(original) and not remote.search(site.with_local_scripts(original))
    with pytest.raises(RuntimeError, match="jquery-9"):
        site.with_local_scripts(original.replace("jquery-3", "jquery-9"))


def test_a_commits_words_stay_text(monkeypatch):
    monkeypatch.setattr(site, "git", lambda *arguments: "a <b>\n& c")
    page = site.commits_page(["0123456789"], 8)
    assert '<section id="01234567"><h1>a &lt;b&gt;</h1>' in page and "<b>" not in page


@pytest.mark.slow
def test_a_commit_runs_from_its_own_environment(monkeypatch, tmp_path):
    monkeypatch.setattr(commits, "ENVIRONMENTS", tmp_path)
    python = commits.build(commits.git("rev-parse", "HEAD"))
    program = "import numba, segmeans; print(segmeans.__file__, numba.__file__, sep='\\n')"
    ours, borrowed = subprocess.check_output(
        [python, "-c", program], cwd=ROOT, env=commits.isolated()
    ).splitlines()
    assert ours.startswith(bytes(tmp_path)) and borrowed.decode() == sys.modules["numba"].__file__
