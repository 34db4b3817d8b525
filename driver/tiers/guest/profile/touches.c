#include "driver/tiers/guest/profile/touches.h"

#include "driver/tiers/guest/profile/probes.h"
#include "driver/tiers/guest/profile/regions.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// On x86-64 the kernel flushes a process's whole TLB rather than more than 33 pages.
enum { FLUSH_SIZE = 64 << 12 };

static int mappings, marks;
static char *flush_pages;
static uint64_t touched[MOST_REGIONS];

// The thread's own entries in /proc, which outlast the main thread's.
bool touches_open(void)
{
    mappings = open("/proc/thread-self/smaps", O_RDONLY);
    marks = open("/proc/thread-self/clear_refs", O_WRONLY);
    flush_pages = mmap(NULL, FLUSH_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return mappings >= 0 && marks >= 0 && flush_pages != MAP_FAILED;
}

// A page that is still in the TLB is used without being marked again, and clear_refs leaves it
// there. Its value 4 would flush it, but also makes the next store to every page fault.
static void clear_marks(void)
{
    static const char anonymous_pages = '2';
    if (write(marks, &anonymous_pages, 1) != 1)
        return;
    mprotect(flush_pages, FLUSH_SIZE, PROT_NONE);
    mprotect(flush_pages, FLUSH_SIZE, PROT_READ | PROT_WRITE);
}

struct reader {
    char *at;
    char text[2 * PATH_MAX];
};

static const char *next_line(struct reader *reader)
{
    char *end;
    while (!(end = strchr(reader->at, '\n'))) {
        size_t kept = strlen(reader->at);
        reader->at = memmove(reader->text, reader->at, kept);
        ssize_t size = read(mappings, reader->text + kept, sizeof reader->text - kept - 1);
        if (size <= 0)
            return NULL;
        reader->text[kept + size] = '\0';
    }
    const char *line = reader->at;
    reader->at = end + 1;
    return line;
}

// The program may have split a region into several mappings, with mprotect or madvise.
static void count_marks(size_t count)
{
    static const char label[] = "Referenced:";
    size_t index = 0;
    bool inside = false;
    memset(touched, 0, count * sizeof *touched);
    lseek(mappings, 0, SEEK_SET);
    struct reader reader = {.at = reader.text};
    for (const char *line; index < count && (line = next_line(&reader));) {
        if (inside && *line == *label && strncmp(line, label, strlen(label)) == 0) {
            touched[index] += strtoull(line + strlen(label), NULL, 10) << 10;
        } else if (*line < 'A' || *line > 'Z') {
            const char *start = (const char *)strtoull(line, NULL, 16);
            while (index < count && start >= regions[index].start + regions[index].size)
                index++;
            inside = index < count && start >= regions[index].start;
        }
    }
}

void touches_look(void)
{
    static float stored_share[MOST_REGIONS];
    sites_lock();
    size_t count = region_count;
    sites_unlock();
    count_marks(count);
    probes_compare(touched, stored_share, count);
    clear_marks();

    sites_lock();
    for (size_t i = 0; i < count; i++) {
        double lines = (double)touched[i] / LINE_SIZE;
        regions[i].site->loads += lines;
        regions[i].site->stores += lines * stored_share[i];
    }
    sites_unlock();
}
