"""A full disk, at any step, gives a message that names the file, and no damaged file."""

import io
import subprocess
import sys
from functools import partial
from xml.etree import ElementTree

import pytest
from support.edits import place_of, with_cell
from support.programs import parts_of, some

import fourslices as fs

resource = pytest.importorskip("resource")


def test_a_workbook_needs_no_room_for_temporary_files():
    result, before = fs.analyse("by-hand"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        file = result.to_excel(io.BytesIO())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert all(ElementTree.fromstring(part).tag for part in parts_of(file).values())


@pytest.mark.parametrize("room", some([2000, 0, 5000, 10_000], 3))
@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("build -o a.xlsx", "a.xlsx"),
        ("audit broken.xlsx --repair a.xlsx", "a.xlsx"),
        ("plan --treatment-rate 2.4% --control-rate 2% -o a.xlsx", "a.xlsx"),
        ("handout -o a.docx", "a.docx"),
        ("exercise -o e", "e/"),
    ],
)
def test_a_full_disk_names_the_file(line, named, room, chapter8, tmp_path):
    """A limit on any file's size stands in for the disk, and stops temporary files too."""
    with_cell(chapter8, tmp_path / "broken.xlsx", *place_of(chapter8, "slice_product"), 0.5)
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    command = [sys.executable, "-B", "-m", "fourslices", *line.split()]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=limit, check=False)
    assert run.returncode == 2 and f"cannot write {named}" in run.stderr and "Traceback" not in run.stderr, run.stderr
    assert not [*tmp_path.glob("a.*"), *tmp_path.rglob("*.part")]
