// Between places in anybody's ELF file and lines of its source, through libdwarf. One thread only.
#pragma once

#include "elfgen/base/error.h"
#include "elfgen/base/memory.h"

#include <stdint.h>

// A stretch of code that one line became. The offsets are in the ELF file.
struct located {
    uint64_t start, end;
    const char *file; // as the line table has it, perhaps with folders
    uint32_t line;
};

// Sorted by start.
struct line_map {
    VECTOR(struct located) rows;
};

// The line tables are in `debug_path`, which may be `path` itself. A file without any gives no
// rows, and that is no failure.
bool line_map_read(struct line_map *map, const char *path, const char *debug_path,
                   struct arena *arena, struct error *error);

// NULL if no row holds the offset. For a return address, ask for the byte before it.
const struct located *line_map_find(const struct line_map *map, uint64_t offset);
