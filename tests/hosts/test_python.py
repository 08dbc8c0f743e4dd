"""The Python package, on the library of this build."""

import copy
import ctypes
import json
import os
import pickle
import re
import signal
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import adamem
import python_calls
from adamem import Cache, Entry, Level, Op, _core
from support import SOURCE, run

VADD = SOURCE / "examples" / "kernels" / "vadd.kernel"
TRACE = SOURCE / "examples" / "traces" / "saxpy.trace"


class Module(python_calls.Module):
    def test_every_field_of_an_access_arrives(self):
        def counted(name, *arguments, **fields):
            self.gpu.reset()
            for _ in range(2):
                self.assertTrue(self.gpu.send(*arguments, **fields))
                self.gpu.drain()
            return self.gpu.counters()[name]

        self.assertEqual(counted("dram.read_bytes", lanes=[0, 4, 4096]), 64)
        self.assertEqual(counted("dram.read_bytes", lanes=[0, 4, 4096], mask=0b011), 32)
        self.assertEqual(counted("dram.read_bytes", 4096, mask=0b111, stride=-32), 96)
        self.assertEqual(counted("dram.read_bytes", entry=Entry.DRAM, size=0, sectors=0b1011), 192)
        self.assertEqual(counted("dram.read_bytes", cache=Cache.FETCH_LINE), 128)
        self.assertEqual(counted("l2.read_requests", cache=Cache.SKIP_L1), 2)
        self.assertEqual(counted("l2.write_sectors", 0, 0, Op.STORE, Entry.CROSSBAR,
                                 byte_mask=1 | 1 << 127), 4)
        self.assertEqual(self.gpu.touch(space=adamem.Space.SHARED).level, Level.SHARED)
        for scope, level in (adamem.Scope.BLOCK, Level.L1), (adamem.Scope.DEVICE, Level.L2):
            self.gpu.touch(0)
            self.gpu.send(op=Op.FENCE, scope=scope)
            self.gpu.drain()
            self.assertEqual(self.gpu.touch(0).level, level)

    def test_queues_copies_and_translation(self):
        self.gpu.copy_from_host(2**40, 256)
        self.assertEqual([self.gpu.touch(2**40 + 128).level for _ in "12"], [Level.L2, Level.L1])
        self.gpu.flush_l1()
        self.assertEqual(self.gpu.touch(2**40 + 128).level, Level.L2)
        self.assertEqual(self.gpu.touch(self.gpu.translate(2**40), entry=Entry.CROSSBAR).level,
                         Level.L2)
        self.gpu.send(sm=1)
        self.assertEqual((self.gpu.outstanding(), self.gpu.free_places(queue=1)), (1, 1))
        self.gpu.send(sm=1)
        self.assertEqual([self.gpu.can_send(sm=sm) for sm in (0, 1)], [True, False])
        self.assertRaises(adamem.Error, self.gpu.can_send, 2**40, entry=Entry.DRAM)

    def test_values_that_c_would_cut_are_refused(self):
        for call in [lambda: self.gpu.send(0, mask=1, stride=2**64 + 4),
                     lambda: self.gpu.send(0, mask=1, stride=-2**63 - 1),
                     lambda: self.gpu.send(0, op=2**32), lambda: self.gpu.send(0, entry=2**32),
                     lambda: self.gpu.send(0, op=9), lambda: self.gpu.send(byte_mask=2**128),
                     lambda: self.gpu.send(lanes=[0] * 33),
                     lambda: self.gpu.send(lanes=[0], mask=2),
                     lambda: self.gpu.decode(4096.7), lambda: self.gpu.decode(float("nan")),
                     lambda: adamem.Gpu("rtx4090\0x"),
                     lambda: adamem.Gpu("l40", {"l1.ways": "8\0"})]:
            self.assertRaises(adamem.Error, call)
        for call in [lambda: self.gpu.decode("1"), lambda: self.gpu.touch(bytes=4),
                     lambda: copy.copy(self.gpu), lambda: copy.deepcopy(self.gpu),
                     lambda: pickle.dumps(self.gpu)]:
            self.assertRaises(TypeError, call)
        self.assertEqual((self.gpu.advance(1e6), self.gpu.now_ps), ([], 1000000))

    def test_threads_may_share_a_gpu_and_close_it(self):
        def work(sm):
            with self.assertRaisesRegex(adamem.Error, "closed"):
                for count in range(10**9):
                    self.gpu.touch(count * 4096, 4096, sm=sm)
                    if count == 300:
                        self.gpu.close()
            ended.append(sm)

        ended = []
        threads = [threading.Thread(target=work, args=[sm]) for sm in range(4)]
        for step in threading.Thread.start, threading.Thread.join:
            list(map(step, threads))
        self.assertEqual(sorted(ended), [0, 1, 2, 3])


