/*
 * Prints the CPU seconds that a C host takes for the work of arrays.py: to decode and touch lines
 * into an array of results, and to send them.
 */
#include <adamem/adamem.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LINES = 1 << 20, LINE_BYTES = 128 };

static void require(bool succeeded)
{
    if (!succeeded) {
        (void)fputs("loops: the library refused a call\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static struct adamem_access load_of(uint64_t line)
{
    return (struct adamem_access){
        .size = sizeof(struct adamem_access), .address = line * LINE_BYTES, .bytes = LINE_BYTES};
}

static void decode(struct adamem_gpu *gpu)
{
    static struct adamem_location locations[LINES];
    for (uint64_t line = 0; line < LINES; line++) {
        locations[line].size = sizeof *locations;
        adamem_gpu_decode(gpu, line * LINE_BYTES, &locations[line]);
    }
}

static void touch(struct adamem_gpu *gpu)
{
    static struct adamem_response responses[LINES];
    for (uint64_t line = 0; line < LINES; line++) {
        struct adamem_access load = load_of(line);
        responses[line].size = sizeof *responses;
        require(adamem_gpu_touch(gpu, &load, &responses[line], NULL) == ADAMEM_OK);
    }
}

static void send(struct adamem_gpu *gpu)
{
    struct adamem_response response = {.size = sizeof response};
    for (uint64_t sent = 0, answered = 0; answered < LINES;) {
        struct adamem_access load = load_of(sent);
        if (sent < LINES && adamem_gpu_send(gpu, &load, NULL) == ADAMEM_OK) {
            sent++;
            continue;
        }
        for (uint64_t before = answered; answered == before;) {
            require(adamem_gpu_advance(gpu, adamem_gpu_next_event_ps(gpu)) == ADAMEM_OK);
            while (adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &response)) {
                answered++;
            }
        }
    }
}

int main(void)
{
    void (*const loops[])(struct adamem_gpu *) = {decode, touch, send};
    struct adamem_config *config;
    require(adamem_config_create("rtx4090", &config, NULL) == ADAMEM_OK);
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
        struct adamem_gpu *gpu;
        require(adamem_gpu_create(config, &gpu, NULL) == ADAMEM_OK);
        clock_t start = clock();
        loops[i](gpu);
        printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
        adamem_gpu_destroy(gpu);
    }
    adamem_config_destroy(config);
    return EXIT_SUCCESS;
}
