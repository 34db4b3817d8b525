// Does what a sampler that protects pages, or shares descriptors and signals, would upset.
#undef NDEBUG
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 1 << 20, PAGE = 4096, TURNS = 50 };

static char *block;
static volatile sig_atomic_t faults;

static void unprotect(int number)
{
    (void)number;
    faults++;
    mprotect(block, SIZE, PROT_READ | PROT_WRITE);
}

static void read_and_fault(void)
{
    signal(SIGSEGV, unprotect);
    for (int turn = 0; turn < TURNS; turn++) {
        int zeros = open("/dev/zero", O_RDONLY);
        assert(zeros == 3 && read(zeros, block, SIZE) == SIZE && close(zeros) == 0);
        assert(mprotect(block, SIZE, PROT_NONE) == 0 && usleep(3000) == 0);
        ((volatile char *)block)[turn * PAGE] = 1;
    }
    assert(faults == TURNS);
}

static void wait_for_own_signal(void)
{
    sigset_t own;
    int number;
    sigemptyset(&own);
    sigaddset(&own, SIGUSR1);
    sigprocmask(SIG_BLOCK, &own, NULL);
    kill(getpid(), SIGUSR1);
    assert(sigwait(&own, &number) == 0);
}

static void *churn(void *unused)
{
    for (size_t i = 0; i < 4000; i++) {
        char *fresh = calloc(PAGE + i, 3);
        assert(fresh && !fresh[i] && !fresh[3 * PAGE - 1]);
        fresh = realloc(memset(fresh, 7, 3 * PAGE), 5 * PAGE + 9 * i);
        assert(fresh && fresh[3 * PAGE - 1] == 7);
        free(fresh);
    }
    return unused;
}

static void fork_beside_threads(void)
{
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int turn = 0, status; turn < 10; turn++) {
        if (fork() == 0) {
            free(memset(block, 9, SIZE));
            exit(!malloc(SIZE));
        }
        assert(wait(&status) > 0 && status == 0 && block[SIZE - 1] == 0);
    }
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

int main(void)
{
    closefrom(3);
    block = aligned_alloc(PAGE, SIZE);
    read_and_fault();
    wait_for_own_signal();
    fork_beside_threads();
    assert(!malloc((size_t)1 << 46) && !realloc(block, (size_t)1 << 62));
    puts("undisturbed");
    pthread_exit(NULL);
}
