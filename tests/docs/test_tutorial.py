"""The tutorial's commands run in order, and print the lines that it shows."""
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from bundles import P4SPAN, ROOT, need_bmv2, skip_file

BLOCK = re.compile(r"^```(sh|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
INSTALLED = {"/usr/share/p4span/examples": ROOT / "examples", "/usr/share/p4span": ROOT / "models"}


def steps():
    """Each block's script, and the lines that it should print."""
    for kind, block in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        for installed, here in INSTALLED.items():
            block = block.replace(installed, f"'{here}'")
        lines = block.splitlines()
        if kind == "sh":
            yield block, []
        else:
            yield ("\n".join(line[2:] for line in lines if line.startswith("$ ")),
                   [line for line in lines if not line.startswith("$ ")])


def main(folder):
    if not importlib.util.find_spec("sklearn"):
        skip_file("python3-sklearn is not installed")
    path = os.pathsep.join([str(Path(P4SPAN).parent), str(Path(sys.executable).parent),
                            os.environ["PATH"]])
    for script, shown in steps():
        if "lab.py" in script:
            need_bmv2("ip")
        print(f"$ {script}", flush=True)
        done = subprocess.run(["sh", "-ec", script], cwd=folder, env={**os.environ, "PATH": path},
                              stdout=subprocess.PIPE, text=True)
        print(done.stdout, flush=True)
        assert done.returncode == 0
        assert not set(shown) - set(done.stdout.splitlines()), shown
    assert "send.py" in script


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
