"""Reading the 2,880-switch, 55,296-link fat tree in each format, with its ports."""
import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import P4SPAN, duration, print_table, time_p4span

GENERATOR = "fat-tree:48"

# A link is its two ends, each a switch's index and a port.
Link = tuple[int, int, int, int]


def converted(option: str) -> str:
    return subprocess.check_output([P4SPAN, "topology", GENERATOR, option], text=True)


class Network:
    def __init__(self) -> None:
        graph = json.loads(converted("--json"))
        self.names: list[str] = [node["id"] for node in graph["nodes"]]
        index = {name: i for i, name in enumerate(self.names)}
        self.links: list[Link] = [
            (index[link["source"]], link["source_port"], index[link["target"]], link["target_port"])
            for link in graph["links"]
        ]
        self.arcs = self.links + [(b, q, a, p) for a, p, b, q in self.links]

    def gml(self) -> str:
        nodes = [f'node [ id {i} label "{name}" ]' for i, name in enumerate(self.names)]
        edges = [f"edge [ source {a} target {b} source_port {p} target_port {q} ]"
                 for a, p, b, q in self.links]
        return "\n".join(["graph [", *nodes, *edges, "]"])

    def csv(self) -> str:
        rows = [f"{self.names[a]},{p},{self.names[b]},{q}" for a, p, b, q in self.links]
        return "\n".join(["source,source_port,target,target_port", *rows])

    def containerlab(self) -> str:
        nodes = [f"    {name}:\n      kind: nokia_srlinux" for name in self.names]
        links = [f'    - endpoints: ["{self.names[a]}:e1-{p}", "{self.names[b]}:e1-{q}"]'
                 for a, p, b, q in self.links]
        return "\n".join(["name: fabric", "topology:", "  nodes:", *nodes, "  links:", *links])

    def repetita(self) -> str:
        nodes = [f"{name} 0 0" for name in self.names]
        edges = [f"edge_{i} {a} {b} 10 1000 1" for i, (a, _, b, _) in enumerate(self.arcs)]
        return "\n".join([f"NODES {len(nodes)}", "label x y", *nodes, "",
                          f"EDGES {len(edges)}", "label src dest weight bw delay", *edges])

    def tutorials(self) -> str:
        return json.dumps({
            "hosts": {},
            "switches": {f"s{i}": {} for i in range(len(self.names))},
            "links": [[f"s{a}-p{p}", f"s{b}-p{q}"] for a, p, b, q in self.links],
        })

    def p4_utils(self) -> str:
        return json.dumps({"topology": {
            "switches": {name: {} for name in self.names},
            "links": [[self.names[a], self.names[b]] for a, _, b, _ in self.links],
        }})

    def onos(self) -> str:
        def point(switch: int, port: int) -> dict[str, str]:
            return {"port": str(port), "device": f"of:{switch:016x}"}

        return json.dumps({
            "devices": [{"id": f"of:{i:016x}", "available": True} for i in range(len(self.names))],
            "links": [{"src": point(a, p), "dst": point(b, q), "type": "DIRECT", "state": "ACTIVE"}
                      for a, p, b, q in self.arcs],
            "hosts": [],
        }, separators=(",", ":"))

    def opendaylight(self) -> str:
        points: list[list[dict[str, str]]] = [[] for _ in self.names]
        for a, p, _, _ in self.arcs:
            points[a].append({"tp-id": f"openflow:{a}:{p}"})
        return json.dumps({"network-topology:topology": [{
            "topology-id": "flow:1",
            "node": [{"node-id": f"openflow:{i}", "termination-point": own}
                     for i, own in enumerate(points)],
            "link": [{
                "link-id": f"openflow:{a}:{p}",
                "source": {"source-node": f"openflow:{a}", "source-tp": f"openflow:{a}:{p}"},
                "destination": {"dest-node": f"openflow:{b}", "dest-tp": f"openflow:{b}:{q}"},
            } for a, p, b, q in self.arcs],
        }]}, separators=(",", ":"))


def rows(scratch: Path) -> Iterator[list[object]]:
    network = Network()
    formats: dict[str, Callable[[], str]] = {
        "node-link JSON": lambda: converted("--json"),
        "GraphML": lambda: converted("--graphml"),
        "GML": network.gml,
        "DOT": lambda: converted("--dot"),
        "CSV": network.csv,
        "containerlab": network.containerlab,
        "REPETITA": network.repetita,
        "P4 tutorials": network.tutorials,
        "p4-utils": network.p4_utils,
        "ONOS": network.onos,
        "OpenDaylight": network.opendaylight,
    }
    for name, write in formats.items():
        path = scratch / name
        path.write_text(write())
        summary = subprocess.check_output([P4SPAN, "topology", path], text=True)
        if f"{len(network.names):,} switches, {len(network.links):,} links" not in summary:
            raise SystemExit(f"{name} was misread:\n{summary}")
        seconds = time_p4span("topology", path).seconds
        yield [name, f"{path.stat().st_size / 1e6:.1f} MB", duration(seconds)]


def main(scratch: Path) -> None:
    print_table(["format", "size", "`topology`"], rows(scratch))
