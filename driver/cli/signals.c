#include "driver/cli/signals.h"

#include "elfgen/base/memory.h"

#include <signal.h>

static atomic_int caught;

static void note_signal(int number)
{
    caught = number;
}

const atomic_int *signals_catch(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction noting = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, inherited;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        // What nohup has set aside stays so.
        if (sigaction(endings[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(endings[i], &noting, NULL);
    }
    // A write past `ulimit -f` then fails like any other.
    signal(SIGXFSZ, SIG_IGN);
    return &caught;
}

void signals_pass_on(void)
{
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
