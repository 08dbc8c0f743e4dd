/* Reads adamem_hash's command line, loads the configuration, and runs the command named. */
#include "command.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

static const char usage[] =
    "Usage: adamem_hash COMMAND [OPTION]... [ARGUMENT]...\n"
    "Explore how a GPU spreads addresses over sets, slices and banks.\n"
    "\n"
    "  where [ADDRESS]...     follow addresses, or those on standard input, to their places\n"
    "      --explain, --brief     with or without the working, bit by bit\n"
    "  stride                 compare index functions over a range of strides\n"
    "      --level LEVEL          l1 (default), slice, l2-set or bank\n"
    "      --hash LIST            of bits, xor, prime, config (the default four) and mix\n"
    "      --masks MASKS          your own XOR hash\n"
    "      --strides LIST         as 4224,8K or 128..1M (doubling) or 4K..5K+128\n"
    "      --count N, --base A    the length and start of each walk\n"
    "      --split                count compulsory, capacity and conflict misses\n"
    "  evict ADDRESS          build a minimal eviction set\n"
    "      --level LEVEL          l1 (default) or l2\n"
    "      --timing               from latencies alone, not from the known function\n"
    "  check [MASKS [MASKS]]  rank, colliding strides, and whether two hashes are one partition;\n"
    "                         the word config, or nothing, stands for the L1's masks\n"
    "  recover                find the L1's geometry and masks from latencies alone\n"
    "      --bits N               how many address bits to try (default 48)\n"
    "      --seed N, --wild N     instead, a mystery cache: the course's, or of any geometry\n"
    "  lab N [KEY=ANSWER]...  list or check the written questions of a lab of the course\n"
    "      --student ID           that student's own questions, not the common ones\n"
    "  serve evict|recover    be the mystery cache of lab 4 or 5, on standard input and output\n"
    "      --seed N, --seed-file FILE\n"
    "\n"
    "  --config NAME|FILE     a preset (default rtx4090) or a YAML file\n"
    "  --set KEY=VALUE        override a key\n"
    "  --plugin FILE          load hashes written in C, which keys then choose by name\n"
    "  --json                 print JSON\n"
    "  -h, --help, --version\n"
    "\n"
    "Numbers are written as 4096, 0x1000 or 4K. MASKS is a list such as 0x1080,0x2100 or\n"
    "b7^b12,b8^b13. Exit status: 0 done, 1 bad input or configuration, 2 bad usage.\n";

static const struct option options[] = {
    {"config", required_argument, NULL, 'c'},  {"set", required_argument, NULL, 's'},
    {"plugin", required_argument, NULL, 'p'},  {"json", no_argument, NULL, 'j'},
    {"explain", no_argument, NULL, 'e'},       {"brief", no_argument, NULL, 'q'},
    {"timing", no_argument, NULL, 't'},        {"level", required_argument, NULL, 'l'},
    {"hash", required_argument, NULL, 'H'},    {"masks", required_argument, NULL, 'm'},
    {"strides", required_argument, NULL, 'S'}, {"count", required_argument, NULL, 'n'},
    {"base", required_argument, NULL, 'a'},    {"bits", required_argument, NULL, 'b'},
    {"seed", required_argument, NULL, 'r'},    {"seed-file", required_argument, NULL, 'f'},
    {"wild", required_argument, NULL, 'w'},    {"help", no_argument, NULL, 'h'},
    {"split", no_argument, NULL, '3'},         {"student", required_argument, NULL, 'u'},
    {"version", no_argument, NULL, 'V'},       {NULL, 0, NULL, 0}};

static const struct command {
    const char *name;
    const char *options; /* by their letters in the table above */
    int least_arguments, most_arguments;
    int (*run)(const struct command_line *line, const struct adamem_config *config);
} commands[] = {{"where", "cspjeq", 0, INT_MAX, command_where},
                {"stride", "cspjlHmSna3", 0, 0, command_stride},
                {"evict", "cspjlt", 1, 1, command_evict},
                {"check", "cspj", 0, 2, command_check},
                {"recover", "cspjbrw", 0, 0, command_recover},
                {"lab", "ju", 1, INT_MAX, command_lab},
                {"serve", "rf", 1, 1, command_serve}};

static int take_option(struct command_line *line, int letter)
{
    static const char text_letters[] = "clHmSnabrfwu";
    const char **texts[] = {&line->config.name, &line->level,     &line->hash, &line->masks,
                            &line->strides,     &line->count,     &line->base, &line->bits,
                            &line->seed,        &line->seed_file, &line->wild, &line->student};
    const char *text = strchr(text_letters, letter);
    if (text) {
        *texts[text - text_letters] = optarg;
    }
    if (letter == 'p') {
        tool_config_add_plugin(&line->config, optarg);
    }
    line->json |= letter == 'j';
    line->explain |= letter == 'e';
    line->brief |= letter == 'q';
    line->timing |= letter == 't';
    line->split |= letter == '3';
    return letter == 's' ? tool_config_add_set(&line->config, optarg) : TOOL_DONE;
}

/* `given` has a bit for each option of the table. */
static int check_usage(const struct command *command, const struct command_line *line,
                       uint32_t given)
{
    for (size_t i = 0; options[i].name; i++) {
        if (given >> i & 1 && !strchr(command->options, options[i].val)) {
            return tool_usage("%s does not take --%s", command->name, options[i].name);
        }
    }
    if (line->argument_count < command->least_arguments) {
        return tool_usage("%s needs an argument", command->name);
    }
    if (line->argument_count > command->most_arguments) {
        return tool_usage("%s does not expect '%s'", command->name,
                          line->arguments[command->most_arguments]);
    }
    return TOOL_DONE;
}

static int run_command(const char *name, const struct command_line *line, uint32_t given)
{
    for (const struct command *command = commands; command < commands + ADM_COUNT(commands);
         command++) {
        if (strcmp(name, command->name) != 0) {
            continue;
        }
        struct adamem_config *config = NULL;
        int status = check_usage(command, line, given);
        if (status == TOOL_DONE && strchr(command->options, 'c')) {
            status = tool_config_load(&line->config, &config);
        }
        if (status == TOOL_DONE) {
            status = command->run(line, config);
        }
        adamem_config_destroy(config);
        return status;
    }
    return tool_usage("unknown command '%s'", name);
}

static int run(int argc, char **argv, struct command_line *line)
{
    uint32_t given = 0;
    for (int letter, index = 0; (letter = getopt_long(argc, argv, ":h", options, &index)) != -1;) {
        if (letter == 'h') {
            printf("%s", usage);
            return TOOL_DONE;
        }
        if (letter == 'V') {
            return tool_version();
        }
        if (letter == '?' || letter == ':') {
            return tool_bad_option(letter, argv);
        }
        if (take_option(line, letter) != TOOL_DONE) {
            return TOOL_USAGE;
        }
        given |= UINT32_C(1) << index;
    }
    if (optind == argc) {
        return tool_usage("name a command: where, stride, evict, check, recover, lab or serve");
    }
    line->arguments = argv + optind + 1;
    line->argument_count = argc - optind - 1;
    return run_command(argv[optind], line, given);
}

int main(int argc, char **argv)
{
    struct command_line line = {0};
    tool_start("adamem_hash");
    const int status = run(argc, argv, &line);
    tool_config_free(&line.config);
    return tool_finish(status);
}
