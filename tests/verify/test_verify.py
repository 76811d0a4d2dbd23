"""What `p4span verify` and "verify": true say of sound bundles, and of bad input."""
import json
import unittest

from bundles import ROOT, BundleTest, udp_frame


def line_through(middle):
    """a - b - m - c - d, where m has those attributes."""
    names = "abmcd"
    return {
        "nodes": [{"id": name, **(middle if name == "m" else {})} for name in names],
        "links": [{"source": a, "target": b} for a, b in zip(names, names[1:])],
    }


class Sound(BundleTest):
    def result(self, status=0, *options):
        return json.loads(self.verify(status, "--json", *options))

    def test_the_examples_pass_with_and_without_forwarding(self):
        for example in ("classifier", "firewall", "heavy-hitters"):
            for changes in ({}, {"forwarding": None}):
                with self.subTest(example=example, **changes):
                    self.plan(example, **changes)
                    result = self.result()
                    self.assertEqual(result["follows_forwarding"], not changes)
                    for kind in ("parser_states", "branches"):
                        coverage = result["coverage"][kind]
                        self.assertEqual(coverage["reached"], coverage["total"])
                        self.assertGreater(coverage["total"], 0)

    def test_it_says_when_it_steers_and_what_it_did_not_reach(self):
        self.use("classifier", forwarding=None)
        self.edit("entries.txt", "80->443", "22->22")
        self.plan()
        report = self.verify(0)
        self.assertIn("packets were steered along the paths", report)
        self.assertIn("not reached: entries.txt:5", report)
        self.assertRegex(self.result()["summary"], r"No packet reached \d+ of the program's")

    def test_lab_routes_are_sent_packets_but_count_in_no_coverage(self):
        self.plan("forest", base="builtin:ipv4", forwarding=None, topology="clos:2,2,2",
                  capacity={"stage": 8, "memory": 4})
        report = self.verify(0)
        self.assertIn("delivered by the job's entries", report)
        self.assertNotIn("lab entries", report)

    def test_a_changed_lab_route_gets_more_packets_and_is_found(self):
        self.use("classifier", forwarding=None,
                 base="builtin:ipv4", topology="clos:1,1,130",
                 traffic=[{"from": "role:edge", "to": "agg0"}],
                 capacity={"stage": 20, "memory": 20})
        self.plan()
        exact = self.result()["packets"]
        path = self.folder / self.file_of("agg0", "entries")
        lines = path.read_text().splitlines(keepends=True)
        first, second = [i for i, line in enumerate(lines) if "/32" in line][:2]
        lines[first], lines[second] = lines[second], lines[first]
        path.write_text("".join(lines))
        self.assertGreater(self.result()["packets"], exact)
        path.write_text("".join(line for line in lines if "10.0.2.1/32" not in line))
        self.verify(1)

    def test_a_line_that_was_not_reached_is_listed_once(self):
        self.use("classifier")
        self.edit("classifier.p4", "tree_b.apply();",
                  "tree_b.apply(); if (hdr.ethernet.isValid() && !hdr.ethernet.isValid()) "
                  "{ if (hdr.ipv4.ttl == 1) { hdr.ipv4.ttl = 2; } }")
        self.plan()
        self.assertRegex(self.verify(0), r"branches .*not reached: classifier.p4:\d+\n")

    def test_too_many_sequences_are_refused(self):
        layers = [["s"], *([f"a{i}", f"b{i}"] for i in range(16)), ["t"]]
        links = [{"source": a, "target": b}
                 for near, far in zip(layers, layers[1:]) for a in near for b in far]
        nodes = [{"id": name} for layer in layers for name in layer]
        self.plan("classifier", topology={"nodes": nodes, "links": links}, forwarding=None,
                  capacity={"stage": 20, "memory": 20}, traffic=[{"from": "s", "to": "t"}])
        for name, _ in layers[1:-1]:
            with open(self.folder / self.file_of(name, "entries"), "a") as entries:
                entries.write("table_add route forward 08:00:00:00:00:01 => 1\n")
        self.assertIn("over 1000000 hops in all", self.verify(2))

    def test_each_sequence_of_programs_counts_once(self):
        self.plan("classifier", topology="fat-tree:4", forwarding=None, capacity={
            "stage": 7, "memory": 8}, traffic=[{"from": "role:edge", "to": "role:edge"}])
        # One, three or five switches, of which only the edge ones hold anything.
        self.assertEqual(self.result()["sequences"], 3)

    def test_an_unmarked_drop_at_a_later_hop_is_no_difference(self):
        self.use("classifier", forwarding=None)
        self.edit("classifier.p4", "route.apply();", """route.apply();
            if (hdr.ipv4.isValid()) {
                hdr.ipv4.ttl = hdr.ipv4.ttl - 1;
                if ((hdr.ipv4.ttl & 3) == 0) { mark_to_drop(std); exit; }
            }""")
        self.plan()
        self.verify(0)

    def test_an_unmarked_drop_in_egress_is_no_difference(self):
        self.use("classifier", forwarding=None)
        self.edit("classifier.p4", "inout standard_metadata_t std) {\n    apply {}", """
            inout standard_metadata_t std) {
                apply { if (hdr.ethernet.source[0:0] == 1) { mark_to_drop(std); } }""")
        self.plan()
        self.verify(0)

    def test_a_junction_passes_the_header_and_a_router_does_not(self):
        self.plan("classifier", topology=line_through({"passive": True}),
                  traffic=[{"from": "a", "to": "d"}], forwarding=None)
        self.verify(0)
        self.change_job(topology=line_through({"programmable": False}))
        self.assertIn("misses a packet", self.verify(1))

    def test_inside_ip_the_header_passes_a_router(self):
        self.plan("classifier", topology=line_through({"programmable": False}),
                  traffic=[{"from": "a", "to": "d"}], forwarding=None)
        self.verify(0)
        self.edit_program("b", "HashAlgorithm.csum16, 16w0", "HashAlgorithm.crc16, 16w0")
        self.assertIn("misses a packet", self.verify(1))

    def test_a_tofino_keeps_a_stage_for_the_header(self):
        self.use("classifier", program=str(ROOT / "tests/verify/tofino.p4"), entries=None,
                 forwarding=None)
        self.change_job(topology={"nodes": [{"id": "a"}], "links": []}, min_switches=None,
                        traffic=[{"from": "a", "to": "a"}], capacity={"stage": 9})
        self.assertIn("after the header's 1 stage.",
                      self.p4span(3, "plan", "job.json", "-o", "bundle"))
        self.change_job(capacity={"stage": 10})
        self.plan()

    def test_a_tofino_program(self):
        self.use("classifier", program=str(ROOT / "tests/verify/tofino.p4"), entries=None,
                 forwarding=None)
        self.plan()
        self.verify(0)
        self.edit_program("gateway", "meta.kind + 1", "meta.kind + 2")
        self.assertIn("first wrong value: hdr.ethernet.source", self.verify(1))


