"""Starts a bundle on simple_switch, runs a command beside it, and stops the switches.

    lab.py BUNDLE COMMAND...

The Nth switch of plan.json has the Thrift port 9090 + N, and the interface hN is a host on its
lowest free port. All of it is in a network namespace of its own, which needs no root.
"""
import itertools
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

THRIFT_PORT = 9090


def cable(one: str, other: str, mtu: int) -> None:
    subprocess.run(["ip", "link", "add", one, "type", "veth", "peer", "name", other], check=True)
    for end in (one, other):
        # Without an IPv6 address, Linux sends no packets of its own.
        subprocess.run(["ip", "link", "set", end, "addrgenmode", "none"], check=True)
        subprocess.run(["ip", "link", "set", end, "mtu", str(mtu), "up"], check=True)


def cable_switch(plan: dict[str, Any], name: str) -> list[int]:
    """Makes the switch's host and its links to later switches. Returns all its ports."""
    numbers = {switch: number for number, switch in enumerate(plan["switches"], 1)}
    number, links = numbers[name], plan["switches"][name]["ports"]
    for link in links:
        here, there = (number, link["port"]), (numbers[link["peer"]], link["peer_port"])
        if here < there:
            cable("s%d-%d" % here, "s%d-%d" % there, plan["fabric_mtu"])
    ports = [link["port"] for link in links]
    host_port = next(port for port in itertools.count(1) if port not in ports)
    cable(f"s{number}-{host_port}", f"h{number}", 1500)
    return [*ports, host_port]


def compile_once(program: Path, scratch: Path) -> Path:
    compiled = scratch / f"{program.stem}.json"
    if not compiled.exists():
        subprocess.run(["p4c-bm2-ss", program, "-o", compiled], check=True)
    return compiled


def start(number: int, ports: list[int], compiled: Path) -> subprocess.Popen[bytes]:
    interfaces = [f"--interface={port}@s{number}-{port}" for port in ports]
    with open(f"switch{number}.log", "w") as log:
        return subprocess.Popen(
            ["simple_switch", *interfaces, f"--thrift-port={THRIFT_PORT + number}",
             f"--notifications-addr=ipc://{compiled.parent}/{number}", compiled],
            stdout=log, stderr=log)


def load(number: int, switch: subprocess.Popen[bytes], entries: Path) -> None:
    port = THRIFT_PORT + number
    while True:
        if switch.poll() is not None:
            sys.exit(f"switch {number} did not start: see switch{number}.log")
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.05)
    replies = subprocess.check_output(["simple_switch_CLI", "--thrift-port", str(port)],
                                      input=entries.read_text(), text=True)
    # The CLI exits 0 even if it refuses a command.
    if refusal := re.search(r"(Error:|Invalid |\*\*\* Unknown).*", replies):
        sys.exit(f"{entries}: {refusal[0]}")


def main(bundle: Path, command: list[str]) -> int:
    plan = json.loads((bundle / "plan.json").read_text())
    if not all("program" in switch for switch in plan["switches"].values()):
        sys.exit("every node of the plan needs a program")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        for number, (name, files) in enumerate(plan["switches"].items(), 1):
            compiled = compile_once(bundle / files["program"], scratch)
            switch = cleanup.enter_context(start(number, cable_switch(plan, name), compiled))
            cleanup.callback(switch.kill)
            load(number, switch, bundle / files["entries"])
            print(f"h{number} is on {name}, which has the segments {files['segments']}", flush=True)
        done = subprocess.run(command)
    return done.returncode


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    if "IN_LAB" not in os.environ:
        inside = ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv]
        os.execvpe("unshare", inside, {**os.environ, "IN_LAB": "1"})
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
