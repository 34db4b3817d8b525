#include "driver/tiers/commands.h"

enum status advise_command(char *const *words, struct error *error)
{
    (void)words;
    fail(error, "this build has no `tiers advise`");
    return STATUS_FAILED;
}
