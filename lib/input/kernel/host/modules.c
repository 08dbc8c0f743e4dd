/* Each listing is read once for a description, and each of its kernels is decoded once. */
#include "input/kernel/host/host.h"

#include "input/sass/decode/source_lines.h"
#include "input/sass/listing/names.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_NAME_BYTES 4096

static bool needs_compiler(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot &&
           (strcmp(dot, ".cu") == 0 || strcmp(dot, ".ptx") == 0 || strcmp(dot, ".cubin") == 0);
}

static enum adamem_status open_listing(const struct adm_input *input, struct adm_module *module,
                                       struct adm_stream **stream, struct adamem_error *error)
{
    const struct adamem_input_options *options = &input->options;
    if (!needs_compiler(module->path)) {
        return adm_stream_open(module->path, options, stream, error);
    }
    if (!options->get_listing) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s: this program runs no compiler; make a cubin, and launch from what "
                        "'nvdisasm -hex -gi' prints for it",
                        module->path);
    }
    const char *text = NULL;
    size_t bytes = 0;
    ADM_TRY(options->get_listing(options->context, module->path, &text, &bytes, error));
    return adm_stream_open_memory(module->listing.name, text, bytes, options, stream, error);
}

struct adm_module *adm_host_module(struct adm_host *host, struct adm_compiler *compiler,
                                   const struct adm_syntax *path)
{
    const char *found = adm_compiler_path(compiler, path->name->text);
    for (struct adm_module *module = host->modules; module; module = module->next) {
        if (strcmp(module->path, found) == 0) {
            return module;
        }
    }
    if (host->module_count == ADM_HOST_MAX_MODULES) {
        adm_mistake(compiler, path->place, "more than %d files of kernels", ADM_HOST_MAX_MODULES);
    }
    struct adm_module *module = adm_compiler_take(compiler, compiler->kept, sizeof *module);
    *module = (struct adm_module){.path = found, .next = host->modules};
    host->modules = module;
    /* Its lines are not those of the file that it was made from, and messages must not say so. */
    size_t room = strlen(found) + sizeof "'s listing";
    char *name = adm_compiler_take(compiler, compiler->kept, room);
    (void)snprintf(name, room, "%s%s", found, needs_compiler(found) ? "'s listing" : "");
    module->listing.name = name;
    /* Variables lie at the top of the addresses, far from arrays that are placed by default. */
    module->listing.address =
        (uint64_t)ADM_KERNEL_MAX_ADDRESS - ++host->module_count * ADM_LISTING_SPAN_BYTES;

    struct adm_stream *stream = NULL;
    enum adamem_status status = open_listing(compiler->input, module, &stream, compiler->error);
    if (status == ADAMEM_OK) {
        status = adm_listing_read(&module->listing, stream, compiler->error);
        adm_stream_close(stream);
    }
    if (status == ADAMEM_OK && !adm_memory_add_listing(&host->memory, &module->listing)) {
        status = adm_no_memory(compiler->error);
    }
    adm_compiler_require(compiler, path->place, status);
    return module;
}

/* Puts the values of the description's constants in the place of their names in "f<rows, 4>". */
static void spell_name(struct adm_lowering *lowering, const char *at, struct adm_text *text)
{
    for (bool is_argument = false; *at;) {
        size_t length = 0;
        while (adm_is_letter(at[length]) || adm_is_digit(at[length]) || at[length] == '_') {
            length++;
        }
        const struct adm_symbol *symbol =
            is_argument && length > 0 ? adm_compiler_name(lowering->compiler, at, length)->symbol
                                      : NULL;
        length += length == 0;
        if (symbol && !symbol->array && !symbol->is_real) {
            adm_text_add(text, "%" PRId64, symbol->value.term.offset);
        } else {
            adm_text_add_bytes(text, at, length);
        }
        is_argument |= *at == '<';
        at += length;
    }
}

static void count_unmodelled(const struct adm_kernel *kernel, struct adm_input *input)
{
    for (uint32_t i = 0; i < kernel->count; i++) {
        if (kernel->instructions[i].is_unmodelled) {
            const char *text = adm_kernel_text(kernel, i);
            char mnemonic[sizeof input->unknown_opcodes.opcodes->name] = "";
            memcpy(mnemonic, text, adm_min(adm_label_length(text), sizeof mnemonic - 1));
            struct adm_stream place = {.name = kernel->listing->name,
                                       .line = adm_kernel_statement(kernel, i)->line};
            bool is_cache_control = strstr(mnemonic, "CCTL") != NULL;
            adm_unmodelled_add(is_cache_control ? &input->cache_controls : &input->unknown_opcodes,
                               &place, mnemonic,
                               !is_cache_control && strchr(text, '[') && !strstr(text, " c["));
        }
    }
}

const struct adm_kernel *adm_module_kernel(struct adm_module *module, struct adm_lowering *lowering,
                                           const struct adm_syntax *launch)
{
    struct adm_compiler *compiler = lowering->compiler;
    char name[MAX_NAME_BYTES];
    struct adm_text text = adm_text_over(name, sizeof name);
    spell_name(lowering, launch->name->text, &text);
    const struct adm_label *label = NULL;
    adm_compiler_require(compiler, launch->place,
                         adm_listing_find(&module->listing, name, true, &label, compiler->error));
    struct adm_decoded_kernel *decoded = module->kernels;
    while (decoded && decoded->kernel.label != label) {
        decoded = decoded->next;
    }
    if (!decoded) {
        decoded = adm_compiler_take(compiler, compiler->kept, sizeof *decoded);
        struct adm_kernel *kernel = &decoded->kernel;
        enum adamem_status status =
            adm_kernel_decode(kernel, &module->listing, label, compiler->kept, compiler->error);
        if (status == ADAMEM_OK) {
            status =
                adm_attach_source_lines(kernel, compiler->input, compiler->kept, compiler->error);
        }
        adm_compiler_require(compiler, launch->place, status);
        count_unmodelled(kernel, compiler->input);
        decoded->next = module->kernels;
        module->kernels = decoded;
    }
    return &decoded->kernel;
}
