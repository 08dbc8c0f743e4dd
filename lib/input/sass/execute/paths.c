/*
 * Divergence as on Volta and later. A branch that splits a warp leaves paths that run one at a
 * time, and they join only where the code says so: BSSY notes a set of lanes in a convergence
 * register, and BSYNC waits for all of them. WARPSYNC and BAR wait for lanes too.
 */
#include "input/sass/execute/warp.h"

/* A loop's state is compared with an earlier one for a few laps after each power of two. */
#define FIRST_WATCHED_LAP 1024
#define FIRST_WATCHED_POLL 2
#define COMPARED_LAPS 4
/* A loop that backs off reads a clock, so its state never repeats. */
#define MOST_SLEEPS 4096

static const struct adamem_operation skipped_barrier = {
    .size = sizeof skipped_barrier, .unit = ADAMEM_UNIT_CONTROL, .text = "BAR"};

static const struct adm_instruction *instruction_of(const struct adm_turn *turn,
                                                    const struct adm_path *path)
{
    return &turn->launch->kernel->instructions[path->index];
}

static void park(struct adm_sass_warp *warp, struct adm_path path)
{
    warp->paths[warp->path_count++] = path;
}

static struct adm_path take_path(struct adm_sass_warp *warp, uint32_t place)
{
    struct adm_path path = warp->paths[place];
    memmove(&warp->paths[place], &warp->paths[place + 1],
            (--warp->path_count - place) * sizeof path);
    return path;
}

static uint32_t awaited_by(const struct adm_turn *turn, const struct adm_path *path)
{
    uint32_t lanes =
        path->state == ADM_PATH_RECONVERGES
            ? adm_word_in(turn, instruction_of(turn, path)->words, adm_lowest_bit(path->lanes))
            : path->awaited;
    return (lanes | path->lanes) & turn->warp->alive;
}

/* Paths at BSYNC belong together if they wait for the same lanes, which tells recursion's levels.
 */
static bool waits_with(const struct adm_turn *turn, const struct adm_path *path,
                       const struct adm_path *other)
{
    return other->state == path->state &&
           (path->state != ADM_PATH_RECONVERGES ||
            (other->index == path->index && awaited_by(turn, other) == awaited_by(turn, path)));
}

/* Lets the paths go on that wait with one. Those at the same instruction become one path. */
static void release(struct adm_turn *turn, struct adm_path path, uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    for (uint32_t i = 0; i < warp->path_count; i++) {
        struct adm_path *kept = &warp->paths[i];
        if (kept->state != path.state || !(kept->lanes & lanes)) {
            continue;
        }
        for (uint32_t j = warp->path_count; --j > i;) {
            const struct adm_path *other = &warp->paths[j];
            if (other->state == path.state && other->index == kept->index &&
                (other->lanes & lanes)) {
                kept->lanes |= take_path(warp, j).lanes;
            }
        }
        kept->state = ADM_PATH_READY;
        kept->index++;
    }
}

/* Takes lanes out of the set that a convergence register holds, in every lane. */
static void leave_set(struct adm_sass_warp *warp, const struct adm_word *set, uint32_t lanes)
{
    uint32_t room[ADAMEM_LANES], values[ADAMEM_LANES];
    if (!set->bank && set->number >= ADM_FIRST_CONVERGENCE) {
        const uint32_t *before = adm_register_lanes(warp, set->number, room);
        for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
            values[lane] = before[lane] & ~lanes;
        }
        adm_write_register(warp, set->number, values, !warp->varies[set->number], warp->alive);
    }
}

static void arrive_at_barrier(struct adm_turn *turn, uint32_t index, uint32_t lanes)
{
    const struct adm_kernel *kernel = turn->launch->kernel;
    const struct adm_instruction *instruction = &kernel->instructions[index];
    const struct adamem_operation *operation = &kernel->operations[index];
    turn->arrival = (struct adm_arrival){
        .instruction = instruction,
        .barrier = adm_word_in(turn, &instruction->words[0], adm_lowest_bit(lanes)) % 16,
        .threads = (uint16_t)adm_word_in(turn, &instruction->words[1], adm_lowest_bit(lanes)),
        .votes = adm_condition_lanes(turn->warp, instruction->conditions[0]) & lanes,
        .waits = !(operation->flags & ADAMEM_OPERATION_ARRIVE),
    };
    if (turn->arrival.barrier != operation->barrier ||
        turn->arrival.threads != operation->barrier_threads) {
        struct adamem_operation computed = *operation;
        computed.barrier = (uint8_t)turn->arrival.barrier;
        computed.barrier_threads = (uint16_t)turn->arrival.threads;
        turn->status = adm_operations_intern(turn->barriers, &computed, &operation, turn->error);
    }
    adm_turn_issue(turn, operation, lanes);
    turn->is_over = turn->status != ADAMEM_OK || turn->launch->sharing != ADM_SHARING_NONE;
}

