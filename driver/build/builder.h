// What the files that write a set share.
#pragma once

#include "driver/build/build.h"
#include "elfgen/output.h"

struct worker {
    struct arena arena; // for the file at hand
    uint8_t *buffer;    // of its sink
};

struct builder {
    const struct plan *plan;
    const struct build_request *request;
    struct built_set *set;
    struct worker *workers;
    uint32_t *checksums; // of the modules
};

// Lists a file, which is yet to be written. Not for workers: the list may move.
struct built_file *add_file(struct builder *builder, const char *name, enum file_role role);

// A file that is being written.
struct destination {
    const struct builder *builder;
    struct built_file *file;
    int descriptor;
};

bool destination_open(struct destination *destination, const struct builder *builder,
                      struct built_file *file, struct error *error);
bool destination_close(struct destination *destination, bool ok, struct error *error);

// A run of bytes in a destination, and their CRC so far. It is the context of write_piece.
struct piece {
    const struct destination *destination;
    uint32_t crc32;
};

sink_drain write_piece;

// These fill in the file's sizes and CRC. With ALL_WORKERS, they all take spans of the one file.
#define ALL_WORKERS UINT32_MAX
bool write_image(const struct builder *builder, unsigned worker, const struct image *image,
                 struct built_file *file, struct error *error);
bool write_bytes(const struct builder *builder, const void *bytes, size_t size,
                 struct built_file *file, struct error *error);

uint8_t *worker_buffer(const struct builder *builder, unsigned worker);

bool write_objects(struct builder *builder, struct error *error);
bool write_programs(struct builder *builder, struct error *error);
