"""The header travels inside IP just where a router lies inside a path."""
import unittest

from line import LINKS, NODES, LineTest

GATEWAY = {"id": "gateway", "programmable": False}
UPLINK = {"source": "b", "source_port": 1, "target": "gateway"}


class Routers(LineTest):
    def test_a_router_gets_no_program_and_the_bundle_verifies(self):
        for defines in (None, ["IPV6"]):
            self.use_line(defines=defines)
            self.plan()
            plan = self.read_json("bundle/plan.json")
            self.assertEqual(plan["encapsulation"], "ip")
            self.assertEqual(plan["fabric_mtu"], 1500 + plan["metrics"]["header_bytes"])
            self.assertEqual(plan["switches"]["router"], {"segments": []})
            self.verify(0)

    def test_a_router_off_the_paths_changes_nothing(self):
        direct = {"source": "a", "source_port": 3, "target": "b", "target_port": 3}
        self.use_line(topology={"nodes": NODES, "links": [*LINKS, direct]})
        self.plan()
        self.assertEqual(self.read_json("bundle/plan.json")["encapsulation"], "ethernet")

    def use_gateway(self):
        self.use_line(topology={"nodes": [*NODES, GATEWAY], "links": [*LINKS, UPLINK]})

    def test_a_gateway_is_on_a_host_port(self):
        self.use_gateway()
        self.plan()
        switch = self.read_json("bundle/plan.json")["switches"]["b"]
        self.assertEqual([port["peer"] for port in switch["ports"]], ["router"])
        self.assertEqual([port["port"] for port in switch["gateways"]], [1])
        self.assertNotIn("_fabric 1 ", (self.folder / "bundle" / switch["entries"]).read_text())
        self.verify(0)
        self.p4span(0, "check", "job.json", "bundle/plan.json")

    def test_packets_can_leave_unfinished_through_a_gateway(self):
        nodes = [*NODES, {"id": "c"}, GATEWAY]
        links = [*LINKS, {"source": "a", "source_port": 3, "target": "c"},
                 {"source": "c", "target": "gateway"}]
        self.use_line(topology={"nodes": nodes, "links": links}, unfinished="drop")
        self.plan()
        self.assertIn({"from": "a", "to": "c"}, self.read_json("bundle/plan.json")["exposed"])

    def test_a_replan_keeps_a_lost_router_as_fabric_and_lets_a_gateway_move(self):
        self.use_gateway()
        self.plan()
        links = [{"source": "a", "target": "b"}, {"source": "a", "target": "gateway"}]
        self.change_job(topology={"nodes": [*NODES[:2], GATEWAY], "links": links},
                        previous="bundle", unfinished="drop")
        self.p4span(0, "plan", "job.json", "-o", "next")
        after = self.read_json("next/plan.json")["switches"]
        self.assertEqual([port["peer"] for port in after["a"]["gateways"]], ["gateway"])
        self.assertEqual([port["peer"] for port in after["b"]["ports"]], ["router", "a"])

    def test_check_finds_a_router_that_has_become_a_gateway(self):
        direct = {"source": "a", "source_port": 3, "target": "b", "target_port": 3}
        self.use_line(topology={"nodes": NODES, "links": [*LINKS, direct]})
        self.plan()
        self.change_job(topology={"nodes": NODES, "links": [LINKS[0], direct]})
        self.assertIn("reaches no other switch through 'router'",
                      self.p4span(1, "check", "job.json", "bundle/plan.json"))

    def test_a_segment_that_writes_what_routers_use_stays_on_the_first_switch(self):
        self.use_line()
        self.edit("stamp.p4", "hdr.ipv4.class = hdr.ipv4.ttl + meta.seen", "hdr.ipv4.addresses = 1")
        self.assertIn("the routers between the switches use that",
                      self.p4span(3, "plan", "job.json", "-o", "bundle"))

    def test_programs_that_cannot_be_wrapped_are_refused(self):
        for old, new, cause in [
            ("meta.seen = 1;", "hdr.ethernet.type = 1;", "what kind of packet"),
            ("select(hdr.ethernet.type)", "select(hdr.ethernet.dst[15:0])", "which header is IP"),
            ("(hdr.ipv4);", "(hdr.ipv4); meta.seen = hdr.ipv4.ttl;", "an old TTL"),
        ]:
            self.use_line()
            self.edit("stamp.p4", old, new)
            self.assertIn(cause, self.p4span(2, "plan", "job.json", "-o", "bundle"))


if __name__ == "__main__":
    unittest.main()
