// Random bytes seldom leave a text well-formed, and so seldom reach the planner. Every other
// mutation of a text therefore exchanges one of its numbers for one near a power of two or ten.
#include "elfgen/base/random.h"
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <inttypes.h>

// libFuzzer's own.
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static uint64_t edge_number(unsigned seed)
{
    uint64_t number = 1, base = keyed(seed, 2) % 2 ? 2 : 10;
    uint64_t most_steps = keyed(seed, 3) % (base == 2 ? 45 : 14) + 1;
    for (uint64_t steps = keyed(seed, 4) % most_steps; steps; steps--)
        number *= base;
    return number + keyed(seed, 5) % 3 - 1;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    char digits[24];
    if (!size || size + sizeof digits > room || keyed(seed, 0) % 2 || memchr(bytes, '\0', size))
        return LLVMFuzzerMutate(bytes, size, room);
    size_t start = keyed(seed, 1) % size;
    while (start < size && !isdigit(bytes[start]))
        start++;
    size_t end = start;
    while (start && isdigit(bytes[start - 1]))
        start--;
    while (end < size && isdigit(bytes[end]))
        end++;
    size_t length = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, edge_number(seed));
    memmove(bytes + start + length, bytes + end, size - end);
    memcpy(bytes + start, digits, length);
    return start + length + size - end;
}
