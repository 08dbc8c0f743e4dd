"""Every call that the Python module of release 0.1.0 offered, with every argument by its name."""

import unittest

import adamem
from adamem import Entry, Level, Op

ENUMS = {Entry: "SM CROSSBAR DRAM", Op: "LOAD STORE ATOMIC REDUCTION FENCE",
         Level: "NONE SHARED L1 L2 DRAM"}


class Module(unittest.TestCase):
    def setUp(self):
        self.gpu = adamem.Gpu(config="rtx4090", overrides={"sm.count": 4, "host.entries": 2})
        self.addCleanup(self.gpu.close)

    def test_enumerators_and_tuples(self):
        for kind, names in ENUMS.items():
            for number, name in enumerate(names.split()):
                self.assertEqual(kind[name], number)
        self.assertEqual(adamem.Response._fields,
                         ("tag", "level", "sent_ps", "time_ps", "address", "op", "sm"))
        self.assertEqual(adamem.Location._fields, ("l1_set", "slice", "l2_set", "controller",
                                                   "channel", "bank", "column", "row"))

    def test_send_advance_and_drain(self):
        self.assertIsNone(self.gpu.next_event_ps)
        self.assertEqual(self.gpu.advance(time_ps=1000), [])
        self.assertEqual(self.gpu.now_ps, 1000)
        self.assertIs(self.gpu.send(address=0x1000, size=4, op=Op.STORE, entry=Entry.SM, tag=7,
                                    sm=3, mask=0xff, stride=32), True)
        self.assertGreaterEqual(self.gpu.next_event_ps, 1000)
        [response] = self.gpu.drain()
        self.assertEqual(response._replace(time_ps=0), (7, Level.L2, 1000, 0, 0x1000, Op.STORE, 3))
        self.assertEqual(self.gpu.counters()["l1.store_sectors"], 8)
        self.gpu.reset_counters()
        self.assertEqual(self.gpu.counters()["l1.store_sectors"], 0)
        self.assertEqual([self.gpu.send(0, 64, Op.LOAD, Entry.CROSSBAR) for _ in range(3)],
                         [True, True, False])
        self.assertEqual(len(self.gpu.advance(10**7)), 2)

    def test_touch_flush_and_reset(self):
        levels = []
        for undo in self.gpu.flush, self.gpu.reset, self.gpu.flush:
            levels += [self.gpu.touch(0).level,
                       self.gpu.touch(address=0, size=4, op=Op.LOAD, entry=Entry.SM, sm=1).level]
            undo()
        self.assertEqual(levels, [Level.DRAM, Level.L2] * 3)

    def test_decode(self):
        place = self.gpu.decode(address=0x38ca12380)
        self.assertEqual((place.slice, place.l2_set, place.controller), (26, 553, 8))

    def test_with_and_errors(self):
        with adamem.Gpu() as gpu, self.assertRaises(adamem.Error):
            gpu.send(0, sm=128)
        self.assertRaises(adamem.Error, gpu.flush)
        self.assertRaises(adamem.Error, adamem.Gpu, "l40", {"l1.wayz": 1})


if __name__ == "__main__":
    unittest.main()
