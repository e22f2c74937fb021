"""The commands of each guide run as they are written, and end in a fair model and a fair audit."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

GUIDES = Path(__file__).parents[1] / "docs" / "guides"


@pytest.mark.skipif(not shutil.which("bash"), reason="the guides are written for a POSIX shell")
@pytest.mark.parametrize("guide", ["lending", "outreach", "pay"])
def test_a_guide_runs(guide, here):
    shutil.copytree(GUIDES, "docs/guides")
    blocks = re.findall(r"```sh\n(.*?)```", (GUIDES / f"{guide}.md").read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-e", "-c", "".join(blocks)]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "These predictions are fair" in done.stdout
