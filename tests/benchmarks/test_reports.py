"""The table, the page and the site say what was measured."""

import os
import re
import subprocess
import sys
from pathlib import Path

import asv
import pytest
from PIL import Image

from benchmarks import compare, offline
from benchmarks.compare import table
from benchmarks.compare.rows import FASTER, NO_WORSE, Goal, Row, Session, aim
from benchmarks.performance import page
from benchmarks.performance.__main__ import ROOT
from benchmarks.performance.__main__ import main as write_page

ROW = Row(4.0, FASTER, (Goal("≥", 4), aim("≥", 8), NO_WORSE), "peer", (0.0005, 0.002), (10.5, 10.0), "job")


def test_each_goal_gets_its_own_verdict():
    verdicts = "target ≥ 4: met; aim ≥ 8: MISSED; target error ≤ theirs: MISSED"
    assert table.cells(ROW) == ["job", "peer", "500 µs", "2 ms", "10.5", "10", "4× faster", verdicts]
    assert table.tally([ROW]) == "1 of 2 targets and 0 of 1 aims met."


def test_only_what_lies_between_the_readmes_markers_changes():
    readme = "top\n<!-- figures -->\nstale\n<!-- /figures -->\nend\n"
    written = page.with_headlines(readme, [ROW])
    assert written.startswith("top\n<!-- figures -->\n|") and written.endswith("\n<!-- /figures -->\nend\n")
    assert "| job | 500 µs | peer | 2 ms | 4× | 1.050 |" in written and "stale" not in written
    assert page.with_headlines(written, [ROW]) == written
    assert page.with_headlines("no markers\n", [ROW]) == "no markers\n"


def test_every_headline_names_a_case():
    names = {case.name for cases in compare.SECTIONS.values() for case in cases}
    assert {job for job, _ in page.HEADLINES} <= names


def test_cases_that_need_data_are_skipped_without_it():
    assert list(compare.run(Session(None, quick=True), "BSDS")) == []


def test_the_page_is_written_with_every_chart_that_it_shows(tmp_path):
    write_page(["--quick", "--only", "Grey: Optimal, k=., 1080p$", "--out", str(tmp_path)])
    text = (tmp_path / "docs/performance.md").read_text("utf-8")
    row = next(line for line in text.splitlines() if line.startswith("| Optimal, k=5, 1080p"))
    ours, theirs = row.split(" | ")[4:6]
    assert ours == theirs
    charts = re.findall(r"\]\((images/.*)\)", text)
    assert len(charts) == 3
    assert all(0 < (tmp_path / "docs" / chart).stat().st_size < 150_000 for chart in charts)


@pytest.mark.slow
def test_every_case_runs(data):
    rows = list(compare.run(Session(data, quick=True)))
    assert {section for section, _ in rows} == set(compare.SECTIONS)
    assert set(page.HEADLINES) <= {(row.job, row.against) for _, row in rows}


def test_the_site_loads_nothing_from_another_host():
    original = (Path(asv.__file__).parent / "www/index.html").read_text("utf-8")
    remote = re.compile(r"<(?:script|link|img)[^>]*//")
    assert remote.search(original)
    assert not remote.search(offline.with_local_scripts(original))


def test_the_demo_writes_its_picture(tmp_path):
    command = [sys.executable, ROOT / "examples/demo.py"]
    printed = subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "PYTHONUTF8": "1"}).decode()
    assert re.search(r"camera .* ms.*\nastronaut .* ms", printed)
    with Image.open(tmp_path / "build/demo.png") as picture:
        assert picture.width > 3 * picture.height