class Mirror(unittest.TestCase):
    def test_the_structs_and_enumerators_are_those_of_the_headers(self):
        checks = []
        for struct in _core.Sized.__subclasses__():
            name = "struct adamem" + re.sub("([A-Z])", r"_\1", struct.__name__[1:]).lower()
            for field, kind in struct._fields_:
                checks += [f"offsetof({name}, {field}) == {getattr(struct, field).offset}",
                           f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(kind)}"]
        checks += [f"sizeof(struct adamem_access) == {ctypes.sizeof(_core.CAccess)}",
                   f"sizeof(struct adamem_response) == {ctypes.sizeof(_core.CResponse)}",
                   f"sizeof(struct adamem_location) == {ctypes.sizeof(_core.CLocation)}",
                   f"sizeof(struct adamem_error) == {ctypes.sizeof(_core.CError)}"]
        for kind in Cache, Entry, Level, Op, adamem.Scope, adamem.Space:
            checks += [f"ADAMEM_{kind.__name__.upper()}_{member.name} == {member.value}"
                       for member in kind if member is not Cache.DEFAULT]
        run("cc", "-fsyntax-only", "-xc", "-I", SOURCE / "include", "-",
            stdin="#include <adamem/report.h>\n" + "".join(
                f'_Static_assert({check}, "{check}");\n' for check in checks))


class Run(unittest.TestCase):
    def same_as_tool(self, report, *arguments):
        if not os.environ["ADAMEM_RUN"]:
            self.skipTest("the tools are not built")
        self.assertEqual(report, json.loads(run(os.environ["ADAMEM_RUN"], "--json", *arguments)))

    def test_a_description_with_keys_and_parameters(self):
        report = adamem.run(VADD, config="l40", set={"l1.ways": 8}, params={"n": 4096}, per="slice")
        self.assertEqual(report["total"]["counters"]["dram.read_bytes"], 2 * 4096 * 4)
        self.same_as_tool(report, "--config=l40", "--set=l1.ways=8", "-Dn=4096", "--per=slice",
                          VADD)

    def test_several_inputs_and_the_modes(self):
        self.same_as_tool(adamem.run([TRACE, str(TRACE)], reuse=True), "--reuse", TRACE, TRACE)
        self.same_as_tool(adamem.run(TRACE, untimed=True), "--untimed", TRACE)
        self.same_as_tool(adamem.run(TRACE, estimate=True), "--estimate", TRACE)

    def test_an_address_list_with_options_and_a_warning(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "é.trace")
            path.write_text("0x1000 W 1\n0x2000 READ 2\n")
            report = adamem.run(path, format="dramsim3", entry="l2", access_bytes=32, in_flight=1)
            self.assertTrue(report["warnings"])
            self.same_as_tool(report, "--format=dramsim3", "--entry=l2", "--access-bytes=32",
                              "--in-flight=1", path)

    def test_mistakes_name_their_cause(self):
        for cause, path, options in [
                ("gone.kernel", "gone.kernel", {}), ("no input", [], {}),
                ("matches no kernel", VADD, {"kernels": "gemm"}),
                ("parameter named m", VADD, {"params": {"m": 1}}),
                ("l2.wayz", VADD, {"set": {"l2.wayz": 1}}), ("pcap", VADD, {"format": "pcap"}),
                ("exclude", VADD, {"estimate": True, "untimed": True})]:
            with self.subTest(cause), self.assertRaisesRegex(adamem.Error, cause):
                adamem.run(path, **options)

    def test_ctrl_c_ends_a_long_run(self):
        script = f"""if True:
            import adamem, os, threading
            threading.Timer(0.2, os.kill, [os.getpid(), {signal.SIGINT:d}]).start()
            try:
                adamem.run({str(VADD)!r}, params={{"n": 1 << 30}})
            except KeyboardInterrupt:
                print("interrupted")"""
        self.assertEqual(run("timeout", "--foreground", "60", sys.executable, "-c", script),
                         "interrupted\n")


if __name__ == "__main__":
    unittest.main()
