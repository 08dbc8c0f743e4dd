/*
 * A row is a run of neighbouring sectors in one line, as an address list can name no other shape.
 * So a warp's access, or a miss with a gap in it, gives several rows.
 */
#include "simulation/logs.h"

#include "cli/progress.h"
#include "simulation/journey.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define BLOCK_BYTES (1 << 20)
#define LOG_WRITE_BACK UINT8_MAX
#define ACCESS_HEADER "time_ns,sm,pc,op,address,size"
#define NS "%" PRIu64 ".%03u"
#define NS_OF(ps) (ps) / 1000, (unsigned)((ps) % 1000)

static const char *const headers[LOG_KINDS] = {
    ACCESS_HEADER ",latency_ns,level", ACCESS_HEADER, ACCESS_HEADER,
    "time_ns,command,controller,channel,bank,row,column"};

/* An instruction or access between its issue and its answer. */
struct request {
    uint64_t issued_ps;
    uint64_t order;
    uint32_t pieces; /* that have yet to return */
    uint64_t returned_ps;
    enum adamem_level level;
    bool is_whole;             /* its one row is known from its issue */
    enum adamem_station entry; /* otherwise the first station with sectors, or 0 before it */
    ADM_ARRAY(struct log_row) rows;
};

int logs_open(struct logs *logs, const struct options *options, const struct adamem_config *config)
{
    double line_bytes = 0;
    double sector_bytes = 0;
    double refresh_ns = 0;
    adamem_config_number(config, "memory.line_bytes", &line_bytes);
    adamem_config_number(config, "memory.sector_bytes", &sector_bytes);
    adamem_config_number(config, "dram.refi_ns", &refresh_ns);
    *logs = (struct logs){.line_bytes = (uint32_t)line_bytes,
                          .sector_bytes = (uint32_t)sector_bytes,
                          .refresh_interval_ps = 1e3 * refresh_ns};
    for (size_t kind = 0; kind < LOG_KINDS; kind++) {
        struct log_file *file = &logs->files[kind];
        const char *path = options->logs[kind];
        if (path && (!(file->write = writer_for(path)) || !sorter_init(&file->sorter) ||
                     tool_output_open(&file->output, path) != TOOL_DONE)) {
            return TOOL_FAILED;
        }
    }
    return TOOL_DONE;
}

/* ---- From steps to rows ---- */

static bool has_byte(const struct adamem_step *step, uint32_t byte)
{
    return step->bytes[byte / 64] >> byte % 64 & 1;
}

/* Takes the next run out of `*sectors`. With `exact`, it has only the bytes that were asked for. */
static struct log_row next_run(const struct logs *logs, const struct adamem_step *step,
                               uint32_t *sectors, bool exact)
{
    exact &= step->bytes[0] || step->bytes[1];
    uint32_t start = adm_lowest_bit(*sectors) * logs->sector_bytes;
    uint32_t end = start;
    do {
        *sectors &= *sectors - 1;
        end += logs->sector_bytes;
    } while (*sectors >> end / logs->sector_bytes & 1 &&
             (!exact || (has_byte(step, end - 1) && has_byte(step, end))));
    while (exact && start + 1 < end && !has_byte(step, start)) {
        start++;
    }
    while (exact && start + 1 < end && !has_byte(step, end - 1)) {
        end--;
    }
    return (struct log_row){
        .time_ps = step->time_ps,
        .access = {.pc = step->site,
                   .address = step->address - step->address % logs->line_bytes + start,
                   .sm = step->sm,
                   .bytes = (end - start),
                   .op = step->station == ADAMEM_STATION_WRITE_BACK ? LOG_WRITE_BACK
                                                                    : (uint8_t)step->op},
    };
}

static void log_miss(struct logs *logs, enum log_kind kind, const struct adamem_step *step,
                     uint32_t sectors)
{
    while (logs->files[kind].output.stream && sectors) {
        bool is_write = kind == LOG_L1_MISSES && step->op != ADAMEM_OP_LOAD;
        struct log_row row = next_run(logs, step, &sectors, is_write);
        /* What L2 fetches for an atomic is a plain read to DRAM. */
        row.access.op = step->station == ADAMEM_STATION_L2 ? ADAMEM_OP_LOAD : row.access.op;
        row.order = logs->rows++;
        sorter_add(&logs->files[kind].sorter, &row);
    }
}

