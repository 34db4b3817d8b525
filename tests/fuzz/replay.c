// Stands in for libFuzzer in the ordinary build: gives each file to a target, once.
#include "elfgen/base/memory.h"
#include "tests/fuzz/fuzz.h"

#include <sys/stat.h>

static bool replay(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    struct stat status;
    size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    uint8_t *bytes = must_malloc(size);
    bool ok = fread(bytes, 1, size, file) == size;
    if (ok)
        LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
    fclose(file);
    return ok;
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        fprintf(stderr, "%s\n", words[i]);
        if (!replay(words[i])) {
            perror(words[i]);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
