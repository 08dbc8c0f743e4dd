// A stand-in for GPGPU-Sim's header of this name: only the names that the adapter uses.
#pragma once

#include "mem_fetch.h"

struct gpgpu_sim {
    memory_config config;
    const memory_config *getMemoryConfig();
    void perf_memcpy_to_gpu(size_t address, size_t bytes);
};
