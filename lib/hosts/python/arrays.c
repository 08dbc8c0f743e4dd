/* The loops behind the Python package's calls on arrays. adamem/_arrays.py mirrors this file. */
#include <adamem/adamem.h>

/* What differs from access to access. Where a column is NULL, `common` has that field. */
struct columns {
    const struct adamem_access *common;
    const uint64_t *address;
    const uint64_t *lanes; /* ADAMEM_LANES for each access */
    const uint64_t *bytes;
    const uint64_t *op;
    const uint64_t *sm;
    const uint64_t *mask;
    const uint64_t *time_ps; /* before which an access is not sent */
    size_t count;
    size_t done; /* after a failure, the index of the access that caused it */
};

ADAMEM_API void adamem_python_decode(const struct adamem_gpu *gpu, const uint64_t *addresses,
                                     size_t count, struct adamem_location *locations);
ADAMEM_API enum adamem_status adamem_python_translate(struct adamem_gpu *gpu,
                                                      const uint64_t *addresses, size_t count,
                                                      uint64_t *physical,
                                                      struct adamem_error *error);
ADAMEM_API enum adamem_status adamem_python_touch(struct adamem_gpu *gpu, struct columns *columns,
                                                  struct adamem_response *responses,
                                                  struct adamem_error *error);
/* Nothing else may be outstanding. Even after a failure, all that it sent has been answered. */
ADAMEM_API enum adamem_status adamem_python_send(struct adamem_gpu *gpu, struct columns *columns,
                                                 uint64_t max_in_flight,
                                                 struct adamem_response *responses,
                                                 struct adamem_error *error);

void adamem_python_decode(const struct adamem_gpu *gpu, const uint64_t *addresses, size_t count,
                          struct adamem_location *locations)
{
    for (size_t i = 0; i < count; i++) {
        locations[i].size = sizeof *locations;
        adamem_gpu_decode(gpu, addresses[i], &locations[i]);
    }
}

enum adamem_status adamem_python_translate(struct adamem_gpu *gpu, const uint64_t *addresses,
                                           size_t count, uint64_t *physical,
                                           struct adamem_error *error)
{
    enum adamem_status status = ADAMEM_OK;
    for (size_t i = 0; i < count && status == ADAMEM_OK; i++) {
        status = adamem_gpu_translate(gpu, addresses[i], &physical[i], error);
    }
    return status;
}

static struct adamem_access next_access(const struct columns *columns)
{
    size_t i = columns->done;
    struct adamem_access access = *columns->common;
    access.tag = i;
    access.address = columns->address ? columns->address[i] : access.address;
    access.lanes = columns->lanes ? columns->lanes + i * ADAMEM_LANES : access.lanes;
    access.bytes = columns->bytes ? (uint32_t)columns->bytes[i] : access.bytes;
    access.op = columns->op ? (enum adamem_op)columns->op[i] : access.op;
    access.sm = columns->sm ? (uint32_t)columns->sm[i] : access.sm;
    access.mask = columns->mask ? (uint32_t)columns->mask[i] : access.mask;
    return access;
}

enum adamem_status adamem_python_touch(struct adamem_gpu *gpu, struct columns *columns,
                                       struct adamem_response *responses,
                                       struct adamem_error *error)
{
    for (; columns->done < columns->count; columns->done++) {
        struct adamem_access access = next_access(columns);
        responses[columns->done].size = sizeof *responses;
        enum adamem_status status =
            adamem_gpu_touch(gpu, &access, &responses[columns->done], error);
        if (status != ADAMEM_OK) {
            return status;
        }
    }
    return ADAMEM_OK;
}

/* Runs to the next event, or to `limit_ps` if that is sooner. Returns how many were answered. */
static uint64_t step(struct adamem_gpu *gpu, uint64_t limit_ps, struct adamem_response *responses)
{
    uint64_t event_ps = adamem_gpu_next_event_ps(gpu);
    (void)adamem_gpu_advance(gpu, event_ps < limit_ps ? event_ps : limit_ps);
    uint64_t answered = 0;
    struct adamem_response response = {.size = sizeof response};
    for (; adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &response); answered++) {
        responses[response.tag] = response;
    }
    return answered;
}

enum adamem_status adamem_python_send(struct adamem_gpu *gpu, struct columns *columns,
                                      uint64_t max_in_flight, struct adamem_response *responses,
                                      struct adamem_error *error)
{
    enum adamem_status status = ADAMEM_OK;
    uint64_t in_flight = 0;
    bool is_full = false;
    while (in_flight > 0 || (status == ADAMEM_OK && columns->done < columns->count)) {
        bool may_send = status == ADAMEM_OK && columns->done < columns->count && !is_full &&
                        in_flight < max_in_flight;
        uint64_t due_ps =
            !may_send ? ADAMEM_NEVER : (columns->time_ps ? columns->time_ps[columns->done] : 0);
        if (due_ps <= adamem_gpu_now_ps(gpu)) {
            struct adamem_access access = next_access(columns);
            status = adamem_gpu_send(gpu, &access, error);
            in_flight += status == ADAMEM_OK;
            columns->done += status == ADAMEM_OK;
            is_full = status == ADAMEM_BUSY;
            status = is_full ? ADAMEM_OK : status;
        } else if (!may_send && adamem_gpu_next_event_ps(gpu) == ADAMEM_NEVER) {
            *error = (struct adamem_error){ADAMEM_STUCK, "the model stopped answering", {0}};
            return ADAMEM_STUCK;
        } else {
            uint64_t answered = step(gpu, due_ps, responses);
            in_flight -= answered;
            is_full = is_full && answered == 0;
        }
    }
    return status;
}
