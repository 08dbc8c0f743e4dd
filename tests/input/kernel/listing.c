#include "listing.h"

#include <stdio.h>
#include <string.h>

/* Capitals are memory operations. */
static char letter_of(const struct adamem_operation *operation)
{
    static const char units[] = {
        [ADAMEM_UNIT_IMAD] = 'f',         [ADAMEM_UNIT_SHUFFLE] = 's',
        [ADAMEM_UNIT_FMA] = 'f',          [ADAMEM_UNIT_ALU] = 'i',
        [ADAMEM_UNIT_FP64] = 'd',         [ADAMEM_UNIT_MUFU] = 'm',
        [ADAMEM_UNIT_TENSOR] = 't',       [ADAMEM_UNIT_SPECIAL] = 's',
        [ADAMEM_UNIT_CONTROL] = 'c',      [ADAMEM_UNIT_BARRIER] = '|',
        [ADAMEM_UNIT_ASYNC_COMMIT] = '{', [ADAMEM_UNIT_ASYNC_WAIT] = '}',
    };
    return *(operation->unit == ADAMEM_UNIT_MEMORY ? &"LSARF"[operation->op]
                                                   : &units[operation->unit]);
}

static void note(struct listing *listing, uint32_t first_thread,
                 const struct adamem_instruction *instruction)
{
    const struct adamem_operation *operation = instruction->operation;
    struct listed entry = {*operation, "", instruction->mask, instruction->stride, {0}};
    if (operation->unit == ADAMEM_UNIT_MEMORY) {
        listing->requests[operation->op][operation->space] += instruction->mask != 0;
        for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
            if (!(instruction->mask >> lane & 1)) {
                continue;
            }
            entry.addresses[lane] =
                instruction->stride == ADAMEM_STRIDE_LIST
                    ? instruction->at.lanes[lane]
                    : instruction->at.base + (int64_t)lane * instruction->stride;
            listing->lanes[operation->op][operation->space]++;
            if (listing->on_access) {
                listing->on_access(listing->context, first_thread + lane, operation,
                                   entry.addresses[lane]);
            }
        }
    }
    if (listing->instructions < LISTING_INSTRUCTIONS) {
        (void)snprintf(entry.text, sizeof entry.text, "%s", operation->text);
        listing->first[listing->instructions] = entry;
        listing->letters[listing->instructions] = letter_of(operation);
    }
    listing->instructions++;
    listing->steps++;
}

static bool goes_on(struct listing *listing)
{
    if (listing->status == ADAMEM_OK && listing->max_steps != 0 &&
        ++listing->steps > listing->max_steps) {
        listing->status = ADAMEM_CANCELLED;
    }
    return listing->status == ADAMEM_OK;
}

static bool keep_going(void *context)
{
    return goes_on(context);
}

static void list_block(const struct adamem_source *source, void *handle, struct listing *listing)
{
    const uint32_t *sizes = listing->work.block;
    uint32_t threads = sizes[0] * sizes[1] * sizes[2];
    for (uint32_t warp = 0; warp * ADAMEM_LANES < threads; warp++) {
        struct adamem_batch batch = {.count = 1};
        while (batch.count > 0 && !batch.last && goes_on(listing)) {
            batch = (struct adamem_batch){.size = sizeof batch};
            listing->status =
                source->next_batch(source->context, handle, warp, &batch, &listing->error);
            for (uint32_t i = 0; listing->status == ADAMEM_OK && i < batch.count; i++) {
                note(listing, (uint32_t)listing->blocks * threads + warp * ADAMEM_LANES,
                     &batch.instructions[i]);
            }
        }
    }
    source->close_block(source->context, handle);
    listing->blocks++;
}

static void list_work(const struct adamem_source *source, struct listing *listing)
{
    size_t length = strlen(listing->names);
    (void)snprintf(listing->names + length, sizeof listing->names - length, "%s ",
                   listing->work.name);
    for (size_t i = 0; i < listing->work.range_count && i < LISTING_WORKS; i++) {
        listing->ranges[i] = listing->work.ranges[i];
    }
    while (listing->work.kind == ADAMEM_WORK_KERNEL && goes_on(listing)) {
        struct adamem_block block = {.size = sizeof block};
        enum adamem_status status = source->open_block(source->context, &block, &listing->error);
        if (status != ADAMEM_OK) {
            listing->status = status == ADAMEM_END ? ADAMEM_OK : status;
            return;
        }
        list_block(source, block.handle, listing);
    }
}

static void count_warning(void *context, const char *kind, const char *message)
{
    (void)kind;
    (void)message;
    ((struct listing *)context)->warnings++;
}

void list_description(const char *name, const char *text, size_t bytes, struct listing *listing)
{
    struct adamem_input_options options = {
        .size = sizeof options,
        .format = text ? "kernel" : NULL,
        .kernels = listing->kernels,
        .parameters = listing->parameters,
        .keep_going = keep_going,
        .on_warning = count_warning,
        .context = listing,
    };
    while (listing->parameters[options.parameter_count]) {
        options.parameter_count++;
    }
    struct adamem_input *input = NULL;
    listing->status =
        text ? adamem_input_open_memory(name, text, bytes, &options, &input, &listing->error)
             : adamem_input_open(name, &options, &input, &listing->error);
    while (goes_on(listing)) {
        const struct adamem_source *source = adamem_input_source(input);
        struct adamem_work work = {.size = sizeof work};
        listing->status = source->next_work(source->context, &work, &listing->error);
        listing->progress = adamem_input_progress(input);
        if (listing->status == ADAMEM_OK) {
            listing->work = work;
            list_work(source, listing);
        }
    }
    adamem_input_close(input);
}

const struct listing *list_body(const char *body)
{
    static struct listing listing;
    static char text[1 << 16];
    memset(&listing, 0, sizeof listing);
    (void)snprintf(text, sizeof text, "adamem-kernel 1\n%s", body);
    list_description("k", text, strlen(text), &listing);
    return &listing;
}

const struct listed *listed_at(const struct listing *listing, char letter, size_t nth)
{
    for (size_t i = 0; listing->letters[i]; i++) {
        if (listing->letters[i] == letter && nth-- == 0) {
            return &listing->first[i];
        }
    }
    return NULL;
}
