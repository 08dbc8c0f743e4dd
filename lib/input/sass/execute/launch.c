/* Does for a launch what the driver would: fills the constant banks, and sizes its memories. */
#include "input/sass/execute/launch.h"

#include "input/sass/decode/origins.h"

#include <inttypes.h>
#include <stdio.h>

/* What the driver puts in constant bank 0, as inferred from the code that reads it. */
enum {
    BLOCK_DIM = 0x0,
    GRID_DIM = 0xc,
    SHARED_WINDOW = 0x18,
    LOCAL_WINDOW = 0x20,
    STACK_TOP = 0x28,
    DYNAMIC_SHARED_BYTES = 0x2c,
    RESERVED_SHARED_BEGIN = 0x114, /* these three before sm_90 */
    RESERVED_SHARED_OFFSET_0 = 0x120,
    RESERVED_SHARED_OFFSET_1 = 0x124,
    DRIVER_BYTES = 0x160
};

/* The driver keeps this much of each block's shared memory: the start on sm_90, else the end. */
#define RESERVED_SHARED_BYTES 1024
#define SHARED_GRANULE_BYTES 128
#define MAX_PRIVATE_BYTES (1 << 19)
/* A listing does not say how deep calls go. */
#define CALL_STACK_BYTES (16 << 10)

static uint64_t round_up(uint64_t value, uint64_t step)
{
    return adm_divide_up(value, step) * step;
}

static const struct adm_section *bank_section(const struct adm_kernel *kernel, uint32_t bank)
{
    char name[sizeof ".nv.constant0."];
    size_t length = (size_t)snprintf(name, sizeof name, ".nv.constant%u.", bank % 10);
    const struct adm_section *own = adm_listing_section(kernel->listing, name, kernel->label->name);
    const struct adm_label *common = adm_listing_label(kernel->listing, name, length - 1);
    return own ? own : common ? common->section : NULL;
}

/* Makes a bank the launch's own, with at least so many bytes. */
static uint8_t *own_bank(struct adm_constant_bank *bank, size_t bytes, struct adm_arena *memory)
{
    if (!bank->own || bank->bytes < bytes) {
        bytes = (size_t)adm_max(bytes, bank->bytes);
        uint8_t *copy = adm_arena_take(memory, bytes, 1);
        if (!copy) {
            return NULL;
        }
        if (bank->bytes > 0) {
            memcpy(copy, bank->data, bank->bytes);
        }
        *bank = (struct adm_constant_bank){copy, bytes, copy};
    }
    return bank->own;
}

static enum adamem_status check_block(const struct adm_launch *launch, struct adamem_error *error)
{
    const struct adm_attributes *attributes = launch->kernel->label->attributes;
    const uint32_t *block = launch->work->block;
    uint32_t threads = block[0] * block[1] * block[2];
    bool is_exact = attributes->required_threads != 0;
    uint64_t bound = is_exact ? attributes->required_threads : attributes->max_threads;
    if (!attributes->is_described) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s does not describe the parameters of '%.200s'; list the cubin with "
                        "'nvdisasm -hex -gi', and without -c",
                        launch->kernel->listing->name, launch->kernel->name);
    }
    if (bound != 0 && (is_exact ? threads != bound : threads > bound)) {
        return adm_fail(error, ADAMEM_INVALID,
                        "the block has %u threads, but '%.200s' was compiled for %s %" PRIu64,
                        threads, launch->kernel->name, is_exact ? "exactly" : "at most", bound);
    }
    return ADAMEM_OK;
}

static enum adamem_status size_memories(struct adm_launch *launch, uint32_t dynamic_bytes,
                                        struct adamem_error *error)
{
    const struct adm_kernel *kernel = launch->kernel;
    const struct adm_section *shared =
        adm_listing_section(kernel->listing, ".nv.shared.", kernel->label->name);
    uint64_t start = kernel->listing->architecture >= 90 ? RESERVED_SHARED_BYTES : 0;
    uint64_t end = adm_max(shared ? shared->bytes : 0, start);
    end = dynamic_bytes ? round_up(end, 16) + dynamic_bytes : end;
    uint64_t stack = round_up(kernel->label->attributes->stack_bytes, 16);
    if (end > MAX_PRIVATE_BYTES || stack > MAX_PRIVATE_BYTES - CALL_STACK_BYTES) {
        return adm_fail(error, ADAMEM_INVALID, "'%.200s' needs more than %d KiB of %s memory",
                        kernel->name, MAX_PRIVATE_BYTES >> 10,
                        end > MAX_PRIVATE_BYTES ? "shared" : "local");
    }
    launch->work->shared_bytes = (uint32_t)(end - start);
    launch->shared_end = (uint32_t)round_up(end, SHARED_GRANULE_BYTES);
    launch->stack_top = (uint32_t)stack + (kernel->has_calls ? CALL_STACK_BYTES : 0);
    return ADAMEM_OK;
}

