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

static const struct probe_group *const groups[] = {&timing_probes, &cache_probes, &kernel_probes,
                                                   &curve_probes};
/* The cards that were measured. */
static const char *const cards[] = {"rtx4090", "l40"};

static const char usage[] =
    "Usage: adamem_probe [options] [NAME...]\n"
    "Runs hardware experiments on the model, and prints each result beside the measured one.\n"
    "NAME is a group, a probe or PROBE/POINT, and may hold * and ?. The default is all of them.\n"
    "\n"
    "  --config NAME|FILE  run on this configuration, not on each probe's own preset;\n"
    "                      without a NAME, run the probes of the card that it is nearest to\n"
    "  --set KEY=VALUE     override a key; may be repeated\n"
    "  --full              run the large kernels to their end instead of extrapolating\n"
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
    struct adamem_config *configs[TOOL_COUNT(cards)]; /* what each card's probes run on */
    const char *only_card;                            /* NULL for all */
    struct trial *trials;
    size_t trial_count;
    atomic_size_t next_trial;
};

/* Returns an exit status, or -1 to go on. */
static int parse_options(struct session *session, int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'},
        {"set", required_argument, NULL, 's'},
        {"jobs", required_argument, NULL, 'j'},
        {"full", no_argument, NULL, 'f'},
        {"json", no_argument, NULL, 'J'},
        {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {NULL, 0, NULL, 0},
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

static double sm_count(const struct adamem_config *config)
{
    double count = 0;
    adamem_config_number(config, "sm.count", &count);
    return count;
}

/* The measured card whose number of SMs is nearest to a configuration's. */
static const char *nearest_card(const struct adamem_config *config)
{
    const char *nearest = cards[0];
    double least = INFINITY;
    for (size_t i = 0; i < TOOL_COUNT(cards); i++) {
        struct adamem_config *card = NULL;
        adamem_config_create(cards[i], &card, NULL);
        double distance = fabs(sm_count(tool_need(card)) - sm_count(config));
        if (distance < least) {
            least = distance;
            nearest = cards[i];
        }
        adamem_config_destroy(card);
    }
    return nearest;
}

/* Loads on first use, so that overrides need only suit the cards that are run. */
static const struct adamem_config *config_for(struct session *session, const char *card)
{
    size_t index = 0;
    while (!session->options.name && index + 1 < TOOL_COUNT(cards) &&
           strcmp(cards[index], card) != 0) {
        index++;
    }
    if (!session->configs[index]) {
        struct tool_config options = session->options;
        options.name = options.name ? options.name : card;
        tool_config_load(&options, &session->configs[index]);
    }
    return session->configs[index];
}

static void name_trial(const struct probe *probe, size_t point, char name[2 * LABEL_BYTES])
{
    char label[LABEL_BYTES] = "";
    if (probe->points > 0) {
        probe->name_point(probe, point, label);
    }
    snprintf(name, 2 * LABEL_BYTES, "%s%s%s", probe->name, *label ? "/" : "", label);
}

/* Also marks in `used` the names that chose it. */
static bool is_chosen(const struct session *session, const char *group, const struct probe *probe,
                      size_t point, bool *used)
{
    if (session->name_count == 0) {
        return !session->only_card || strcmp(session->only_card, probe->card) == 0;
    }
    char whole[2 * LABEL_BYTES];
    name_trial(probe, point, whole);
    bool chosen = false;
    for (size_t i = 0; i < session->name_count; i++) {
        const char *name = session->names[i];
        if (strcmp(name, group) == 0 || fnmatch(name, probe->name, 0) == 0 ||
            fnmatch(name, whole, FNM_PATHNAME) == 0) {
            chosen = used[i] = true;
        }
    }
    return chosen;
}

static void choose_points(struct session *session, const char *group, const struct probe *probe,
                          bool *used)
{
    for (size_t point = 0; point == 0 || point < probe->points; point++) {
        if (is_chosen(session, group, probe, point, used)) {
            session->trials =
                tool_grow(session->trials, session->trial_count, sizeof *session->trials);
            session->trials[session->trial_count++] = (struct trial){
                .probe = probe,
                .point = point,
                .lab = {.overrides = &session->options, .full = session->full},
            };
        }
    }
}

static int choose_trials(struct session *session)
{
    if (session->options.name) {
        const struct adamem_config *config = config_for(session, cards[0]);
        if (!config) {
            return TOOL_FAILED;
        }
        session->only_card = nearest_card(config);
    }
    bool *used = tool_allocate(session->name_count + 1, sizeof *used);
    for (size_t i = 0; i < TOOL_COUNT(groups); i++) {
        for (size_t j = 0; j < groups[i]->count; j++) {
            choose_points(session, groups[i]->name, &groups[i]->probes[j], used);
        }
    }
    int status = TOOL_DONE;
    for (size_t i = 0; i < session->name_count && status == TOOL_DONE; i++) {
        if (!used[i]) {
            status = tool_usage("no probe is named '%s'; --list shows them", session->names[i]);
        }
    }
    free(used);
    return status;
}

static const char *group_of(const struct probe *probe)
{
    for (size_t i = 0; i < TOOL_COUNT(groups); i++) {
        for (size_t j = 0; j < groups[i]->count; j++) {
            if (&groups[i]->probes[j] == probe) {
                return groups[i]->name;
            }
        }
    }
    return "";
}

static void list_trials(const struct session *session)
{
    for (size_t i = 0; i < session->trial_count; i++) {
        const struct trial *trial = &session->trials[i];
        const struct probe *probe = trial->probe;
        if (session->name_count > 0) {
            char name[2 * LABEL_BYTES];
            name_trial(probe, trial->point, name);
            puts(name);
        } else if (trial->point == 0) {
            printf("%-16s %-10s %-8s %s\n", probe->name, group_of(probe), probe->card,
                   probe->meaning);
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
    struct outcome outcome = {.probe = first->probe, .config = adamem_config_name(first->lab.card)};
    size_t points = 0;
    for (; *next < session->trial_count && session->trials[*next].probe == first->probe; ++*next) {
        const struct trial *trial = &session->trials[*next];
        if (trial->lab.failed) {
            char name[2 * LABEL_BYTES];
            name_trial(trial->probe, trial->point, name);
            tool_fail("%s: %s", name, trial->lab.error.message);
            readings_add(&outcome.readings, name, NAN, NAN, "", EXACT);
            continue;
        }
        for (size_t i = 0; i < trial->readings.count; i++) {
            *readings_add(&outcome.readings, "", 0, 0, "", REPORTED) = trial->readings.items[i];
        }
        points++;
    }
    if (outcome.probe->summarise && points == outcome.probe->points) {
        outcome.probe->summarise(outcome.probe, &outcome.readings);
    }
    return outcome;
}

static int run_and_report(struct session *session)
{
    for (size_t i = 0; i < session->trial_count; i++) {
        struct trial *trial = &session->trials[i];
        trial->lab.card = config_for(session, trial->probe->card);
        if (!trial->lab.card) {
            return TOOL_FAILED;
        }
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
    for (size_t i = 0; i < TOOL_COUNT(cards); i++) {
        adamem_config_destroy(session.configs[i]);
    }
    free(session.trials);
    tool_config_free(&session.options);
    return tool_finish(status);
}
