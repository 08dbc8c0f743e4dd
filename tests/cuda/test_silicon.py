"""The project's own kernels against what they computed, counted and took on a Hopper GPU."""

import csv
import unittest

from cuda_support import CUDA, SMALL, CompiledTest


def rows(path):
    with open(CUDA / path, newline="") as table:
        return list(csv.DictReader(table))


class Recorded(CompiledTest):
    # The order of racing threads decides the first, and tensor arithmetic has no values.
    OTHER_OUTPUT = {"hash_table", "tensor_product"}
    # docs/cuda.md explains why these counts differ.
    OTHER_COUNTS = {
        "sm.instructions": "nested_loops jump_table recursion chained_scan grid_barrier spin_lock "
                           "hash_table every_atomic shared_float_sums tiles_of_a_block",
        "l1.load_sectors": "copy_16_strided copy_16_same copy_16_shifted copy_16_from_shifted "
                           "copy_16_padded copy_16_short_padded copy_16_pairs_padded "
                           "copy_16_spread copy_16_transposed generic_addresses chained_scan "
                           "narrow_accesses",
        "l1.store_sectors": "generic_addresses compaction",
        "l1.atomic_sectors": "reduce_4_many grid_barrier spin_lock hash_table",
        "local.load_sectors": "generic_addresses",
        "local.store_sectors": "generic_addresses",
        "shared.load_wavefronts": "matrix_same_row every_atomic",
        "shared.store_wavefronts": "generic_addresses",
    }

    def run_recorded(self, row, architecture):
        """The checksum of the kernel's output, and its counters."""
        listing = CUDA / f"recorded/{row['source']}.{architecture}.sass.xz"
        words = self.revealed("total", 2, f"""
            unsigned in[3072] = file("{CUDA}/recorded/in.npy")
            unsigned out[1 << 17], total[2]
            launch {row['kernel']}(in, out, 1024) grid(8) block(128) from "{listing}"
            launch checksum(out, 1 << 17, total) grid(1) block(1024) from "{SMALL}"
            """)
        return hex(words[0] + (words[1] << 32)), self.last_report["kernels"][0]["counters"]

    def test_the_code_that_ran_gives_its_output_and_counts(self):
        for row in rows("recorded/silicon.csv"):
            with self.subTest(row["kernel"]):
                checksum, counters = self.run_recorded(row, "sm_90")
                self.assertEqual(checksum != row["checksum"], row["kernel"] in self.OTHER_OUTPUT)
                for name, kernels in self.OTHER_COUNTS.items():
                    if row["kernel"] not in kernels.split():
                        self.assertEqual(counters[name], int(row[name]), name)

    def test_code_for_ada_gives_the_same_output(self):
        for row in rows("recorded/silicon.csv"):
            with self.subTest(row["kernel"]):
                checksum, _ = self.run_recorded(row, "sm_89")
                self.assertEqual(checksum != row["checksum"], row["kernel"] in self.OTHER_OUTPUT)


class Pipes(CompiledTest):
    # Hopper's FP64 and tensor pipes are not Ada's.
    LEFT_OUT = ("double_fma", "tensor")

    def test_a_full_sm_runs_each_pipe_at_its_measured_rate(self):
        chosen = [row for row in rows("pipes/pipes.csv")
                  if row["threads"] == "1024" and not row["kernel"].startswith(self.LEFT_OUT)]
        launches = "".join(f'launch {row["kernel"]}(cycles, data, 1, {row["rounds"]}) grid(1) '
                           f'block(1024) from "{CUDA}/pipes/pipes.sm_90.sass.xz"\n'
                           for row in chosen)
        kernels = self.report("--config", "hopper-sm", "--set", "gpu.launch_overhead_ns=0",
                              self.kernel("unsigned cycles[8], data[8192]\n" + launches))["kernels"]
        self.assertEqual(len(kernels), 21)
        for row, kernel in zip(chosen, kernels):
            with self.subTest(row["kernel"]):
                self.assertAlmostEqual(kernel["cycles"] / int(row["cycles"]), 1, delta=0.15)


if __name__ == "__main__":
    unittest.main()
