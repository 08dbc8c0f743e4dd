/* adamem_probe: chooses probes, runs their points on a few threads, and reports. */
#include "probe.h"

#include <adamem/config.h>

#include <fnmatch.h>
#include <getopt.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_JOBS 256
/* Each thread holds a whole GPU, so the default stops short of a large machine's processors. */
#define MAX_DEFAULT_JOBS 16
#define DEFAULT_CARD "rtx4090"

static const struct group {
    const char *name;
    const struct probe *probes;
} built_in_groups[] = {{"timing", timing_probes},  {"caches", cache_probes},
                       {"kernels", kernel_probes}, {"varied", varied_probes},
                       {"curves", curve_probes},   {0}},
  own_groups[] = {{"own", own_probes}, {0}};

static const char usage[] =
    "Usage: adamem_probe [options] [NAME...]\n"
    "Runs hardware experiments on the model, and prints each result beside the measured one.\n"
    "NAME is a group, a probe, a kind of kernel or PROBE/POINT, and may hold * and ?.\n"
    "The default is all of them.\n"
    "\n"
    "  --config NAME|FILE  run on this configuration, not on each probe's own preset;\n"
    "                      without a NAME, run the probes of the card that it is nearest to\n"
    "  --set KEY=VALUE     override a key; may be repeated\n"
    "  --rows FILE         run the measured kernels of this CSV file instead; may be repeated\n"
    "  --full              run the large kernels exactly instead of estimating them\n"
    "  --json              print one JSON object\n"
    "  --list              list the probes, or the points of the NAMEs, and run nothing\n"
    "  -j, --jobs N        use N threads (default: one for each processor, up to 16)\n"
    "  -h, --help          print this\n"
    "  --version           print the version\n"
    "\n"
    "Exit status: 0 all within tolerance, 1 a reading outside it or an error, 2 bad usage.\n";

struct session {
    struct tool_config options;
    bool full;
    bool json;
    bool list;
    uint64_t jobs;
    char **names;
    size_t name_count;
    bool *name_is_used;
    struct rows rows;
    struct adamem_config *config; /* from --config, or NULL */
    struct trial *trials;
    size_t trial_count;
    atomic_size_t next_trial;
};

/* Returns an exit status, or -1 to go on. */
static int parse_options(struct session *session, int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'}, {"set", required_argument, NULL, 's'},
        {"rows", required_argument, NULL, 'r'},   {"jobs", required_argument, NULL, 'j'},
        {"full", no_argument, NULL, 'f'},         {"json", no_argument, NULL, 'J'},
        {"list", no_argument, NULL, 'l'},         {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},      {NULL, 0, NULL, 0},
    };
    int status = TOOL_DONE;
    int option = 0;
    while (status == TOOL_DONE && (option = getopt_long(argc, argv, ":hj:", options, NULL)) != -1) {
        switch (option) {
        case 'c':
            session->options.name = optarg;
            break;
        case 's':
            status = tool_config_add_set(&session->options, optarg);
            break;
        case 'r':
            status = rows_add_file(&session->rows, optarg);
            break;
        case 'j':
            status = tool_option_u64("--jobs", optarg, 1, MAX_JOBS, &session->jobs);
            break;
        case 'f':
            session->full = true;
            break;
        case 'J':
            session->json = true;
            break;
        case 'l':
            session->list = true;
            break;
        case 'h':
            fputs(usage, stdout);
            return TOOL_DONE;
        case 'V':
            return tool_version();
        default:
            return tool_bad_option(option, argv);
        }
    }
    if (status == TOOL_DONE && session->list && session->json) {
        return tool_usage("--list has no JSON form");
    }
    session->names = &argv[optind];
    session->name_count = (size_t)(argc - optind);
    return status == TOOL_DONE ? -1 : status;
}

/* To free. */
static char *name_of(const struct trial *trial)
{
    const struct row *row = trial->row;
    return tool_format("%s%s%s", trial->probe->name, row ? "/" : "", row ? row->point : "");
}