/* Ends the first wait whose lanes have all come or, if `is_forced`, the first at a BSYNC. */
static bool end_a_wait(struct adm_turn *turn, bool is_forced)
{
    struct adm_sass_warp *warp = turn->warp;
    for (uint32_t i = 0; i < warp->path_count; i++) {
        struct adm_path path = warp->paths[i];
        uint32_t arrived = 0, awaited = awaited_by(turn, &path);
        for (uint32_t j = 0; j < warp->path_count; j++) {
            arrived |= waits_with(turn, &path, &warp->paths[j]) ? warp->paths[j].lanes : 0;
        }
        if (is_forced && path.state == ADM_PATH_RECONVERGES) {
            leave_set(warp, instruction_of(turn, &path)->words, arrived);
        } else if (path.state == ADM_PATH_READY || (awaited & ~arrived) != 0) {
            continue;
        }
        if (path.state == ADM_PATH_AT_BARRIER) {
            arrive_at_barrier(turn, path.index, arrived);
        }
        release(turn, path, awaited & arrived);
        return true;
    }
    return false;
}

/* Of the paths that are ready, runs the one that was parked last or, to be fair, first. */
static bool resume_a_path(struct adm_sass_warp *warp, bool is_oldest)
{
    for (uint32_t i = 0; i < warp->path_count; i++) {
        uint32_t place = is_oldest ? i : warp->path_count - 1 - i;
        if (warp->paths[place].state == ADM_PATH_READY) {
            warp->path = take_path(warp, place);
            return true;
        }
    }
    return false;
}

/* After the running path has exited or begun to wait. */
static void switch_path(struct adm_turn *turn)
{
    struct adm_sass_warp *warp = turn->warp;
    if (warp->alive == 0) {
        turn->is_over = true;
    } else if (!resume_a_path(warp, false) &&
               !((end_a_wait(turn, false) || end_a_wait(turn, true)) &&
                 resume_a_path(warp, false))) {
        const struct adm_path *path = &warp->paths[0];
        adm_turn_fail(turn, path->index, adm_lowest_bit(path->lanes),
                      "nothing can end a wait for the lanes 0x%08x, as some of them wait elsewhere",
                      awaited_by(turn, path));
    }
}

/* The lanes of the running path that fail the guard go on without the others. */
static void wait_at(struct adm_turn *turn, enum adm_path_state state, uint32_t lanes,
                    uint32_t awaited)
{
    struct adm_sass_warp *warp = turn->warp;
    struct adm_path *path = &warp->path;
    if (lanes != 0) {
        park(warp, (struct adm_path){path->index, lanes, awaited, state});
    }
    path->index++;
    path->lanes &= ~lanes;
    if (path->lanes == 0) {
        switch_path(turn);
    }
}

static uint64_t fingerprint_of(const struct adm_turn *turn)
{
    const struct adm_sass_warp *warp = turn->warp;
    uint64_t hash = adm_hash_bytes(0, warp->predicates, sizeof warp->predicates);
    for (uint32_t i = 0; i < turn->launch->kernel->register_slots; i++) {
        hash = warp->varies[i] ? adm_hash_bytes(hash, warp->vectors[i - ADM_FIRST_CONVERGENCE],
                                                sizeof *warp->vectors)
                               : hash * UINT64_C(0x9e3779b97f4a7c15) + warp->scalars[i];
    }
    return warp->stack ? adm_hash_bytes(hash, warp->stack, warp->stack_bytes) : hash;
}

