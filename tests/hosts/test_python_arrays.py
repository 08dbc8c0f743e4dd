"""The calls on arrays give what the same calls give one by one."""

import sys
import unittest

import adamem
from adamem import Entry, Op

try:
    import numpy as np
except ImportError:
    sys.exit(77)


def rows(records):
    return [tuple(map(int, record)) for record in records]


class Arrays(unittest.TestCase):
    def setUp(self):
        self.gpu, self.twin = (adamem.Gpu("rtx4090", {"sm.count": 4, "host.entries": 8})
                               for _ in "12")
        random = np.random.default_rng(1)
        self.addresses = random.integers(0, 400, 500) * 4096 + random.integers(0, 32, 500) * 4
        self.ops, self.sms = random.integers(0, 3, 500), random.integers(0, 4, 500)
        self.accesses = list(zip(self.addresses, self.ops, self.sms))

    def test_decode_takes_any_integer_array(self):
        for array in [self.addresses, self.addresses[::-3], self.addresses.astype(">u4"),
                      self.addresses.reshape(20, 25).T, [1, 2**64 - 1], [], range(9), 4096]:
            locations = self.gpu.decode_many(array)
            self.assertEqual(locations.shape, np.shape(array))
            self.assertEqual(rows(locations.reshape(-1)),
                             list(map(self.gpu.decode, np.asarray(array, object).flat)))
        locations = self.gpu.decode_many(self.addresses)
        self.assertEqual(locations.dtype.names, adamem.Location._fields)
        self.assertEqual(list(locations.slice), list(locations["slice"]))

    def test_translate(self):
        virtual = self.addresses + 2**45
        self.assertEqual(list(self.gpu.translate_many(virtual)),
                         list(map(self.twin.translate, virtual)))
        self.assertEqual(list(virtual), list(self.addresses + 2**45))

    def test_touch(self):
        self.assertEqual(rows(self.gpu.touch_many(self.addresses, op=self.ops, sm=self.sms)),
                         [self.twin.touch(address, op=op, sm=sm, tag=tag)
                          for tag, (address, op, sm) in enumerate(self.accesses)])

    def test_send_waits_for_room(self):
        expected = []
        for tag, (address, op, sm) in enumerate(self.accesses):
            while not self.twin.send(address, 4, op, Entry.CROSSBAR, sm=sm, tag=tag):
                expected += self.twin.advance(self.twin.next_event_ps)
        responses = self.gpu.send_many(self.addresses, 4, self.ops, Entry.CROSSBAR, sm=self.sms)
        self.assertEqual(rows(responses), sorted(expected + self.twin.drain()))

    def test_send_keeps_to_times_and_to_a_limit(self):
        chase = self.gpu.send_many(self.addresses[:20], in_flight=1)
        self.assertEqual(list(chase.sent_ps[1:]), list(chase.time_ps[:-1]))
        times_ps = self.gpu.now_ps + np.arange(20) * 100_000
        self.assertEqual(list(self.gpu.send_many(self.addresses[:20], time_ps=times_ps).sent_ps),
                         list(times_ps))

    def test_rows_of_32_are_warps(self):
        lanes = np.arange(3 * 32).reshape(3, 32) * 64
        self.gpu.send_many(lanes, op=Op.STORE)
        self.assertEqual(self.gpu.counters()["l1.store_sectors"], 96)
        self.gpu.send_many(lanes, size=[4, 8, 16], mask=[1, 3, 7])
        self.assertEqual(self.gpu.counters()["l1.load_sectors"], 6)

    def test_mistakes_raise_and_leave_the_gpu_usable(self):
        for cause, call in [
                ("access 2: ", lambda: self.gpu.send_many([0, 128, 256], sm=[0, 1, 4])),
                ("access 1: ", lambda: self.gpu.touch_many([0, 2**60], entry=Entry.CROSSBAR)),
                ("between 0", lambda: self.gpu.decode_many(np.array([1, -1]))),
                ("between 0", lambda: self.gpu.decode_many([2**64])),
                ("whole number", lambda: self.gpu.decode_many([4096.7])),
                ("sm must be between", lambda: self.gpu.touch_many([0], sm=[2**32])),
                ("time_ps must", lambda: self.gpu.send_many([0], time_ps=2**63)),
                ("one number or 2", lambda: self.gpu.touch_many([0, 1], sm=[0, 1, 2])),
                ("shape", lambda: self.gpu.send_many(np.zeros((2, 31), int))),
                ("at least 1", lambda: self.gpu.send_many([0], in_flight=0)),
                ("drain", lambda: (self.twin.send(0), self.twin.send_many([0])))]:
            with self.subTest(cause), self.assertRaisesRegex(adamem.Error, cause):
                call()
        self.assertRaises(TypeError, self.gpu.decode_many, np.array([4096.0]))
        self.assertEqual(list(self.gpu.send_many([0, 128]).tag), [0, 1])
        self.gpu.close()
        self.assertRaisesRegex(adamem.Error, "closed", self.gpu.decode_many, [0])


if __name__ == "__main__":
    unittest.main()