static bool is_named(struct session *session, const struct trial *trial)
{
    char *whole = name_of(trial);
    bool named = session->name_count == 0;
    for (size_t i = 0; i < session->name_count; i++) {
        const char *name = session->names[i];
        if (strcmp(name, trial->group) == 0 ||
            (trial->row && strcmp(name, trial->row->kind) == 0) ||
            fnmatch(name, trial->probe->name, 0) == 0 || fnmatch(name, whole, FNM_PATHNAME) == 0) {
            named = session->name_is_used[i] = true;
        }
    }
    free(whole);
    return named;
}

static size_t count_rows(const struct session *session, const struct probe *probe)
{
    size_t count = 0;
    for (size_t i = 0; i < session->rows.list.count; i++) {
        count += strcmp(session->rows.list.items[i].probe, probe->name) == 0;
    }
    return count;
}

static void choose(struct session *session, const char *group, const struct probe *probe,
                   const struct row *row)
{
    const char *card = row && *row->config ? row->config : probe->card;
    struct trial trial = {group, probe, row,
                          .lab = {card ? card : DEFAULT_CARD, session->config, &session->options,
                                  .full = session->full}};
    if (is_named(session, &trial)) {
        session->trials = tool_grow(session->trials, session->trial_count, sizeof trial);
        session->trials[session->trial_count++] = trial;
    }
}

/* How many SMs a trial's card has more or fewer than --config. */
static double distance_in_sms(const struct trial *trial)
{
    double counts[2] = {INFINITY, 0};
    struct adamem_config *card = NULL;
    if (adamem_config_create(trial->lab.card, &card, NULL) == ADAMEM_OK) {
        adamem_config_number(card, "sm.count", &counts[0]);
    }
    adamem_config_destroy(card);
    adamem_config_number(trial->lab.base, "sm.count", &counts[1]);
    return fabs(counts[0] - counts[1]);
}

static void keep_nearest_card(struct session *session)
{
    double least = INFINITY;
    size_t kept = 0;
    for (size_t i = 0; i < session->trial_count; i++) {
        double distance = distance_in_sms(&session->trials[i]);
        kept = distance < least ? 0 : kept;
        least = fmin(least, distance);
        if (distance == least) {
            session->trials[kept++] = session->trials[i];
        }
    }
    session->trial_count = kept;
}

static int choose_trials(struct session *session)
{
    struct rows *rows = &session->rows;
    bool built_in = rows->list.count == 0;
    if ((built_in &&
         (rows_add_built_in(rows, "kernels.csv") || rows_add_built_in(rows, "curves.csv"))) ||
        (session->options.name && tool_config_load(&session->options, &session->config))) {
        return TOOL_FAILED;
    }
    session->name_is_used = tool_allocate(session->name_count + 1, sizeof(bool));
    for (const struct group *group = built_in ? built_in_groups : own_groups; group->name;
         group++) {
        for (const struct probe *probe = group->probes; probe->name; probe++) {
            if (count_rows(session, probe) == 0) {
                choose(session, group->name, probe, NULL);
            }
            for (size_t i = 0; i < rows->list.count; i++) {
                if (strcmp(rows->list.items[i].probe, probe->name) == 0) {
                    choose(session, group->name, probe, &rows->list.items[i]);
                }
            }
        }
    }
    for (size_t i = 0; i < session->name_count; i++) {
        if (!session->name_is_used[i]) {
            return tool_usage("no probe is named '%s'; --list shows them", session->names[i]);
        }
    }
    if (built_in && session->config && session->name_count == 0) {
        keep_nearest_card(session);
    }
    return TOOL_DONE;
}

static void list_trials(const struct session *session)
{
    for (size_t i = 0; i < session->trial_count; i++) {
        const struct trial *trial = &session->trials[i];
        const struct probe *probe = trial->probe;
        if (session->name_count > 0) {
            char *name = name_of(trial);
            tool_print_text(stdout, name);
            putchar('\n');
            free(name);
        } else if (i == 0 || probe != trial[-1].probe) {
            printf("%-16s %-10s %-8s %s\n", probe->name, trial->group,
                   probe->card ? probe->card : "several", probe->meaning);
        }
    }
}

