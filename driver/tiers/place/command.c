#include "driver/tiers/commands.h"

enum status place_command(char *const *words, struct error *error)
{
    (void)words;
    fail(error, "this build cannot run a placement");
    return STATUS_FAILED;
}
