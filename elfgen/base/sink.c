#include "elfgen/base/sink.h"

#include "elfgen/base/numbers.h"

#include <string.h>

static uint8_t *next_boundary(const struct sink *sink)
{
    return sink->buffer + (SINK_WINDOW - sink->position % SINK_WINDOW);
}

struct sink sink_open(uint8_t *buffer, uint64_t position, sink_drain *drain, void *context,
                      struct error *error)
{
    struct sink sink = {.position = position, .drain = drain, .context = context, .error = error};
    sink.at = sink.buffer = buffer;
    sink.limit = next_boundary(&sink);
    return sink;
}

static void drain(struct sink *sink, size_t size)
{
    if (size && sink->drain && !sink->failed)
        sink->failed = !sink->drain(sink->context, sink->buffer, size, sink->position, sink->error);
    size_t rest = (size_t)(sink->at - sink->buffer) - size;
    memmove(sink->buffer, sink->buffer + size, rest);
    sink->position += size;
    sink->at = sink->buffer + rest;
    sink->limit = next_boundary(sink);
}

void sink_make_room(struct sink *sink)
{
    size_t past_boundary = sink_position(sink, sink->at) % SINK_WINDOW;
    drain(sink, (size_t)(sink->at - sink->buffer) - past_boundary);
}

bool sink_close(struct sink *sink)
{
    drain(sink, (size_t)(sink->at - sink->buffer));
    return !sink->failed;
}

void sink_write(struct sink *sink, const void *bytes, size_t size)
{
    for (const uint8_t *from = bytes; size;) {
        uint8_t *at = sink_room(sink);
        size_t piece = min_u64(size, (size_t)(sink->limit - at));
        sink_keep(sink, (uint8_t *)memcpy(at, from, piece) + piece);
        from += piece;
        size -= piece;
    }
}

void sink_repeat(struct sink *sink, uint8_t byte, uint64_t count)
{
    // Padding can be terabytes, which would keep a failure waiting.
    while (count && !sink->failed) {
        uint8_t *at = sink_room(sink);
        size_t piece = min_u64(count, (size_t)(sink->limit - at));
        sink_keep(sink, (uint8_t *)memset(at, byte, piece) + piece);
        count -= piece;
    }
}

uint8_t *sink_ring(struct sink *sink, uint8_t *at, const uint8_t *ring, size_t period, size_t from,
                   uint64_t size)
{
    sink_keep(sink, at);
    for (; size; from = 0) {
        size_t piece = min_u64(size, period - from);
        sink_write(sink, ring + from, piece);
        size -= piece;
    }
    return sink_room(sink);
}
