#include "driver/cli/program.h"

static enum status run_command(char *const *words, struct error *error)
{
    (void)words;
    fail(error, "not written");
    return STATUS_FAILED;
}

int main(int argc, char **argv)
{
    return program_main(run_command, argc, argv);
}