static void fill_driver_constants(struct adm_launch *launch, uint32_t dynamic_shared_bytes)
{
    uint8_t *bank = launch->banks[0].own;
    for (size_t axis = 0; axis < 3; axis++) {
        adm_put_little_endian(bank + BLOCK_DIM + 4 * axis, 4, launch->work->block[axis]);
        adm_put_little_endian(bank + GRID_DIM + 4 * axis, 4, launch->work->grid[axis]);
    }
    adm_put_little_endian(bank + SHARED_WINDOW, 8, ADM_SHARED_WINDOW);
    adm_put_little_endian(bank + LOCAL_WINDOW, 8, ADM_LOCAL_WINDOW);
    adm_put_little_endian(bank + STACK_TOP, 4, launch->stack_top);
    adm_put_little_endian(bank + DYNAMIC_SHARED_BYTES, 4, dynamic_shared_bytes);
    if (launch->kernel->listing->architecture < 90 &&
        launch->kernel->label->attributes->uses_reserved_shared) {
        adm_put_little_endian(bank + RESERVED_SHARED_BEGIN, 4, launch->shared_end);
        adm_put_little_endian(bank + RESERVED_SHARED_OFFSET_0, 4, launch->shared_end);
        adm_put_little_endian(bank + RESERVED_SHARED_OFFSET_1, 4, launch->shared_end);
        launch->shared_end += RESERVED_SHARED_BYTES;
    }
}

enum adamem_status adm_launch_prepare(struct adm_launch *launch, uint32_t dynamic_shared_bytes,
                                      struct adm_arena *memory, struct adamem_error *error)
{
    const struct adm_kernel *kernel = launch->kernel;
    const struct adm_attributes *attributes = kernel->label->attributes;
    ADM_TRY(check_block(launch, error));
    ADM_TRY(size_memories(launch, dynamic_shared_bytes, error));
    launch->work->name = kernel->name;
    uint32_t used = kernel->register_slots - ADM_FIRST_GENERAL;
    launch->work->registers =
        (uint32_t)adm_min(adm_max(attributes->registers, used), ADAMEM_REGISTERS);
    for (uint32_t bank = 1; bank < ADM_CONSTANT_BANKS; bank++) {
        const struct adm_section *section = bank_section(kernel, bank);
        if (section) {
            size_t bytes = (size_t)adm_min(section->data.count, ADM_CONSTANT_BANK_BYTES);
            launch->banks[bank] = (struct adm_constant_bank){section->data.items, bytes, NULL};
        }
    }
    uint64_t end = DRIVER_BYTES;
    for (size_t i = 0; i < attributes->parameters.count; i++) {
        const struct adm_parameter_place *place = &attributes->parameters.items[i];
        end = adm_max(end, attributes->parameter_base + place->offset + place->bytes);
    }
    launch->slice.roles = adm_arena_take(memory, kernel->count + 1, 1);
    if (!launch->slice.roles || !own_bank(&launch->banks[0], (size_t)end, memory)) {
        return adm_no_memory(error);
    }
    fill_driver_constants(launch, dynamic_shared_bytes);
    return ADAMEM_OK;
}

uint8_t *adm_launch_parameter(struct adm_launch *launch, size_t index)
{
    const struct adm_attributes *attributes = launch->kernel->label->attributes;
    return launch->banks[0].own + attributes->parameter_base +
           attributes->parameters.items[index].offset;
}

uint8_t *adm_launch_variable(struct adm_launch *launch, const struct adm_label *variable,
                             size_t bytes, struct adm_arena *memory)
{
    if (variable->section->kind == ADM_SECTION_GLOBAL) {
        struct adm_variable_write *write = adm_arena_take(memory, 1, sizeof *write + bytes);
        if (!write) {
            return NULL;
        }
        uint8_t *data = (uint8_t *)(write + 1);
        *write =
            (struct adm_variable_write){adm_label_value(variable), data, bytes, launch->writes};
        launch->writes = write;
        return data;
    }
    for (uint32_t bank = 1; bank < ADM_CONSTANT_BANKS; bank++) {
        if (bank_section(launch->kernel, bank) == variable->section &&
            variable->offset + bytes <= ADM_CONSTANT_BANK_BYTES) {
            uint8_t *data =
                own_bank(&launch->banks[bank], (size_t)variable->offset + bytes, memory);
            return data ? data + variable->offset : NULL;
        }
    }
    return NULL;
}

