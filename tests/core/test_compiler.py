"""The kernels' memory and cache, and the build that checks indices."""

import os
import subprocess
import sys

from sinew.core.kernels.compiler.memory import Memory
from sinew.core.kernels.compiler.on_demand import read_cached, write_cached
from sinew.core.kernels.state import State

BAD_INDEX = """
from sinew.core import Sphere, World
from sinew.core.kernels.compiler.stages import all_stages
for name in set(all_stages()) - {"build_geometry", "apply_edits"}:  # the others take long to compile
    del all_stages()[name]
world = World()
world.add_body(Sphere(1))
world._engine.state["body_count"] = 99
world.step(0.1)
"""


def test_a_span_keeps_its_items_as_it_grows_and_new_ones_are_zero():
    memory = Memory(State)
    for _ in range(2):
        count = 0
        while count < 300_000:
            items = memory.reserve("active", count + 1)
            assert items[:count].tolist() == list(range(1, count + 1)) and not items[count:].any()
            assert memory.fields["active"].tolist() == [items.ctypes.data, len(items)]
            count = len(items)
            items[:] = range(1, count + 1)
        memory.empty("active")


def test_a_damaged_cache_file_counts_as_missing(tmp_path):
    path = tmp_path / "new folder" / "stage.kernel"
    assert read_cached(path) is None
    write_cached(path, b"machine code")
    assert read_cached(path) == b"machine code"
    path.write_bytes(path.read_bytes()[:-1])
    assert read_cached(path) is None


def test_the_checked_build_names_the_place_of_a_bad_index():
    checked = {**os.environ, "SINEW_CHECKED": "1"}
    done = subprocess.run([sys.executable, "-c", BAD_INDEX], env=checked, capture_output=True, text=True)
    assert "IndexError: index 1 is out of range at edits.py:" in done.stderr
