"""Runs the named benchmarks, or all: each is a bench_NAME.py with a main(scratch folder)."""
import importlib
import sys
import tempfile
from pathlib import Path


def main() -> None:
    known = sorted(path.stem[len("bench_"):] for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(sys.argv[1:]) - set(known):
        raise SystemExit(f"no benchmark is called {unknown.pop()}; there are: {', '.join(known)}")
    for name in sys.argv[1:] or known:
        print(f"## {name}\n")
        with tempfile.TemporaryDirectory() as scratch:
            importlib.import_module(f"bench_{name}").main(Path(scratch))


if __name__ == "__main__":
    main()