class State(BundleTest):
    def test_a_segment_behind_a_threshold_is_reached_and_compared(self):
        self.use("heavy-hitters")
        self.edit("heavy-hitters.p4", "// @!slice, 2!@",
                  "if (meta.estimate > 4000000000) {\n// @!slice, 2!@")
        self.edit("heavy-hitters.p4", "// @!end, 2!@", "hdr.ipv4.id = 77;\n// @!end, 2!@\n}")
        self.plan()
        self.verify(0)
        for program in (self.folder / "bundle/programs").iterdir():
            program.write_text(program.read_text().replace("id = 77", "id = 78"))
        self.assertRegex(self.verify(1), r"with \S+first_row.bytes set to give \d+")

    def test_a_segment_that_only_writes_a_register_is_seen_to_run(self):
        self.use("heavy-hitters")
        self.edit("heavy-hitters.p4", "action demote", "register<bit<8>>(1) last; action demote")
        self.edit("heavy-hitters.p4", "// @!end, 2!@", """// @!end, 2!@
            // @!slice, 3!@ @!stage, 1!@ @!state, local!@
            last.write(0, hdr.ipv4.protocol);
            // @!end, 3!@""")
        self.plan()
        self.verify(0)


class Untested(BundleTest):
    def test_a_segment_that_no_packet_reaches(self):
        self.use("classifier")
        self.edit("classifier.p4", "if (hdr.ports.isValid())",
                  "if (hdr.ports.isValid() && !hdr.ipv4.isValid())")
        self.plan()
        self.assertRegex(self.verify(1), r"segment 0 \(classifier.p4:\d+\) never ran")

    def test_a_segment_whose_guard_holds_a_condition_that_no_packet_meets(self):
        self.use("heavy-hitters")
        self.edit("heavy-hitters.p4", "// @!slice, 2!@",
                  "if (meta.estimate > 5 && meta.estimate < 6) {\n// @!slice, 2!@")
        self.edit("heavy-hitters.p4", "// @!end, 2!@", "// @!end, 2!@\n}")
        self.plan()
        self.assertRegex(self.verify(1), r"segment 2 \S+ never ran: no packet reached it")

    def test_a_program_that_delivers_nothing(self):
        self.use("classifier")
        self.edit("classifier.p4", "route.apply();",
                  "route.apply(); if (std.ingress_port < 511) { mark_to_drop(std); exit; }")
        self.plan()
        self.assertIn("no packet was delivered", self.verify(1))

    def test_forwarding_entries_that_lead_nowhere(self):
        self.plan("classifier", forwarding={"gateway": "routes/gateway.txt"})
        self.assertIn("the forwarding entries delivered no packet", self.verify(1))


