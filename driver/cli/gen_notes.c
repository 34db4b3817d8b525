#include "driver/cli/gen_notes.h"

#include "driver/build/build.h"
#include "driver/cli/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t most_mappings(void)
{
    char line[32] = "65530"; // Linux's default
    FILE *file = fopen("/proc/sys/vm/max_map_count", "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    return strtoull(line, NULL, 10);
}

// One for each segment, and one more for variables in .bss.
static void warn_of_mappings(const struct plan *plan)
{
    enum { SEGMENTS = 5, OF_THE_PROGRAM = 500 };
    uint64_t mappings = OF_THE_PROGRAM, most = most_mappings();
    for (uint32_t i = 0; i < plan->workload.count; i++)
        mappings += SEGMENTS + (plan->workload.libraries[i].bulk.variables > 1);
    if (most && mappings > most)
        fprintf(stderr,
                "dsoforge: warning: one process cannot map this set here, since it takes about %s "
                "mappings and vm.max_map_count is %s; raise that with sysctl to load it all\n",
                with_commas(mappings).text, with_commas(most).text);
}

static void report_miss(const struct miss *miss)
{
    const char *separator = ":";
    fprintf(stderr, "dsoforge: note: %s cannot be as small as its model", miss->file);
    for (int kind = 0; kind < SIZE_CLASSES; kind++)
        if (miss->result.of[kind] != miss->wanted.of[kind]) {
            fprintf(stderr, "%s %s %+" PRId64, separator, size_class_name(kind),
                    (int64_t)(miss->result.of[kind] - miss->wanted.of[kind]));
            separator = ",";
        }
    fputs(" bytes\n", stderr);
}

void gen_print_notes(const struct plan *plan, const char *folder)
{
    const struct spec *spec = &plan->spec;
    warn_of_mappings(plan);
    if (spec->libc == LIBC_MUSL && spec->relr)
        fputs("dsoforge: note: musl reads --relr from 1.2.4 on, and an older one crashes\n",
              stderr);
    if (spec->libc == LIBC_MUSL && spec->tls && spec->tls_model == TLS_INITIAL_EXEC)
        fputs(
            "dsoforge: note: musl opens no library with initial-exec TLS, so only `linked` runs\n",
            stderr);
    for (uint32_t i = 0; i < plan->summary.miss_count; i++)
        report_miss(&plan->summary.misses[i]);
    if (spec->search_by == SEARCH_ENV && folder)
        fprintf(stderr,
                "dsoforge: note: source %s/" ENVIRONMENT_SCRIPT
                " in bash to set LD_LIBRARY_PATH for this set\n",
                folder);
}
