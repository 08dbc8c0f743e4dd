/* A program outside the checkout: one cold load, which DRAM must answer. */
#include <adamem/adamem.h>
#include <stdio.h>

int main(void)
{
    struct adamem_error error = {0};
    struct adamem_config *config = NULL;
    struct adamem_gpu *gpu = NULL;
    struct adamem_access load = {.size = sizeof load, .address = 0x1000, .bytes = 4, .tag = 42};
    struct adamem_response response = {.size = sizeof response};
    /* Loading, unlike creating, also links the library's one dependency. */
    bool answered = adamem_config_load("rtx4090", &config, &error) == ADAMEM_OK &&
                    adamem_gpu_create(config, &gpu, &error) == ADAMEM_OK &&
                    adamem_gpu_send(gpu, &load, &error) == ADAMEM_OK &&
                    adamem_gpu_advance(gpu, 1000000) == ADAMEM_OK &&
                    adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &response);
    if (answered) {
        printf("tag %d from %s\n", (int)response.tag,
               response.level == ADAMEM_LEVEL_DRAM ? "DRAM" : "elsewhere");
    } else {
        printf("no answer: %s\n", error.message);
    }
    adamem_gpu_destroy(gpu);
    adamem_config_destroy(config);
    return !answered;
}
