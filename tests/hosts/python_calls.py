"""The calls that the package and the single file share. They test whichever `adamem` is found."""

import unittest

import adamem


class Module(unittest.TestCase):
    def setUp(self):
        self.gpu = adamem.Gpu("rtx4090", {"sm.count": 16, "host.entries": 2})
        self.addCleanup(self.gpu.close)

    def test_a_load_and_its_counters(self):
        self.assertTrue(self.gpu.send(0x1000, 4, tag=2**64 - 1, sm=3, mask=0xffff, stride=32))
        [response] = self.gpu.drain()
        self.assertEqual((response.tag, response.level, response.address, response.sm),
                         (2**64 - 1, adamem.Level.DRAM, 0x1000, 3))
        self.assertEqual(self.gpu.counters()["dram.read_bytes"], 16 * 32)
        self.gpu.reset_counters()
        self.assertEqual(set(self.gpu.counters().values()), {0})

    def test_touch_flush_and_reset(self):
        levels = []
        for undo in self.gpu.flush, self.gpu.reset:
            levels += [self.gpu.touch(0).level, self.gpu.touch(0).level]
            undo()
        self.assertEqual(levels, [adamem.Level.DRAM, adamem.Level.L1] * 2)

    def test_decode_gives_every_field(self):
        places = [self.gpu.decode(sector * 32 * 4099) for sector in range(9000)]
        counts = [len(set(field)) for field in zip(*places)]
        self.assertEqual(counts[1:2] + counts[3:7], [36, 12, 2, 16, 32])
        self.assertEqual(self.gpu.decode(12 * 2 * 16 * 1024 * 1000).row, 1000)

    def test_busy_is_false_and_mistakes_raise(self):
        self.assertEqual([self.gpu.send(0) for _ in range(3)], [True, True, False])
        for cause, call in [("no SM 16", lambda: self.gpu.send(0, sm=16)),
                            ("address must be", lambda: self.gpu.decode(-1)),
                            ("cannot advance", lambda: self.gpu.advance(2**63)),
                            ("l1.way", lambda: adamem.Gpu(overrides={"l1.way": 1})),
                            ("closed", lambda: (self.gpu.close(), self.gpu.now_ps))]:
            with self.subTest(cause), self.assertRaisesRegex(adamem.Error, cause):
                call()
