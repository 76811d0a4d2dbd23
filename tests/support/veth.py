"""Real switches joined by veth pairs, in a network namespace of the test's own."""
import os
import socket
import subprocess
import sys
import time

from bundles import need_bmv2, skip_file


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def run_in_own_network():
    if "IN_OWN_NETWORK" not in os.environ:
        need_bmv2("ip")
        inside = ["unshare", "-rn", sys.executable, "-B", *sys.argv]
        os.execvpe("unshare", inside, {**os.environ, "IN_OWN_NETWORK": "1"})
    if subprocess.run("ip link add name probe type veth".split()).returncode:
        skip_file("the kernel has no veth")


def start_switch(test, number, program, entries, interfaces):
    """`interfaces` maps port numbers to their names."""
    compiled = test.folder / f"switch{number}.json"
    subprocess.run(["p4c-bm2-ss", program, "-o", compiled], check=True)
    thrift = ["--thrift-port", str(9090 + number)]
    process = subprocess.Popen(
        ["simple_switch", *thrift, "--notifications-addr", f"ipc://{test.folder}/switch{number}",
         *(f"-i{port}@{name}" for port, name in interfaces.items()), compiled],
        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    test.addCleanup(process.wait)
    test.addCleanup(process.kill)
    while subprocess.run(["simple_switch_CLI", *thrift], input=entries.read_text(), text=True,
                         capture_output=True).returncode:
        test.assertIsNone(process.poll())
        time.sleep(0.05)


def open_host(test, interface, ether_type):
    host = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(ether_type))
    test.addCleanup(host.close)
    host.bind((interface, ether_type))
    host.settimeout(60)
    return host