/* The origins that point into a buffer, or just past it. */
static uint64_t origins_of(const struct adm_launch *launch, const struct adm_buffer *buffer)
{
    uint64_t origins = 0;
    for (uint32_t bank = 0; bank < ADM_CONSTANT_BANKS; bank++) {
        for (uint32_t offset = 0; offset < launch->banks[bank].bytes; offset += 8) {
            uint64_t value = adm_launch_constant(launch, bank, offset, 8);
            origins |= value != 0 && value - buffer->address <= buffer->bytes
                           ? adm_origin_of(bank, offset)
                           : 0;
        }
    }
    return origins;
}

static bool want(struct adm_memory *memory, const struct adm_buffer *buffer)
{
    bool has_grown = false;
    for (size_t i = 0; i < memory->buffers.count; i++) {
        struct adm_buffer *other = &memory->buffers.items[i];
        if (!other->is_wanted && other->address < buffer->address + buffer->bytes &&
            buffer->address < other->address + other->bytes) {
            other->is_wanted = has_grown = true;
        }
    }
    return has_grown;
}

static bool slice_launch(struct adm_launch *launch, struct adm_memory *memory,
                         const uint64_t *origins, bool *has_grown)
{
    struct adm_slice *slice = &launch->slice;
    struct adm_buffer *buffers = memory->buffers.items;
    for (bool wants_more = true; wants_more; *has_grown |= wants_more) {
        for (size_t i = 0; i < memory->buffers.count; i++) {
            slice->pointers |= origins[i];
            slice->wanted |= buffers[i].is_wanted ? origins[i] | ADM_ANY_ORIGIN : 0;
        }
        if (!adm_slice_kernel(slice, launch->kernel)) {
            return false;
        }
        wants_more = false;
        for (size_t i = 0; i < memory->buffers.count; i++) {
            wants_more |=
                (slice->read & (origins[i] | ADM_ANY_ORIGIN)) && want(memory, &buffers[i]);
        }
    }
    return true;
}

bool adm_launch_plan(struct adm_launch *launch, struct adm_memory *memory, bool *has_grown)
{
    uint64_t *origins = calloc(memory->buffers.count + 1, sizeof *origins);
    for (size_t i = 0; origins && i < memory->buffers.count; i++) {
        origins[i] = origins_of(launch, &memory->buffers.items[i]);
    }
    bool has_memory = origins && slice_launch(launch, memory, origins, has_grown);
    free(origins);

    const struct adm_slice *slice = &launch->slice;
    bool shares_in_block = slice->reads[ADAMEM_SPACE_SHARED] || slice->has_block_vote ||
                           launch->kernel->has_named_barriers;
    launch->sharing = slice->writes_global ? ADM_SHARING_GRID
                      : shares_in_block    ? ADM_SHARING_BLOCK
                                           : ADM_SHARING_NONE;
    bool is_concurrent =
        !slice->reads[ADAMEM_SPACE_GLOBAL] && !launch->kernel->has_computed_barriers;
    launch->work->flags = slice->writes_global ? ADAMEM_WORK_NEEDED_WHOLE
                          : is_concurrent      ? ADAMEM_WORK_CONCURRENT
                                               : 0;
    return has_memory;
}

static void fill_from_section(const void *context, uint64_t offset, size_t bytes, uint8_t *out)
{
    const struct adm_section *section = context;
    if (offset < section->data.count) {
        memcpy(out, section->data.items + offset,
               (size_t)adm_min(bytes, section->data.count - offset));
    }
}

bool adm_memory_add_listing(struct adm_memory *memory, const struct adm_listing *listing)
{
    for (const struct adm_section *section = listing->sections; section; section = section->next) {
        struct adm_buffer buffer = {"__device__ variables", section->address, section->bytes,
                                    fill_from_section,      section,          false};
        if (section->kind == ADM_SECTION_GLOBAL && !adm_array_add(&memory->buffers, buffer)) {
            return false;
        }
    }
    return true;
}
