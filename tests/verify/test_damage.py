"""Verification must fail on a damaged bundle, and say where it goes wrong."""
import unittest

from bundles import BundleTest, udp_frame

LINE = {
    "nodes": [{"id": name} for name in "abcde"],
    "links": [{"source": a, "target": b} for a, b in zip("abcd", "bcde")],
}


class Classifier(BundleTest):
    """Segment 0 is on the edge switches, 1 on agg0 and agg1, and 2 on the gateway."""

    def setUp(self):
        self.plan("classifier")

    def test_a_guard_removed(self):
        self.edit_program("agg0", "if (meta.p4span.run_1)", "")
        self.assertIn("segment 1 never runs on the path edge0 > agg", self.verify(1))

    def test_a_guard_that_always_holds(self):
        self.edit_program("gateway", "if (meta.p4span.run_2)", "if (meta.p4span.run_2 || true)")
        self.assertIn("segment 2 runs on gateway for a packet that no host sent", self.verify(1))

    def test_a_guard_that_never_holds(self):
        self.edit_program("gateway", "p4span.run_2 = true;", "")
        self.assertIn("port 3 of gateway sends other bytes", self.verify(1))

    def test_a_check_of_the_header_left_out(self):
        for check in "version != ", "program_id == ", "metadata_words != ", "bitmap_words != ":
            with self.subTest(check=check):
                self.plan("classifier")
                self.edit_program("agg0", "p4span_header." + check,
                                  "false && p4span_header." + check)
                self.assertRegex(self.verify(1), "agg. (lets through a header with another version"
                                                 "|does not count the packet in p4span_mismatched)")

    def test_a_refusal_that_is_not_counted(self):
        for counter in "p4span_mismatched", "p4span_early":
            with self.subTest(counter=counter):
                self.plan("classifier")
                self.edit_program("agg0", counter + ".count(0);", "")
                self.assertIn("does not count the packet in " + counter, self.verify(1))

    def test_two_fields_swapped(self):
        self.edit_program("agg0", "meta.service = meta.p4span.v0_service",
                          "meta.service = meta.p4span.v1_size")
        self.edit_program("agg0", "meta.size = meta.p4span.v1_size",
                          "meta.size = meta.p4span.v0_service")
        report = self.verify(1)
        self.assertRegex(report, r"Packet of \d+ bytes, steered along edge\d > agg\d > gateway:\n"
                                 r"(  [0-9a-f]{4})")
        self.assertRegex(report, r"agg\d \(programs/.*segment 1.*\n"
                                 r" +first wrong value: meta.\w+ is 0x0., at programs/.*\n"
                                 r" +in the original it is 0x0., at classifier.p4:\d+")

    def test_an_entry_lost_on_one_of_two_like_switches(self):
        self.edit_entries("agg1", "table_add tree_b vote 3&&&3 0&&&0 => 3 2\n", "")
        self.assertRegex(self.verify(1), r"agg1 .*\n +first wrong value: Classify.tree_b matches")

    def test_a_forwarding_entry_lost(self):
        self.edit_entries("gateway", "table_add route forward 08:00:00:00:00:04 => 10\n", "")
        self.assertIn("Classify.route matches no entry", self.verify(1))

    def test_each_port_entry_lost(self):
        for switch in ("edge2", "agg1", "gateway"):
            entries = self.folder / self.file_of(switch, "entries")
            text = entries.read_text()
            for line in text.splitlines(keepends=True):
                if "p4span" in line:
                    with self.subTest(switch=switch, line=line):
                        entries.write_text(text.replace(line, ""))
                        self.verify(1)
            entries.write_text(text)

    def test_the_header_left_on(self):
        self.edit_program("gateway", "p4span.to_fabric && p4span_has_room", "true")
        self.assertIn("still under p4span's header", self.verify(1))

    def test_a_forged_header_let_in(self):
        self.edit_program("edge0", "if (!p4span_is_from_fabric)", "if (false)")
        self.assertRegex(self.verify(1), "lets through a host's frame|count the packet in .*forged")

    def test_a_switch_that_works_without_entries(self):
        self.edit_program("edge0", "default_action = p4span_not_loaded",
                          "default_action = p4span_from_host")
        self.assertIn("before its entries are loaded", self.verify(1))

    def test_unfinished_packets_not_counted(self):
        self.edit_program("edge0", "p4span_unfinished.count(0);", "")
        self.assertIn("does not count the packet in p4span_unfinished", self.verify(1))

    def test_an_mtu_that_is_too_small(self):
        self.edit_plan(lambda plan: plan.update(fabric_mtu=1504))
        self.assertIn("bytes longer, but the plan allows for 4", self.verify(1))

    def test_a_program_that_does_not_compile_is_bad_input(self):
        self.edit_program("gateway", "majority.apply();", "minority.apply();")
        self.assertRegex(self.verify(2), r"programs/.*\.p4:\d+:\d+: error")


