"""The table and the page say what was measured."""

import os
import re
import subprocess
import sys

import pytest
from PIL import Image

from benchmarks import compare, cores, jobs, table
from benchmarks.machine import instruction_set
from benchmarks.performance import page, published
from benchmarks.performance.__main__ import main as write_page
from benchmarks.rows import FASTER, NO_WORSE, Goal, Reading, Row, aim, figure
from benchmarks.settings import ROOT

RESULT = table.Result(
    Row("job", FASTER, None, (Goal("≥", 4), aim("≥", 8), NO_WORSE), "peer", readme="plain"),
    Reading(4.0, seconds=(0.0005, 0.002), errors=(10.5, 10.0)),
)


def test_each_goal_gets_its_own_verdict():
    verdicts = "target ≥ 4: met; aim ≥ 8: MISSED; target error ≤ theirs: MISSED"
    assert table.cells(RESULT) == ["job", "peer", "500 µs", "2 ms", "10.5", "10", "4× faster", verdicts]
    assert table.tally([RESULT]) == "1 of 2 targets and 0 of 1 aims met."


def test_only_what_lies_between_the_readmes_markers_changes():
    readme = "top\n<!-- figures -->\nstale\n<!-- /figures -->\nend\n"
    written = page.with_headlines(readme, [RESULT])
    assert written.startswith("top\n<!-- figures -->\n|") and written.endswith("\n<!-- /figures -->\nend\n")
    assert "| plain | 500 µs | peer | 2 ms | 4× | 1.050 |" in written and "stale" not in written
    assert page.with_headlines(written, [RESULT]) == written
    assert page.with_headlines("no markers\n", [RESULT]) == "no markers\n"


def test_the_table_of_cores_has_a_column_for_each_doubling(monkeypatch, capsys):
    monkeypatch.setattr(cores, "usable_cores", lambda: 6)
    monkeypatch.setattr(cores, "times_on", lambda counts, call: [0.008 / count for count in counts])
    cores.main(["--only", "optimal"])
    printed = capsys.readouterr().out
    assert "| Job | Library | 1 | 2 | 4 | Best gain |" in printed
    assert "| Optimal, k=2 | segmeans | 8 ms | 4 ms | 2 ms | 4× |\n|  | OpenCV | 8 ms |" in printed


def test_rows_that_need_data_are_skipped_without_it(tmp_path, capsys):
    assert compare.main([str(tmp_path / "absent"), "--quick", "--only", "BSDS"]) == 0
    assert "0 of 0 targets" in capsys.readouterr().out


def test_a_row_that_fails_is_reported_and_the_rest_are_measured(monkeypatch):
    rows = [figure("broken", " x", lambda: 1 / 0, Goal("<", 1)), figure("sound", " x", lambda: 2)]
    monkeypatch.setattr(jobs, "sections", lambda: {"Some": rows})
    text = page.page(compare.measure(""), "make performance")
    assert "| broken | **failed** | target < 1: **missed** |\n| sound | 2 x |" in text
    assert "0 of 1 targets and 0 of 0 aims met. Rows that could not be measured: 1." in text
    assert compare.main([]) == 1


def test_every_published_name_is_a_rows():
    names = {row.name for _, row in jobs.select()}
    assert [name for name in published.NAMES if name not in names] == []


def test_the_page_names_the_instructions_compiled_for_and_the_settings_that_chose_them():
    limits = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "OPENCV_IPP": "sse42"}
    program = "from benchmarks.performance.page import page; print(page({}, 'make performance'))"
    environment = {**os.environ, **limits, "PYTHONUTF8": "1"}
    text = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=environment).decode()
    assert "Our kernels were compiled for portable code" in text
    assert all(f'export {name}="{value}"' in text for name, value in limits.items())


def test_the_page_is_written_with_published_rows_and_every_chart_that_it_shows(tmp_path):
    write_page(["--quick", "--only", "Grey: Optimal, k=., 1080p", "--out", str(tmp_path)])
    text = (tmp_path / "docs/performance.md").read_text("utf-8")
    assert f"compiled for {instruction_set()}" in text
    assert re.findall(r"^\| (Optimal.*?) \|", text, re.MULTILINE) == [
        f"Optimal, k={k}, 1080p" for k in (2, 5)
    ]
    row = next(line for line in text.splitlines() if line.startswith("| Optimal, k=5, 1080p"))
    ours, theirs = row.split(" | ")[4:6]
    assert ours == theirs
    pictures = set(re.findall(r"\]\(images/(.*)\)", text))
    drawn = {path.name: path.stat().st_size for path in (tmp_path / "docs/images").iterdir()}
    assert len(drawn) == 3 and max(drawn.values()) < 150_000 and set(drawn) <= pictures
    assert all((ROOT / "docs/images" / name).exists() for name in pictures)


@pytest.mark.slow
def test_every_row_is_measured(data):
    assert compare.main([str(data), "--quick"]) == 0


def test_the_demo_writes_its_picture(tmp_path):
    command = [sys.executable, ROOT / "examples/demo.py"]
    printed = subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "PYTHONUTF8": "1"}).decode()
    assert re.search(r"page .* ms.*\nnuclei .* ms +36 objects\ncoffee .* ms", printed)
    with Image.open(tmp_path / "build/demo.png") as picture:
        assert picture.width > picture.height > 400
