#include <adamem/adamem.h>
#include <stdio.h>
int main(void)
{
    struct adamem_config *config;
    struct adamem_gpu *gpu;
    struct adamem_access load = {.size = sizeof load, .address = 0x1000, .bytes = 128, .tag = 7};
    struct adamem_response answer = {.size = sizeof answer};
    if (adamem_config_create("rtx4090", &config, NULL) || adamem_gpu_create(config, &gpu, NULL) ||
        adamem_gpu_send(gpu, &load, NULL)) {
        return 1;
    }
    while (!adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &answer)) {
        adamem_gpu_advance(gpu, adamem_gpu_next_event_ps(gpu));
    }
    printf("load %d took %.1f ns\n", (int)answer.tag, (double)answer.time_ps / 1000);
    adamem_gpu_destroy(gpu);
    adamem_config_destroy(config);
}