static void *work(void *context)
{
    struct session *session = context;
    bool show_progress = isatty(STDERR_FILENO);
    size_t index = 0;
    while ((index = atomic_fetch_add(&session->next_trial, 1)) < session->trial_count) {
        struct trial *trial = &session->trials[index];
        if (show_progress) {
            fprintf(stderr, "%zu of %zu: %-24s\r", index + 1, session->trial_count,
                    trial->probe->name);
        }
        trial->probe->run(trial);
        lab_close(&trial->lab);
    }
    return NULL;
}

static void run_in_parallel(struct session *session)
{
    if (session->jobs == 0) {
        long processors = sysconf(_SC_NPROCESSORS_ONLN);
        session->jobs = (uint64_t)fmax(1, fmin((double)processors, MAX_DEFAULT_JOBS));
    }
    pthread_t threads[MAX_JOBS];
    size_t started = 0;
    /* A thread that cannot start only leaves more for the others. */
    while (started + 1 < session->jobs &&
           pthread_create(&threads[started], NULL, work, session) == 0) {
        started++;
    }
    work(session);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "%40s\r", "");
    }
}

/* Joins the trials of one probe, from `*next` on. One that broke off gives a failed reading. */
static struct outcome gather(const struct session *session, size_t *next)
{
    const struct trial *first = &session->trials[*next];
    struct outcome outcome = {first->probe, .config = session->config
                                                          ? adamem_config_name(session->config)
                                                          : first->probe->card};
    size_t points = 0;
    for (; *next < session->trial_count && session->trials[*next].probe == first->probe; ++*next) {
        const struct trial *trial = &session->trials[*next];
        if (trial->lab.failed) {
            char *name = name_of(trial);
            tool_fail("%s: %s", name, trial->lab.error.message);
            readings_add(&outcome.readings, name, NAN, NAN, "", EXACT);
            free(name);
            continue;
        }
        for (size_t i = 0; i < trial->readings.count; i++) {
            *readings_add(&outcome.readings, "", 0, 0, "", REPORTED) = trial->readings.items[i];
        }
        points++;
    }
    if (outcome.probe->summarise && points == count_rows(session, outcome.probe)) {
        outcome.probe->summarise(outcome.probe, &outcome.readings);
    }
    return outcome;
}

static int run_and_report(struct session *session)
{
    /* A mistake in --set is named once, before anything runs. */
    if (!session->config && session->options.set_count > 0) {
        struct tool_config options = session->options;
        struct adamem_config *config = NULL;
        options.name = session->trials[0].lab.card;
        if (tool_config_load(&options, &config) != TOOL_DONE) {
            return TOOL_FAILED;
        }
        adamem_config_destroy(config);
    }
    run_in_parallel(session);
    struct outcome *outcomes = tool_allocate(session->trial_count, sizeof *outcomes);
    size_t count = 0;
    for (size_t next = 0; next < session->trial_count;) {
        outcomes[count++] = gather(session, &next);
    }
    if (session->json) {
        report_json(outcomes, count, &session->options, session->full);
    } else {
        report_text(outcomes, count);
    }
    int status = report_failures(outcomes, count) > 0 ? TOOL_FAILED : TOOL_DONE;
    for (size_t i = 0; i < count; i++) {
        free(outcomes[i].readings.items);
    }
    free(outcomes);
    return status;
}

int main(int argc, char **argv)
{
    tool_start("adamem_probe");
    struct session session = {0};
    int status = parse_options(&session, argc, argv);
    if (status < 0 && (status = choose_trials(&session)) == TOOL_DONE) {
        if (session.list) {
            list_trials(&session);
        } else {
            status = run_and_report(&session);
        }
    }
    for (size_t i = 0; i < session.trial_count; i++) {
        free(session.trials[i].readings.items);
    }
    adamem_config_destroy(session.config);
    rows_free(&session.rows);
    free(session.name_is_used);
    free(session.trials);
    tool_config_free(&session.options);
    return tool_finish(status);
}