static void log_command(struct logs *logs, const struct adamem_step *step)
{
    uint32_t count = step->station == ADAMEM_STATION_REFRESH ? step->count : 1;
    for (uint32_t i = 0; logs->files[LOG_DRAM_COMMANDS].output.stream && i < count; i++) {
        struct log_row row = {
            .time_ps = step->time_ps + (uint64_t)(i * logs->refresh_interval_ps),
            .order = logs->rows++,
            .command = {step->row, step->station, step->unit, step->channel, step->index,
                        step->count},
        };
        sorter_add(&logs->files[LOG_DRAM_COMMANDS].sorter, &row);
    }
}

static void free_request(struct request *request)
{
    if (request) {
        free(request->rows.items);
        free(request);
    }
}

static void note_return(struct logs *logs, struct request *request, const struct adamem_step *step)
{
    request->returned_ps = adm_max(request->returned_ps, step->time_ps);
    request->level = step->level > request->level ? step->level : request->level;
    if (--request->pieces) {
        return;
    }
    for (size_t i = 0; i < request->rows.count; i++) {
        struct log_row *row = &request->rows.items[i];
        row->time_ps = request->issued_ps;
        row->order = (request->order << 8) + adm_min(i, UINT8_MAX);
        row->access.latency_ps = request->returned_ps - request->issued_ps;
        row->access.level = (uint8_t)request->level;
        sorter_add(&logs->files[LOG_REQUESTS].sorter, row);
    }
    adm_hash_map_remove(&logs->requests, step->tag);
    free_request(request);
}

static void follow_request(struct logs *logs, const struct adamem_step *step)
{
    enum adamem_station station = step->station;
    struct request *request = adm_hash_map_get(&logs->requests, step->tag).pointer;
    if (station == ADAMEM_STATION_ISSUE && !request &&
        (!step->operation || (step->operation->unit == ADAMEM_UNIT_MEMORY && step->count))) {
        request = tool_allocate(1, sizeof *request);
        *request = (struct request){.issued_ps = step->time_ps,
                                    .order = logs->rows++,
                                    .pieces = step->operation ? 1 : 1 + step->index};
        tool_need(adm_hash_map_set_pointer(&logs->requests, step->tag, request) ? request : NULL);
        request->is_whole = !step->operation && step->count && step->op != ADAMEM_OP_FENCE;
        struct log_row row = {.access = {step->site, step->address, .sm = step->unit,
                                         .bytes = step->count, .op = (uint8_t)step->op}};
        tool_need(!request->is_whole || adm_array_add(&request->rows, row) ? request : NULL);
    } else if (request && !request->is_whole &&
               (request->entry
                    ? station == request->entry
                    : station == ADAMEM_STATION_L1 || station == ADAMEM_STATION_CROSSBAR ||
                          station == ADAMEM_STATION_CONTROLLER)) {
        request->entry = station;
        for (uint32_t sectors = step->sectors; sectors;) {
            tool_need(adm_array_add(&request->rows, next_run(logs, step, &sectors, true)) ? request
                                                                                          : NULL);
        }
    } else if (request && station == ADAMEM_STATION_RETURN) {
        note_return(logs, request, step);
    }
}

void logs_step(struct logs *logs, const struct adamem_step *step)
{
    if (logs->files[LOG_REQUESTS].output.stream) {
        follow_request(logs, step);
    }
    if (step->station == ADAMEM_STATION_L1) {
        log_miss(logs, LOG_L1_MISSES, step,
                 step->op == ADAMEM_OP_LOAD ? step->missed : step->sectors);
    } else if (step->station == ADAMEM_STATION_L2) {
        log_miss(logs, LOG_L2_MISSES, step, step->op != ADAMEM_OP_STORE ? step->missed : 0);
    } else if (step->station == ADAMEM_STATION_WRITE_BACK) {
        log_miss(logs, LOG_L2_MISSES, step, step->sectors);
    } else if (step->station >= ADAMEM_STATION_PRECHARGE &&
               step->station <= ADAMEM_STATION_REFRESH) {
        log_command(logs, step);
    }
}

/* ---- From rows to text ---- */

struct writer {
    enum log_kind kind;
    struct log_file *file;
    struct adm_text block;
};

