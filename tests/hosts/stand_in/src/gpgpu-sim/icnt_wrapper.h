// A stand-in for GPGPU-Sim's header of this name: only the names that the adapter uses.
#pragma once

#include <cstdio>

extern void (*icnt_create)(unsigned clusters, unsigned partitions);
extern void (*icnt_init)();
extern bool (*icnt_has_buffer)(unsigned node, unsigned bytes);
extern void (*icnt_push)(unsigned from, unsigned to, void *packet, unsigned bytes);
extern void *(*icnt_pop)(unsigned node);
extern void (*icnt_transfer)();
extern bool (*icnt_busy)();
extern void (*icnt_display_stats)();
extern void (*icnt_display_overall_stats)();
extern void (*icnt_display_state)(FILE *out);
extern unsigned (*icnt_get_flit_size)();

void icnt_wrapper_init();