/* At a backward branch: whether the warp is where it was before, with no change in memory. */
static bool is_spinning(struct adm_turn *turn)
{
    struct adm_loop_watch *watch = &turn->warp->watch;
    if (watch->changes != *turn->changes) {
        *watch =
            (struct adm_loop_watch){.changes = *turn->changes, .has_yielded = watch->has_yielded};
    }
    uint64_t laps = ++watch->laps;
    if (laps < (watch->has_yielded ? FIRST_WATCHED_POLL : FIRST_WATCHED_LAP)) {
        return false;
    }
    bool repeats = (watch->has_slept && laps > MOST_SLEEPS) ||
                   (watch->misses < COMPARED_LAPS && fingerprint_of(turn) == watch->fingerprint);
    watch->misses = repeats ? 0 : watch->misses + (watch->misses < COMPARED_LAPS);
    watch->is_spinning = repeats || (watch->is_spinning && watch->misses < COMPARED_LAPS);
    watch->has_slept = false;
    if (!watch->is_spinning && adm_is_power_of_two(laps)) {
        watch->fingerprint = fingerprint_of(turn);
        watch->misses = 0;
    }
    return repeats;
}

/* Other paths and warps get to run. After YIELD, those at a BSYNC stop waiting for this one. */
static void give_way(struct adm_turn *turn, uint32_t branch)
{
    struct adm_sass_warp *warp = turn->warp;
    warp->watch.index = branch;
    while (end_a_wait(turn, warp->watch.has_yielded) && !turn->arrival.instruction) {
    }
    park(warp, warp->path);
    resume_a_path(warp, true);
    turn->is_over = true;
}

static void jump(struct adm_turn *turn, uint32_t target, uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    struct adm_path *path = &warp->path;
    uint32_t from = path->index++;
    if (lanes == 0) {
        return;
    }
    if (lanes != path->lanes) {
        park(warp, (struct adm_path){.index = path->index, .lanes = path->lanes & ~lanes});
    }
    *path = (struct adm_path){.index = target, .lanes = lanes};
    if (target <= from && is_spinning(turn)) {
        give_way(turn, from);
    }
}

static uint64_t target_in(const struct adm_turn *turn, const struct adm_instruction *instruction,
                          uint32_t lane)
{
    uint32_t address = adm_word_in(turn, &instruction->words[0], lane);
    if (instruction->behaviour == ADM_DOES_BRANCH_INDIRECT) {
        address +=
            instruction->words[1].flip + (turn->warp->path.index + 1) * ADM_INSTRUCTION_BYTES;
    }
    return address;
}

/* Lanes with different targets become different paths. */
static void jump_by_register(struct adm_turn *turn, const struct adm_instruction *instruction,
                             uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    uint32_t same = 0;
    uint64_t target = 0;
    while (lanes != 0) {
        target = target_in(turn, instruction, adm_lowest_bit(lanes));
        if (target % ADM_INSTRUCTION_BYTES != 0 ||
            target / ADM_INSTRUCTION_BYTES >= turn->launch->kernel->count) {
            adm_turn_fail(turn, warp->path.index, adm_lowest_bit(lanes),
                          "a jump to 0x%x leaves the kernel", (unsigned)target);
            return;
        }
        target /= ADM_INSTRUCTION_BYTES;
        same = 0;
        for (uint32_t rest = lanes; rest; rest &= rest - 1) {
            uint32_t lane = adm_lowest_bit(rest);
            same |= adm_lane_bit_if(
                target_in(turn, instruction, lane) == target * ADM_INSTRUCTION_BYTES, lane);
        }
        if ((lanes &= ~same) != 0) {
            park(warp, (struct adm_path){.index = (uint32_t)target, .lanes = same});
            warp->path.lanes &= ~same;
            /* The hardware takes one target at a time, and issues the jump again for the rest. */
            if (turn->count < ADM_BATCH_INSTRUCTIONS) {
                adm_turn_issue(turn, &turn->launch->kernel->operations[warp->path.index], lanes);
            }
        }
    }
    jump(turn, (uint32_t)target, same);
}

/* Of the driver's functions, printf is left out and the others cannot be. */
static void call_outside(struct adm_turn *turn, const struct adm_instruction *instruction,
                         uint32_t lanes)
{
    uint32_t address = adm_word_in(turn, instruction->words, adm_lowest_bit(lanes));
    const struct adm_label *label = turn->launch->kernel->listing->labels;
    while (label && (label->section || (uint32_t)label->external_address != address)) {
        label = label->next;
    }
    uint32_t index = turn->warp->path.index++;
    if (!label) {
        adm_turn_fail(turn, index, adm_lowest_bit(lanes),
                      "a call leaves the kernel's code; compile without -G and -rdc");
    } else if (strcmp(label->name, "__assertfail") == 0) {
        adm_turn_fail(turn, index, adm_lowest_bit(lanes), "an assertion fails");
    } else if (strcmp(label->name, "vprintf") != 0) {
        adm_turn_fail(turn, index, adm_lowest_bit(lanes), "the listing has no code for '%.100s'",
                      label->name);
    }
}

