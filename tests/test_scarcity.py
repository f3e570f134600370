"""A full disk and a cap on memory, as limits on a child process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and resource limits")

EXAMPLES = Path(__file__).parents[1] / "examples"


def with_full_disk(arguments, room=10, **keywords):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command, keywords = [sys.executable, "-B", *arguments], {"stdout": subprocess.PIPE, **keywords}
    return subprocess.run(command, preexec_fn=limit, stderr=subprocess.PIPE, text=True, **keywords)


@pytest.mark.parametrize(
    ("command", "source", "name"),
    [
        ("generate", "bookshop.pict", "rows.tsv"),
        ("generate", "bookshop.pict", "rows.xlsx"),
        ("minimize", "features.csv", "chosen.txt"),
        ("diagnose", "defects.csv", "key.tsv"),
    ],
)
def test_a_full_disk_leaves_the_old_file_and_no_other(save, command, source, name):
    path = save(name, "old")
    result = with_full_disk(["-m", "tway", command, EXAMPLES / source, "-o", path])
    assert (result.returncode, result.stderr) == (2, f"tway: error: {path}: File too large\n")
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@pytest.mark.parametrize("buffering", [[], ["-u"]])
def test_rows_that_are_cut_short_are_an_error(tmp_path, buffering):
    with (tmp_path / "rows.tsv").open("wb") as file:
        result = with_full_disk(
            [*buffering, "-m", "tway", "generate", EXAMPLES / "bookshop.pict"], stdout=file
        )
    assert (result.returncode, result.stderr) == (2, "tway: error: standard output: File too large\n")


@pytest.mark.parametrize(
    ("given", "call"),
    [
        ("None", "tway.covering_array('8^8', 7)"),
        ("None", "tway.split_plot('8^8', [0], 7)"),
        ("None", "tway.orthogonal_array('2^8000')"),
        ("np.broadcast_to(np.int8(0), (10**9, 2))", "tway.coverage(given, [2, 2])"),
        ("table(1_000_000, 60, 30)", "tway.coverage(given, [30] * 60, 3)"),
        ("tway.coverage(table(30, 100, 5), [5] * 100, 3)", "given.missing(2_000_000)"),
        ("tway.coverage(table(9, 400, 2), [2] * 400, 3)", "given.mean_fraction"),
        ("tway.coverage(table(9, 90, 5), [5] * 90, 3)", "given.frequencies()"),
        ("tway.coverage(table(50_000, 30, 4), [4] * 30, 3)", "given.smallest_subset()"),
        ("table(300, 130, 8)", "tway.suspects(given, np.arange(300) % 12 == 0, [8] * 130)"),
        ("table(20_000, 2_000, 4) == 0", "tway.shortest_cover(given)"),
        ("table(100_000, 300, 2)", "tway.diagnostic_test(given)"),
    ],
)
def test_a_job_over_a_memory_cap_is_refused_and_the_process_lives(given, call):
    code = f"""import resource, numpy as np, tway
from jobs import table
given = {given}
tway.covering_array("3^20", effort=0.1)
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 200 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    {call}
except (ValueError, MemoryError):
    print(len(tway.covering_array("3^4")))"""
    env = {**os.environ, "RAYON_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, cwd=Path(__file__).parent) == b"9\n"
