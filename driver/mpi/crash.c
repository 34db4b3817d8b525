#include "driver/mpi/crash.h"

#include "driver/mpi/job.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static const char *const signal_names[NSIG] = {
    [SIGSEGV] = "SIGSEGV", [SIGBUS] = "SIGBUS",   [SIGILL] = "SIGILL",
    [SIGFPE] = "SIGFPE",   [SIGABRT] = "SIGABRT", [SIGTRAP] = "SIGTRAP",
};

static const char *_Atomic current_activity;
static char prefix[64]; // formatted beforehand, since a handler must not call printf

const char *crash_note_activity(const char *activity)
{
    return atomic_exchange(&current_activity, activity);
}

static struct iovec piece(const char *text)
{
    return (struct iovec){(void *)text, strlen(text)};
}

static void report_crash(int number)
{
    const char *activity = current_activity;
    if (activity) {
        const struct iovec line[] = {piece(prefix), piece(signal_names[number]), piece(" while "),
                                     piece(activity), piece("\n")};
        ssize_t written = writev(STDERR_FILENO, line, sizeof line / sizeof *line);
        (void)written;
    }
    // The handler has been reset, so the launcher and the core file see the true cause.
    raise(number);
}

void crash_install_handlers(void)
{
    // A call bound to the wrong function can recurse until the stack is gone.
    static char spare_stack[64 * 1024];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);

    snprintf(prefix, sizeof prefix, "dsoforge: rank %d: crashed with ", job_rank());
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (int number = 1; number < NSIG; number++)
        if (signal_names[number])
            sigaction(number, &action, NULL);
}
