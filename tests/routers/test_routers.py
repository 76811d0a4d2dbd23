"""The header travels inside IP just where a router lies inside a path."""
import unittest

from line import LINKS, NODES, LineTest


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
