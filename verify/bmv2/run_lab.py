"""Runs this exercise with the P4 tutorials' run_exercise.py, whose folder is the first argument.

That script has no setting for a link's MTU, and gives the same Thrift port to every simple_switch
that has its own program. This puts both right before the switches start.
"""
import importlib
import json
import sys
from pathlib import Path
from typing import Any

FIRST_THRIFT_PORT = 9090


def adjust(network: Any, fabric_mtu: int) -> None:
    for port, switch in enumerate(network.switches, FIRST_THRIFT_PORT):
        switch.thrift_port = port
    for link in network.links:
        ends = (link.intf1, link.intf2)
        if all(end.node in network.switches for end in ends):
            for end in ends:
                end.cmd(f"ip link set {end} mtu {fabric_mtu}")


def main() -> None:
    sys.path.insert(0, sys.argv.pop(1))
    tooling = importlib.import_module("run_exercise")
    args = tooling.get_args()
    runner = tooling.ExerciseRunner(
        args.topo, args.log_dir, args.pcap_dir, args.switch_json, args.behavioral_exe, args.quiet
    )
    create_as_usual = runner.create_network

    def create_network() -> None:
        create_as_usual()
        adjust(runner.net, json.loads(Path(args.topo).read_text())["fabric_mtu"])

    runner.create_network = create_network
    runner.run_exercise()


if __name__ == "__main__":
    main()