static void add_command(struct adm_text *text, const struct log_row *row)
{
    enum adamem_station station = row->command.station;
    adm_text_add(text, NS ",%s,%" PRIu32 ",%" PRIu32, NS_OF(row->time_ps),
                 adamem_station_name(station), row->command.controller, row->command.channel);
    if (station == ADAMEM_STATION_REFRESH) {
        adm_text_add(text, ",,,\n");
    } else if (station == ADAMEM_STATION_READ || station == ADAMEM_STATION_WRITE) {
        adm_text_add(text, ",%" PRIu32 ",%" PRIu64 ",%" PRIu32 "\n", row->command.bank,
                     row->command.row, row->command.column);
    } else {
        adm_text_add(text, ",%" PRIu32 ",%" PRIu64 ",\n", row->command.bank, row->command.row);
    }
}

static void write_block(struct writer *writer)
{
    writer->file->write(writer->file->output.stream,
                        tool_need(writer->block.failed ? NULL : writer->block.data),
                        writer->block.length);
    writer->block.length = 0;
}

static bool write_row(void *context, const struct log_row *row)
{
    struct writer *writer = context;
    struct adm_text *text = &writer->block;
    if (text->length >= BLOCK_BYTES) {
        write_block(writer);
        if (interrupt_signal() || ferror(writer->file->output.stream)) {
            return false;
        }
    }
    if (writer->kind == LOG_DRAM_COMMANDS) {
        add_command(text, row);
        return true;
    }
    adm_text_add(text, NS ",%" PRIu32 ",0x%" PRIx64 ",%s,0x%" PRIx64 ",%u%s", NS_OF(row->time_ps),
                 row->access.sm, row->access.pc,
                 row->access.op == LOG_WRITE_BACK ? "writeback" : op_names[row->access.op],
                 row->access.address, row->access.bytes, writer->kind == LOG_REQUESTS ? "," : "\n");
    if (writer->kind == LOG_REQUESTS) {
        adm_text_add(text, NS ",%s\n", NS_OF(row->access.latency_ps),
                     level_names[row->access.level]);
    }
    return true;
}

static int commit(struct log_file *file, enum log_kind kind)
{
    struct writer writer = {kind, file, {0}};
    adm_text_add(&writer.block, "%s\n", headers[kind]);
    int cause = sorter_drain(&file->sorter, write_row, &writer) ? 0 : errno;
    write_block(&writer);
    free(writer.block.data);
    if (cause || interrupt_signal()) {
        return tool_fail("cannot write %s: %s%s", file->output.name,
                         cause ? "its temporary file: " : "",
                         cause ? strerror(cause) : "interrupted");
    }
    return tool_output_commit(&file->output);
}

int logs_commit(struct logs *logs)
{
    int status = TOOL_DONE;
    for (enum log_kind kind = 0; kind < LOG_KINDS; kind++) {
        if (logs->files[kind].output.stream && commit(&logs->files[kind], kind) != TOOL_DONE) {
            status = TOOL_FAILED;
        }
    }
    return status;
}

void logs_free(struct logs *logs)
{
    for (size_t kind = 0; kind < LOG_KINDS; kind++) {
        tool_output_discard(&logs->files[kind].output);
        sorter_free(&logs->files[kind].sorter);
    }
    for (size_t i = 0; i < logs->requests.slot_count; i++) {
        free_request(logs->requests.slots[i].value.pointer);
    }
    adm_hash_map_free(&logs->requests);
}

bool log_was_written_here(const char *path, enum log_kind kind)
{
    /* The reader of address lists unpacks it, but finds no address among DRAM commands by itself.
     */
    const struct adamem_input_options options = {
        .size = sizeof options,
        .columns = kind == LOG_DRAM_COMMANDS ? "-,-,address,-,-,-,-" : NULL};
    struct adamem_input *input = NULL;
    char header[128] = "";
    struct adm_text text = adm_text_over(header, sizeof header);
    const char *heading = NULL;
    if (adamem_input_open(path, &options, &input, NULL) == ADAMEM_OK) {
        for (size_t i = 0; adamem_input_column_at(input, i, &heading); i++) {
            adm_text_add(&text, "%s%s", i ? "," : "", heading);
        }
    }
    adamem_input_close(input);
    return strcmp(header, headers[kind]) == 0;
}
