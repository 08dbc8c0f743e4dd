"""Launching from a listing: arguments, contents, names, and what is refused."""

import gzip
import struct
import unittest

from cuda_support import SMALL, CompiledTest


def npy(kind, shape, data):
    header = repr({"descr": kind, "fortran_order": False, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def launch(call, shape="grid(1) block(32)", listing=SMALL):
    return f'launch {call} {shape} from "{listing}"\n'


class Values(CompiledTest):
    def test_a_number_takes_its_parameters_size(self):
        text = "unsigned out[6]\n" + launch("every_size(out, 7, 300, 5 << 40, 1.5, 2.25, 1)")
        self.assertEqual(self.revealed("out", 6, text), [7, 300, 5 << 24, 6, 9, 1])

    def test_a_struct_is_passed_by_value(self):
        text = "unsigned data[i : 64] = i, out[32]\n" + launch(
            "by_value({(char)1, data, (short)2, 3.0, (double)10.0}, out)")
        self.assertEqual(self.revealed("out", 3, text), [11, 17, 23])

    def test_variables_have_their_initial_or_given_values(self):
        use = launch("use_variables(out)")
        self.assertEqual(self.revealed("out", 2, "unsigned out[32]\n" + use), [8, 9])
        given = "unsigned out[32]\n__constant__ unsigned weights[4] = {20, 30, 40, 50}\n"
        self.assertEqual(self.revealed("out", 2, given + use + use), [127, 137])

    def test_values_pass_from_launch_to_launch_until_an_upload(self):
        text = "unsigned a[32] = 5\nrepeat (3) {\n" + launch("increment(a)") + "}\n"
        self.assertEqual(self.revealed("a", 1, text), [8])
        self.assertEqual(self.revealed("a", 1, text + "upload(a)\n"), [5])

    def test_an_array_can_hold_addresses(self):
        text = "unsigned a[1] = 3, b[1] = 4, out[32]\npointer rows[2] = {a, b}\n"
        self.assertEqual(self.revealed("out", 2, text + launch("through_pointers(rows, out)")),
                         [3, 4])

    def test_contents_come_from_each_kind_of_file(self):
        files = {"a.npy": npy("<i8", (3,), struct.pack("<3q", 4, 5, 6)),
                 "big.npy": npy(">u2", (3,), struct.pack(">3H", 4, 5, 6)),
                 "a.bin": struct.pack("<3I", 4, 5, 6),
                 "a.txt": "4 5\n6\n", "a.csv": b"\xef\xbb\xbf4,5,6\r\n",
                 "a.txt.gz": gzip.compress(b"4\n5\n6\n")}
        for name, content in files.items():
            with self.subTest(name):
                text = f'unsigned a[3] = file("{self.write(name, content)}")\n'
                self.assertEqual(self.revealed("a", 3, text), [4, 5, 6])

    def test_integers_start_as_zeros_and_reals_as_fractions(self):
        self.assertEqual(self.revealed("a", 2, "int a[2]\n"), [0, 0])
        for bits in self.revealed("a", 4, "float a[4]\n"):
            self.assertTrue(0 < struct.unpack("f", struct.pack("I", bits))[0] <= 1)

    def test_a_template_is_named_by_its_arguments_or_its_number(self):
        for name, step in [('"fill<unsigned int, 3>"', 3), ('"tiles::fill<unsigned int,2>"', 2)]:
            text = "unsigned out[32]\n" + launch(f"{name}(out)")
            self.assertEqual(self.revealed("out", 2, text), [0, step])
            self.assertEqual(self.last_report["kernels"][0]["name"],
                             f"tiles::fill<unsigned int, {step}>")
        numbered = {self.revealed("out", 2, "unsigned out[32]\n" + launch(f'"fill#{n}"(out)'))[1]
                    for n in (1, 2)}
        self.assertEqual(numbered, {2, 3})

    def test_an_asynchronous_copy_goes_where_its_address_says(self):
        for step, wavefronts in [(1, 1), (32, 32)]:
            copy = launch(f"copy_in(a, {step})", "grid(1) block(32) shared_bytes(4096)")
            path = self.kernel("unsigned a[1]\n" + copy)
            self.assertEqual(self.counters(path)["shared.wavefronts"], wavefronts)

    def test_the_report_shows_source_lines(self):
        path = self.kernel("unsigned a[32]\n" + launch("increment(a)"))
        self.assertIn("words[threadIdx.x]++", self.run_tool(path).stdout)


class Mistakes(CompiledTest):
    def refused(self, pattern, text):
        self.assert_refused(pattern, self.kernel("unsigned a[32]\n" + text))

    def changed(self, old, new):
        text = SMALL.read_text()
        self.assertIn(old, text)
        return self.write("changed.sass", text.replace(old, new))

    def test_names(self):
        self.refused(r"k.kernel:3:.*fits 2 kernels.*fill<unsigned int, 2>", launch("fill(a)"))
        self.refused(r"k.kernel:3:.*no kernel.*'absent'.*increment", launch("absent(a)"))

    def test_arguments(self):
        self.refused(r"k.kernel:3:.*takes 1 argument \(of 8 bytes\), not 2",
                     launch("increment(a, 1)"))
        self.refused(r"k.kernel:3:.*parameter 2 .* has 4 bytes, but this address has 8",
                     launch("stage(a, a)"))
        self.refused(r"k.kernel:3:.*cannot hold", launch("stage(a, 1 << 40)"))
        self.refused(r"k.kernel:3:.*64", launch("stage(a, 0)", "grid(1) block(128)"))

    def test_an_access_outside_every_array_names_its_thread_and_line(self):
        self.refused(r"(?s)(?=.*small.cu:44)(?=.*thread \(?32)(?=.*block)",
                     launch("increment(a)", "grid(1) block(64)"))
        self.refused(r"shared", launch("stage(a, 4000)", "grid(1) block(32) shared_bytes(128)"))

    def test_a_wait_that_nothing_can_end(self):
        self.refused(r"small.cu:61", launch("wait_for(a)"))
        self.refused(r"barrier", launch("lonely_barrier()", "grid(1) block(64)"))

    def test_a_listing_that_is_cut_off(self):
        text = SMALL.read_text()
        for end in (100, len(text) // 2, text.rindex("EXIT")):
            self.refused(r"cut.sass", launch("reveal(a, a)", listing=self.write("cut.sass",
                                                                                text[:end])))

    def test_a_listing_of_another_architecture(self):
        self.refused(r"changed.sass:\d+.*sm_120",
                     launch("increment(a)", listing=self.changed("sm_89", "sm_120")))

    def test_an_unknown_opcode_stops_the_run_only_if_it_reaches_an_address(self):
        self.refused(r"(?=.*NOVEL)(?=.*(pc|PC))",
                     launch("increment(a)", listing=self.changed("IMAD.WIDE", "NOVEL.WIDE")))
        path = self.kernel("unsigned a[32]\n" +
                           launch("increment(a)", listing=self.changed("IADD3", "NOVEL")))
        self.assertIn("NOVEL", self.run_tool(path).stderr)

    def test_files_of_contents(self):
        for content, pattern in [(npy("<i4", (40,), bytes(160)), "40"),
                                 (npy("<i4", (32,), bytes(100)), "cut|ends|short"),
                                 (npy("<c8", (32,), bytes(256)), "dtype"),
                                 (npy("<i4", (32,), b"")[:20], "header")]:
            self.write("b.npy", content)
            self.refused(f"k.kernel:3:.*b.npy.*({pattern})", 'int b[32] = file("b.npy")\n')

    def test_a_missing_compiler_comes_with_a_way_to_install_it(self):
        self.write("a.cu", "")
        path = self.kernel(launch("f()", listing="a.cu"))
        self.assert_refused("nvcc.*conda install", path, env={"PATH": str(self.folder)})


if __name__ == "__main__":
    unittest.main()
