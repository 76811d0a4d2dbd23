"""Full-size IP packets cross simple_switch processes that are joined by veth pairs."""
import os
import socket
import subprocess
import sys
import time
import unittest

from bundles import BundleTest, need_bmv2, skip_file, udp_frame

IPV4, DSCP_AT, PAYLOAD_AT, BULK = 0x0800, 15, 26, 8
LINE = {
    "nodes": [{"id": "a"}, {"id": "b"}],
    "links": [{"source": "a", "source_port": 1, "target": "b", "target_port": 1}],
}


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


class Veth(BundleTest):
    def setUp(self):
        self.use("classifier", topology=LINE, traffic=[{"from": "a", "to": "b"}],
                 capacity={"stage": 5, "memory": 7},
                 forwarding={"a": "routes/edge0.txt", "b": "routes/gateway.txt"})
        self.plan()
        self.p4span(0, "emulate", "job.json", "bundle", "--export", "mininet")
        self.exercise = self.folder / "mininet"
        self.topology = self.read_json("mininet/topology.json")
        ip("link set lo up")
        for one, other in self.topology["links"]:
            ip(f"link add name {one} up type veth peer name {other}")
            ip(f"link set {other} up")

    def set_fabric_mtu(self, mtu):
        for port in ("s1-p1", "s2-p1"):
            ip(f"link set {port} mtu {mtu}")

    def start_switch(self, number, name, switch):
        source = switch["program"].removeprefix("build/").replace(".json", ".p4")
        subprocess.run(["p4c-bm2-ss", source, "-o", f"{name}.json"], cwd=self.exercise, check=True)
        ports = [end for link in self.topology["links"] for end in link if end.startswith(name)]
        thrift = ["--thrift-port", str(9090 + number)]
        process = subprocess.Popen(
            ["simple_switch", *thrift, "--notifications-addr", f"ipc://{self.folder}/{name}",
             *(f"-i{port.split('-p')[1]}@{port}" for port in ports), f"{name}.json"],
            cwd=self.exercise, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        commands = (self.exercise / switch["cli_input"]).read_text()
        while subprocess.run(["simple_switch_CLI", *thrift], input=commands, text=True,
                             capture_output=True).returncode:
            self.assertIsNone(process.poll())
            time.sleep(0.05)

    def open_host(self, mac):
        name = next(name for name, host in self.topology["hosts"].items() if host["mac"] == mac)
        host = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(IPV4))
        self.addCleanup(host.close)
        host.bind((name, IPV4))
        host.settimeout(60)
        return host

    def test_1500_bytes_need_the_plan_s_mtu(self):
        mtu = self.topology["fabric_mtu"]
        self.set_fabric_mtu(mtu)
        for number, (name, switch) in enumerate(self.topology["switches"].items()):
            self.start_switch(number, name, switch)
        sender, receiver = self.open_host("08:00:00:00:00:01"), self.open_host("08:00:00:00:00:04")
        full, small = udp_frame(4, 443, size=1500), udp_frame(4, 443)

        sender.send(full)
        arrived = receiver.recv(9000)
        self.assertEqual(arrived[PAYLOAD_AT:], full[PAYLOAD_AT:])
        self.assertEqual(arrived[DSCP_AT] >> 2, BULK)

        self.set_fabric_mtu(1500)
        sender.send(full)
        sender.send(small)
        self.assertEqual(len(receiver.recv(9000)), len(small))


if __name__ == "__main__":
    if "IN_OWN_NETWORK" not in os.environ:
        need_bmv2("ip")
        inside = ["unshare", "-rn", sys.executable, "-B", *sys.argv]
        os.execvpe("unshare", inside, {**os.environ, "IN_OWN_NETWORK": "1"})
    if subprocess.run("ip link add name probe type veth".split()).returncode:
        skip_file("the kernel has no veth")
    unittest.main()