class Others(BundleTest):
    def give_copy(self, switch, of):
        self.edit_plan(lambda plan: plan["switches"][switch].update(
            program=plan["switches"][of]["program"]))

    def test_a_segment_that_runs_twice(self):
        self.plan("classifier", topology=LINE, traffic=[{"from": "a", "to": "e"}], forwarding=None)
        self.edit_program("c", "p4span.finished = p4span.finished | 0x4;", "")
        self.edit_plan(lambda plan: plan["switches"].update(d=plan["switches"]["c"]))
        self.write_capture([udp_frame(4, 53)])
        self.assertIn("segment 2 runs a second time, on d", self.verify(1, "--pcap", "in.pcap"))

    def test_the_cpu_s_packets_admitted(self):
        self.plan("classifier", cpu_port=255)
        self.verify(0)
        self.edit_entries("edge1", "table_add p4span_ingress_ports p4span_from_cpu 255 =>\n", "")
        self.assertIn("in on port 255", self.verify(1))

    def test_unfinished_packets_let_out(self):
        self.plan("firewall")
        self.edit_program("access0", "p4span_unfinished.count(0);\n                mark_to_drop("
                                     "p4span_standard);", "p4span_unfinished.count(0);")
        self.assertIn("sends an unfinished packet", self.verify(1))

    def test_a_lost_rule_that_drops(self):
        self.plan("firewall")
        self.edit_entries("border", "table_add rules deny 0&&&0 0&&&0 23->23 => 1\n", "")
        self.assertIn("Firewall.rules matches", self.verify(1))

    def test_a_register_that_forgets(self):
        self.plan("firewall")
        self.edit_program("core", "flows.write((bit<32>)meta.slot, meta.fingerprint);", "")
        self.assertIn("first wrong value: known is 0x0000", self.verify(1))

    def test_global_state_in_two_places(self):
        self.plan("firewall")
        self.give_copy("access1", of="core")
        (self.folder / self.file_of("access1", "entries")).write_text("")
        self.assertIn("global state, but both access1 and core have a copy", self.verify(1))

    def test_per_pair_state_that_differs_by_direction(self):
        self.use("firewall", topology=LINE, forwarding=None,
                 traffic=[{"from": "a", "to": "e"}, {"from": "e", "to": "a"}])
        self.edit("firewall.p4", "register<bit<12>>", "/* @!state, per-pair!@ */ register<bit<12>>")
        self.plan()
        self.verify(0)
        switches = self.read_json("bundle/plan.json")["switches"]
        holder = next(name for name in "bcd" if 2 in switches[name]["segments"])
        other = "d" if holder == "b" else "b"
        self.edit_plan(lambda plan: plan["switches"].update({other: switches[holder]}))
        self.assertIn("per-pair state, but traffic between a and e meets copies", self.verify(1))


if __name__ == "__main__":
    unittest.main()
