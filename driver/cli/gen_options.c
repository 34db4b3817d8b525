#include "driver/cli/gen_options.h"

#include "driver/cli/options.h"
#include "elfgen/base/numbers.h"
#include "elfgen/base/parallel.h"

enum { MOST_WORKERS = 4096 };

#define AT(member) offsetof(struct gen_options, member)

static const struct field run_fields[] = {
    {"output", NULL, FIELD_TEXT, AT(folder), "DIR", "the folder; an earlier set in it is replaced",
     .letter = 'o'},
    {"preset", NULL, FIELD_CHOICE, AT(preset), "NAME", "start from", .choices = preset_names},
    {"jobs", NULL, FIELD_COUNT, AT(workers), "N", "threads (default: the cores available)", 'j',
     .least = 1, .most = MOST_WORKERS},
    {"dry-run", NULL, FIELD_FLAG, AT(dry_run), .help = "print the report and write nothing"},
    {"json", NULL, FIELD_FLAG, AT(json), .help = "print the report as JSON"},
    {"time", NULL, FIELD_FLAG, AT(time), .help = "add the time of each phase to the report"},
    {"help", NULL, FIELD_FLAG, AT(help), .help = "print this text", 'h'},
    {0},
};

#define GROUPS(run, spec)                                                                          \
    (struct option_group[])                                                                        \
    {                                                                                              \
        {"Options", run_fields, run}, {"The set", spec_fields, spec}, {0},                         \
    }

void gen_options_explain(void)
{
    puts("Usage: dsoforge gen [FILES [FUNCTIONS]] [OPTIONS] -o DIR\n"
         "\n"
         "Writes a set of shared libraries, with the programs that load it under MPI.");
    options_explain(stdout, GROUPS(NULL, NULL));
    puts("\n"
         "A SIZE is bytes, or has a unit: 619.4MB, 2 gb, 1.5GiB. Each is met to the byte over\n"
         "the generated libraries. What you give holds, and the rest is chosen to fit.\n"
         "Options override a preset, wherever they stand; --no-FLAG turns a flag off.\n"
         "\n"
         "Examples:\n"
         "  dsoforge gen 20 100 -e -u 5 100 -o set\n"
         "  dsoforge gen --total 50MB -o set\n"
         "  dsoforge gen --preset llnl --debug 0 -o set");
}

// The first pass has found the preset. A second lays the same words over it, so their order is
// of no account.
static bool override_preset(struct gen_options *options, char *const *words, struct error *error)
{
    struct spec given = options->spec;
    options->spec = spec_preset((enum preset)options->preset);
    // The preset's total belongs to its own five parts.
    if (spec_has_targets(&given))
        options->spec.targets.of[SIZE_TOTAL] = UNSET;
    // A stripped library has neither table.
    if (given.targets.of[SIZE_SYMTAB] == 0)
        options->spec.targets.of[SIZE_STRTAB] = UNSET;
    return options_parse("gen", GROUPS(options, &options->spec), words, error);
}

bool gen_options_parse(struct gen_options *options, char *const *words, struct error *error)
{
    *options = (struct gen_options){
        .spec = spec_defaults(),
        .preset = UNSET,
        .workers = min_u64(usable_cores(), MOST_WORKERS),
    };
    if (!options_parse("gen", GROUPS(options, &options->spec), words, error))
        return false;
    if (options->help)
        return true;
    if (options->preset != UNSET && !override_preset(options, words, error))
        return false;
    if (!spec_check(&options->spec, error))
        return false;
    return options->folder || options->dry_run ||
           fail(error, "no output folder; add -o DIR, or --dry-run to see the sizes only");
}
