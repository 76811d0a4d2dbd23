"""Packets cross the kernel's own router, in a network namespace between two simple_switches."""
import socket
import struct
import unittest
from pathlib import Path

from bundles import udp_frame
from line import LineTest
from veth import ip, open_host, run_in_own_network, start_switch

IPV4, IPV6 = 0x0800, 0x86DD
ROUTER_IN, ROUTER_OUT, RECEIVER = "08:00:00:00:00:04", "08:00:00:00:00:05", "08:00:00:00:00:06"
ADDRESSES_OUT = bytes.fromhex((RECEIVER + ROUTER_OUT).replace(":", ""))


def udp6_frame(size):
    addresses = b"".join(socket.inet_pton(socket.AF_INET6, a) for a in ("fd01::1", "fd02::2"))
    header = struct.pack("!IHBB", 6 << 28, size - 40, 17, 64) + addresses
    payload = struct.pack("!4H", 1234, 53, size - 40, 1) + bytes(size - 48)
    return udp_frame(4, 0)[:12] + struct.pack("!H", IPV6) + header + payload


class Linux(LineTest):
    """This namespace is the router's. The hosts' ends have no addresses, so it ignores them."""

    def start(self, **changes):
        self.use_line(**changes)
        self.plan()
        mtu = self.read_json("bundle/plan.json")["fabric_mtu"]
        ip("link set lo up")
        for end, peer in [("a1", "sender"), ("a2", "in"), ("b2", "out"), ("b1", "receiver")]:
            ip(f"link add name {end} mtu {mtu} up type veth peer name {peer} mtu {mtu}")
            self.addCleanup(ip, f"link delete {end}")
            ip(f"link set {peer} up")
        ip(f"link set in address {ROUTER_IN}")
        ip(f"link set out address {ROUTER_OUT}")
        for setting, value in [("ipv4/ip_forward", 1), ("ipv6/conf/all/forwarding", 1),
                               ("ipv4/conf/all/rp_filter", 0), ("ipv4/conf/in/rp_filter", 0)]:
            Path("/proc/sys/net", setting).write_text(str(value))
        for receiver in ("10.0.0.2", "fd02::2"):
            ip(f"route add {receiver} dev out")
            ip(f"neighbour add {receiver} lladdr {RECEIVER} dev out")
        for number, name in enumerate("ab"):
            start_switch(self, number, self.folder / self.file_of(name, "program"),
                         self.folder / self.file_of(name, "entries"),
                         {1: f"{name}1", 2: f"{name}2"})

    def cross(self, frame, ether_type):
        receiver = open_host(self, "receiver", ether_type)
        open_host(self, "sender", ether_type).send(frame)
        while not (arrived := receiver.recv(9000)).startswith(ADDRESSES_OUT):
            continue
        return arrived[14:]

    def check_ipv6(self, traffic_class):
        sent = udp6_frame(1500)[14:]
        expected = struct.pack("!I", 6 << 28 | traffic_class << 20) + sent[4:7] + bytes([63])
        self.assertEqual(self.cross(udp6_frame(1500), IPV6), expected + sent[8:])

    def test_the_last_switch_sees_the_first_s_ttl_and_the_host_the_router_s(self):
        self.start(defines=["IPV6"])
        frame = udp_frame(4, 53, size=1500)
        arrived = self.cross(frame, IPV4)
        self.assertEqual((arrived[1], arrived[8]), (65, 63))
        self.assertEqual(sum(struct.unpack("!10H", arrived[:20])) % 0xFFFF, 0)
        self.assertEqual(arrived[2:8] + arrived[12:], frame[16:22] + frame[26:])
        self.check_ipv6(65)

    def test_a_version_that_the_program_does_not_parse_crosses_too(self):
        self.start()
        self.check_ipv6(0)


if __name__ == "__main__":
    run_in_own_network()
    unittest.main()
