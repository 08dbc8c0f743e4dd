/*
 * One L2 slice and one DRAM controller under cores of our own. Each core reads its own buffer
 * twice, one line at a time.
 *
 *   struct core x4 -> a client each -> L2 slice -> controller
 */
#include <adamem/client.h>
#include <adamem/config.h>
#include <adamem/dram.h>
#include <adamem/l2.h>
#include <stdio.h>

enum { CORES = 4, LINES = 256, PASSES = 2 };

struct core {
    struct adamem_client *client;
    uint32_t answers;
    uint64_t waited_ps[PASSES];
};

struct machine {
    struct adamem_clock *clock;
    struct adamem_dram *dram;
    struct adamem_l2 *l2;
    struct core cores[CORES];
    uint32_t line_bytes;
};

static bool build(struct machine *machine, const struct adamem_blueprint *parts,
                  struct adamem_error *error)
{
    if (adamem_clock_create(&machine->clock, error) ||
        adamem_dram_create(parts->dram, machine->clock, &machine->dram, error)) {
        return false;
    }
    /* The card's map spreads lines over all its slices. One slice alone indexes by plain bits. */
    struct adamem_l2_desc l2 = *parts->l2;
    l2.map = NULL;
    l2.below = adamem_dram_port(machine->dram);
    if (adamem_l2_create(&l2, machine->clock, &machine->l2, error)) {
        return false;
    }
    machine->line_bytes = l2.cache->line_bytes;
    const struct adamem_client_desc client = {
        .size = sizeof client,
        .entries = 1,
        .clock_mhz = 1000,
        .line_bytes = l2.cache->line_bytes,
        .sector_bytes = l2.cache->sector_bytes,
        .port = adamem_l2_port(machine->l2),
    };
    for (int i = 0; i < CORES; i++) {
        if (adamem_client_create(&client, machine->clock, &machine->cores[i].client, error)) {
            return false;
        }
    }
    return true;
}

/* A client of one entry is busy until its answer is popped, so each core waits for each load. */
static void step(struct machine *machine, uint32_t index)
{
    struct core *core = &machine->cores[index];
    struct adamem_response answer = {.size = sizeof answer};
    if (adamem_client_pop(core->client, &answer)) {
        core->waited_ps[core->answers++ / LINES] += answer.time_ps - answer.sent_ps;
    }
    const struct adamem_access load = {
        .size = sizeof load,
        .address = (uint64_t)(index * LINES + core->answers % LINES) * machine->line_bytes,
        .bytes = machine->line_bytes,
    };
    if (core->answers < PASSES * LINES && adamem_client_can_send(core->client, &load)) {
        adamem_client_send(core->client, &load, NULL);
    }
}

static void simulate(struct machine *machine)
{
    for (uint64_t next_ps = 0; next_ps != ADAMEM_NEVER;
         next_ps = adamem_clock_next_event_ps(machine->clock)) {
        adamem_clock_advance(machine->clock, next_ps);
        for (uint32_t i = 0; i < CORES; i++) {
            step(machine, i);
        }
    }
    for (int pass = 0; pass < PASSES; pass++) {
        printf("pass %d of core 0: %.1f ns a load\n", pass + 1,
               (double)machine->cores[0].waited_ps[pass] / LINES / 1000);
    }
    printf("%d sectors hit in L2, and %d bytes came from DRAM\n",
           (int)adamem_l2_counter(machine->l2, "l2.read_sector_hits"),
           (int)adamem_dram_counter(machine->dram, "dram.read_bytes"));
}

int main(void)
{
    struct adamem_error error;
    struct adamem_config *config = NULL;
    struct adamem_blueprint *parts = NULL;
    struct machine machine = {0};
    bool failed = adamem_config_create("rtx4090", &config, &error) ||
                  adamem_blueprint_create(config, &parts, &error) ||
                  !build(&machine, parts, &error);
    if (failed) {
        (void)fprintf(stderr, "%s\n", error.message);
    } else {
        simulate(&machine);
    }
    for (int i = 0; i < CORES; i++) {
        adamem_client_destroy(machine.cores[i].client);
    }
    adamem_l2_destroy(machine.l2);
    adamem_dram_destroy(machine.dram);
    adamem_clock_destroy(machine.clock);
    adamem_blueprint_destroy(parts);
    adamem_config_destroy(config);
    return failed;
}
