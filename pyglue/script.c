#include "pyglue/script.h"

#include "elfgen/base/version.h"
#include "pyglue/embed.h"

#include <inttypes.h>

EMBED_TEXT(driver_source, "pyglue/driver.py");

// All that differs from set to set is in the arguments of this one call.
static void print_main_call(FILE *stream, const struct script *script)
{
    fprintf(stream,
            "\n\nif __name__ == \"__main__\":\n"
            "    main(version=\"%s\", folders=%u, free_threaded=%s, checksums={\n",
            DSOFORGE_VERSION, script->folders, script->free_threaded ? "True" : "False");
    for (size_t i = 0; i < script->module_count; i++)
        fprintf(stream, "        \"%s\": 0x%08" PRIx32 ",\n", script->modules[i].name,
                script->modules[i].checksum);
    fputs("    }, lazy=[", stream);
    for (size_t i = 0; i < script->module_count; i++)
        if (script->modules[i].lazy)
            fprintf(stream, "\"%s\", ", script->modules[i].name);
    fputs("])\n", stream);
}

void script_print(FILE *stream, const struct script *script)
{
    fputs(driver_source, stream);
    print_main_call(stream, script);
}