static uint32_t lanes_named(const struct adm_turn *turn, const struct adm_instruction *instruction,
                            uint32_t lanes)
{
    uint32_t named = instruction->word_mask ? 0 : UINT32_MAX;
    for (; lanes; lanes &= lanes - 1) {
        named |= adm_word_in(turn, instruction->words, adm_lowest_bit(lanes));
    }
    return named;
}

/* BRA.DIV asks whether any of the lanes that it names is on another path. */
static void branch(struct adm_turn *turn, const struct adm_instruction *instruction, uint32_t lanes)
{
    const struct adm_sass_warp *warp = turn->warp;
    uint8_t variant = instruction->modifiers.variant;
    if (variant == ADM_DIVERGED || variant == ADM_CONVERGED) {
        uint32_t elsewhere = warp->alive & ~warp->path.lanes;
        bool has_diverged = elsewhere && (lanes_named(turn, instruction, lanes) & elsewhere);
        lanes = has_diverged == (variant == ADM_DIVERGED) ? lanes : 0;
    }
    jump(turn, instruction->target, lanes);
}

static void wait_for_lanes(struct adm_turn *turn, const struct adm_instruction *instruction,
                           uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    bool is_barrier = instruction->behaviour == ADM_DOES_BARRIER;
    if (lanes == warp->alive) {
        if (is_barrier) {
            arrive_at_barrier(turn, warp->path.index, lanes);
        }
        warp->path.index++;
    } else if (instruction->behaviour == ADM_DOES_WARP_SYNC) {
        wait_at(turn, ADM_PATH_SYNCS, lanes, lanes_named(turn, instruction, lanes));
    } else {
        wait_at(turn, is_barrier ? ADM_PATH_AT_BARRIER : ADM_PATH_RECONVERGES, lanes, UINT32_MAX);
    }
}

static void exit_lanes(struct adm_turn *turn, uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    warp->alive &= ~lanes;
    warp->path.lanes &= ~lanes;
    wait_at(turn, ADM_PATH_READY, 0, 0);
}

void adm_run_control(struct adm_turn *turn, const struct adm_instruction *instruction,
                     uint32_t lanes)
{
    struct adm_sass_warp *warp = turn->warp;
    const bool is_barrier = instruction->behaviour == ADM_DOES_BARRIER;
    if (instruction->condition_count > 0 && !is_barrier) {
        lanes &= adm_condition_lanes(warp, instruction->conditions[0]);
    }
    /* The timing model sees a barrier once for the warp, when all its lanes are there. */
    if (!is_barrier || lanes == 0) {
        const struct adamem_operation *operations = turn->launch->kernel->operations;
        adm_turn_issue(turn, is_barrier ? &skipped_barrier : &operations[warp->path.index], lanes);
    }
    if (lanes == 0) {
        warp->path.index++;
        return;
    }
    switch (instruction->behaviour) {
    case ADM_DOES_BRANCH:
        branch(turn, instruction, lanes);
        break;
    case ADM_DOES_CALL:
    case ADM_DOES_BRANCH_INDIRECT:
    case ADM_DOES_RETURN:
        if (instruction->has_target) {
            jump(turn, instruction->target, lanes);
        } else if (instruction->behaviour == ADM_DOES_CALL &&
                   (instruction->modifiers.flags & ADM_MOD_ABSOLUTE)) {
            call_outside(turn, instruction, lanes);
        } else {
            jump_by_register(turn, instruction, lanes);
        }
        break;
    case ADM_DOES_EXIT:
        exit_lanes(turn, lanes);
        break;
    case ADM_DOES_TRAP:
        adm_turn_fail(turn, warp->path.index, adm_lowest_bit(lanes), "the kernel traps");
        break;
    case ADM_DOES_BREAK:
        leave_set(warp, instruction->words, lanes);
        warp->path.index++;
        break;
    case ADM_DOES_YIELD:
        warp->watch.has_yielded = true;
        warp->watch.has_slept |= instruction->word_mask != 0;
        warp->path.index++;
        break;
    default:
        wait_for_lanes(turn, instruction, lanes);
    }
}