class WhilePlanning(BundleTest):
    def test_the_result_is_in_the_plan(self):
        self.plan("firewall", verify=True)
        result = self.read_json("bundle/plan.json")["verification"]
        self.assertEqual(result, json.loads(self.verify(0, "--json")))
        self.assertIn("Hosts see the same", result["summary"])

    def test_a_failure_writes_no_bundle(self):
        self.use("classifier", forwarding={"gateway": "routes/gateway.txt"}, verify=True)
        self.assertIn("verification failed", self.p4span(1, "plan", "job.json", "-o", "bundle"))
        self.assertFalse((self.folder / "bundle").exists())


class Captures(BundleTest):
    def setUp(self):
        self.plan("classifier")

    def test_only_its_frames_are_sent(self):
        self.edit_entries("edge0", "53->53 => 1", "53->53 => 2")
        self.write_capture([udp_frame(4, 22)])
        self.verify(0, "--pcap", "in.pcap")
        self.write_capture([udp_frame(4, 22), udp_frame(4, 53)])
        self.assertIn("0800 0000 0004 0800 0000 0001", self.verify(1, "--pcap", "in.pcap"))

    def test_frames_that_were_cut_short_keep_their_length(self):
        self.edit_entries("edge0", "1000->65535 => 3", "1000->65535 => 2")
        self.write_capture([udp_frame(4, 22, size=1500)], snap=64)
        self.assertIn("Packet of 1514 bytes", self.verify(1, "--pcap", "in.pcap"))

    def test_a_capture_past_the_limit_is_refused_and_not_cut(self):
        self.write_capture([bytes(14)])
        capture = (self.folder / "in.pcap").read_bytes()
        (self.folder / "in.pcap").write_bytes(capture + capture[24:] * 1000000)
        self.assertIn("past the limit of 1000000 frames", self.verify(2, "--pcap", "in.pcap"))

    def test_files_that_cannot_be_used(self):
        self.write_capture([udp_frame(4, 22)], link_type=113)
        self.assertIn("not Ethernet", self.verify(2, "--pcap", "in.pcap"))
        self.write_capture([])
        self.assertIn("has no frames", self.verify(2, "--pcap", "in.pcap"))
        self.assertIn("as a pcap or pcapng file", self.verify(2, "--pcap", "job.json"))


class BadInput(BundleTest):
    def test_operands(self):
        self.plan("classifier")
        self.assertIn("missing argument 'DIR'", self.p4span(2, "verify", "job.json"))
        self.assertIn("unexpected argument 'more'", self.verify(2, "more"))
        self.assertIn("cannot read 'routes/plan.json'",
                      self.p4span(2, "verify", "job.json", "routes"))

    def test_a_bundle_for_another_network(self):
        self.plan("classifier")
        self.edit_plan(lambda plan: plan["switches"].pop("agg1"))
        self.assertIn("nothing for the job's switch 'agg1'", self.verify(2))

    def test_a_plan_that_names_a_file_outside_the_bundle(self):
        self.plan("classifier")
        self.edit_plan(lambda plan: plan["switches"]["agg1"].update(entries="x/../../entries.txt"))
        self.assertIn("the name of a file in the bundle", self.verify(2))

    def test_a_job_without_a_program(self):
        self.plan("classifier", program=None, entries=None, forwarding=None, unfinished=None,
                  segments=[{"id": 0, "needs": {"stage": 1}}])
        self.assertIn("nothing to run", self.verify(2))


if __name__ == "__main__":
    unittest.main()
