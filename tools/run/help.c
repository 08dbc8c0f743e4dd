#include "options.h"

#include <adamem/config.h>

#include <string.h>

#define SCREEN_COLUMNS 80

static const char help[] =
    "Usage: adamem_run [options] INPUT...\n"
    "Simulate traces and kernel descriptions on the memory path of an Ada GPU.\n"
    "INPUT is a file, an Accel-Sim folder or kernel list, or - for standard input.\n"
    "Inputs run in order, and L2 stays warm from one to the next.\n"
    "\n"
    "The GPU:\n"
    "  --config NAME|FILE       a preset (default rtx4090) or a YAML file\n"
    "  --set KEY=VALUE          override a key, as in l1.ways=8\n"
    "  --plugin FILE            load replacement policies, hashes or DRAM schedulers\n"
    "  --print-config           print the resolved configuration as YAML\n"
    "  --list-keys              list the keys with their values and meanings\n"
    "\n"
    "The input:\n"
    "  --format NAME            skip detection\n"
    "  --kernels LIST           run only these, as in 2,5-7,'*gemm*'\n"
    "  -D, --param NAME=VALUE   set a parameter of a kernel description\n"
    "  --copies-fill-l2         let copies from the host fill L2\n"
    "  --array NAME=ADDR:BYTES  name an address range for the report\n"
    "  --loads-in-flight N      loads that a warp overlaps, if there are no registers\n"
    "  --entry l1|l2|dram       where a trace without warps enters,\n"
    "  --access-bytes N           its access size where a line gives none,\n"
    "  --in-flight N              how many of its accesses may be open at once,\n"
    "  --radix 10|16              and the base of its addresses without 0x\n"
    "\n"
    "The report:\n"
    "  --json                   one JSON object instead of text\n"
    "  -o, --output FILE        write it to FILE; .json and .jsonl imply --json\n"
    "  --html FILE              also write a self-contained page with charts\n"
    "  --each                   report every launch as well as the total\n"
    "  --full                   all rows, and all counters with their Nsight names\n"
    "  --per LIST               counters for each sm, slice, controller or bank\n"
    "  --interval TIME          counters for each interval, as in 500ns or 2us\n"
    "  --follow WHICH           the journey of one instruction: N for the Nth access,\n"
    "                           or kernel=,block=,warp=,line=,pc=,instruction=\n"
    "  --list-counters          list the counters with their units and meanings\n"
    "  -q, --quiet              show no progress\n"
    "\n"
    "Sweeps, with one CSV row (or with --json one line) for each point:\n"
    "  --sweep NAME=VALUES      a key or parameter over 2,4,8 or 0..32 or 0..32:4\n"
    "  -j, --jobs N             points to run at once (default: all cores)\n"
    "  --shard I/N              run only part I of N, counting from 1\n"
    "  With --output, the same command resumes an interrupted sweep.\n"
    "\n"
    "  -h, --help               print this help\n"
    "  --version                print the version\n"
    "\n"
    "Exit status: 0 done, 1 bad input or configuration, 2 bad usage, 130 Ctrl-C.\n";

static void print_names(const char *title, const char *(*name_at)(size_t index))
{
    size_t column = strlen(title);
    fputs(title, stdout);
    for (size_t i = 0; name_at(i); i++) {
        size_t width = 1 + strlen(name_at(i));
        if (column + width > SCREEN_COLUMNS) {
            column = strlen(title);
            printf("\n%*s", (int)column, "");
        }
        printf(" %s", name_at(i));
        column += width;
    }
    putchar('\n');
}

void options_print_help(void)
{
    fputs(help, stdout);
    print_names("Presets:", adamem_preset_name_at);
    print_names("Formats:", adamem_format_name_at);
}
