"""Full-size IP packets cross simple_switch processes that are joined by veth pairs."""
import unittest

from bundles import BundleTest, udp_frame
from veth import ip, open_host, run_in_own_network, start_switch

IPV4, DSCP_AT, PAYLOAD_AT, BULK = 0x0800, 15, 26, 8
LINE = {
    "nodes": [{"id": "a"}, {"id": "b"}],
    "links": [{"source": "a", "source_port": 1, "target": "b", "target_port": 1}],
}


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
        ends = [end for link in self.topology["links"] for end in link if end.startswith(name)]
        start_switch(self, number, self.exercise / source, self.exercise / switch["cli_input"],
                     {end.split("-p")[1]: end for end in ends})

    def open_host(self, mac):
        name = next(name for name, host in self.topology["hosts"].items() if host["mac"] == mac)
        return open_host(self, name, IPV4)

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
    run_in_own_network()
    unittest.main()
