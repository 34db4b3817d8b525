#include "driver/tiers/commands.h"

enum status profile_command(char *const *words, struct error *error)
{
    (void)words;
    fail(error, "this build has no `tiers profile`");
    return STATUS_FAILED;
}
