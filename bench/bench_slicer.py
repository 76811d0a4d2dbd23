"""Slicing and planning long programs: a forest's tables, cut into 16 segments."""
import json
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT, duration, print_table, time_p4span

SEGMENTS = 16

TREE = """
    action vote_{n}(bit<8> class, bit<8> weight) {{
        meta.class_{n} = class;
        meta.score = meta.score + (bit<32>)weight;
    }}
    table tree_{n} {{
        key = {{
            meta.class_{previous}: ternary;
            hdr.ports.destination: range;
            hdr.ipv4.length: range;
        }}
        actions = {{
            vote_{n};
            NoAction;
        }}
        size = 256;
    }}
"""


def forest(trees: int) -> str:
    """The classifier example with this many more tables, at about 20 lines each."""
    text = (ROOT / "examples" / "classifier" / "classifier.p4").read_text()
    fields = "".join(f"    bit<8> class_{n};\n" for n in range(trees + 1))
    tables = "".join(TREE.format(n=n, previous=n - 1) for n in range(1, trees + 1))
    regions = ""
    for part in range(SEGMENTS - 3):
        first, end = (1 + trees * i // (SEGMENTS - 3) for i in (part, part + 1))
        applies = "".join(f"tree_{n}.apply();\n" for n in range(first, end))
        regions += f"// @!slice, {3 + part}!@ @!stage, 4!@\n{applies}// @!end!@\n"
    head, tail = text.split("    apply {\n        route.apply();\n")
    head = head.replace("struct metadata_t {\n", f"struct metadata_t {{\n bit<32> score;\n{fields}")
    return f"{head}{tables}    apply {{\n        route.apply();\n{regions}{tail}"


def rows(scratch: Path) -> Iterator[list[object]]:
    line = [f"s{n}" for n in range(SEGMENTS)]
    job = {
        "program": "forest.p4",
        "topology": {
            "nodes": [{"id": name} for name in line],
            "links": [{"source": a, "target": b} for a, b in zip(line, line[1:])],
        },
        "capacity": {"stage": 8, "memory": 8},
        "traffic": [{"from": line[0], "to": line[-1]}],
        "unfinished": "forward",
    }
    (scratch / "job.json").write_text(json.dumps(job))
    for trees in (20, 260, 2640):
        program = forest(trees)
        (scratch / "forest.p4").write_text(program)
        sliced = time_p4span("slice", scratch / "forest.p4")
        planned = time_p4span("plan", scratch / "job.json", "-o", scratch / "bundle")
        programs = len(list((scratch / "bundle" / "programs").iterdir()))
        lines = program.count("\n")
        yield [f"{lines:,}", duration(sliced.seconds), duration(planned.seconds), programs]


def main(scratch: Path) -> None:
    print_table(["lines of P4", "`slice`", "`plan`", "programs generated"], rows(scratch))
