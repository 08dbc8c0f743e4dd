"""libadamem from Python: the timing of the memory path of NVIDIA's Ada GPUs.

    report = adamem.run("vadd.kernel", set={"l2.ways": 8}, params={"n": 1 << 20})
    print(report["total"]["time_ns"])

    with adamem.Gpu("rtx4090", {"l1.ways": 8}) as gpu:
        print(gpu.decode(0x1000).slice)
        gpu.send(0x1000, 128)
        print(gpu.drain()[0].time_ps, gpu.counters()["dram.read_bytes"])
"""

from ._core import Cache, Entry, Error, Level, Location, Op, Response, Scope, Space
from ._gpu import Gpu
from ._run import run

__all__ = ["Cache", "Entry", "Error", "Gpu", "Level", "Location", "Op", "Response", "Scope",
           "Space", "run"]
