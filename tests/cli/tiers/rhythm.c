// Four objects of one size class, used in known rhythms that any sampler can follow.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 1 << 20, STEPS = 24, LINE = 64, STEP_MICROSECONDS = 25000 };

int main(void)
{
    volatile char *loaded = malloc(SIZE), *stored = malloc(SIZE + 1), *idle = malloc(SIZE + 2);
    memset((char *)loaded, 1, SIZE);
    memset((char *)idle, 1, SIZE);
    for (int step = 1; step <= STEPS; step++) {
        volatile char *brief = malloc(SIZE + 3);
        for (size_t at = 0; at < SIZE; at += LINE) {
            brief[at] = loaded[at];
            if (step % 3 == 0)
                stored[at] = (char)step;
        }
        free((char *)brief);
        usleep(STEP_MICROSECONDS);
    }
    return idle[0] - 1;
}
