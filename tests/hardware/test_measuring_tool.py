import json
import subprocess
import sys

import pytest

from envsolve.facts.data import CONSTRAINTS


@pytest.mark.network
def test_a_missing_release_is_measured_and_added(tmp_path):
    stored = json.loads((CONSTRAINTS / "torch_pypi.json").read_text())
    (row,) = [row for row in stored["torch"] if (row["version"], row["platform"]) == ("2.5.1", "linux-64")]
    stored["torch"].remove(row)
    copy = tmp_path / "torch_pypi.json"
    copy.write_text(json.dumps(stored))
    subprocess.run([sys.executable, CONSTRAINTS.parent / "tools/measure_torch_builds.py", "--out", copy])
    assert row in json.loads(copy.read_text())["torch"]
