// zlib's own loop would cost more than writing the bytes does. The method is Intel's, from "Fast
// CRC Computation for Generic Polynomials Using PCLMULQDQ": multiplying 16 bytes by a power of x
// moves them forward in the message without changing its remainder, so a long message folds into
// a short one, which zlib finishes.
#include "elfgen/base/crc32.h"

#include <zlib.h>

#if defined(__x86_64__)
#include <immintrin.h>

enum { BLOCK = 128 };

// x^(1024+32) and x^(1024-32) modulo the polynomial, bit-reflected: a move by one block.
#define FORWARD_LOW 0x1e88ef372
#define FORWARD_HIGH 0x14a7fe880

__attribute__((target("avx2,vpclmulqdq"))) static void
fold_wide(uint8_t folded[BLOCK], const uint8_t *bytes, size_t blocks)
{
    const __m256i forward = _mm256_set_epi64x(FORWARD_HIGH, FORWARD_LOW, FORWARD_HIGH, FORWARD_LOW);
    __m256i lanes[BLOCK / 32];
    __builtin_memcpy(lanes, folded, BLOCK);
    for (; blocks; blocks--, bytes += BLOCK) {
#pragma GCC unroll 4
        for (int i = 0; i < BLOCK / 32; i++)
            lanes[i] = _mm256_clmulepi64_epi128(lanes[i], forward, 0x00) ^
                       _mm256_clmulepi64_epi128(lanes[i], forward, 0x11) ^
                       _mm256_loadu_si256((const __m256i *)bytes + i);
    }
    __builtin_memcpy(folded, lanes, BLOCK);
}

__attribute__((target("pclmul"))) static void fold_narrow(uint8_t folded[BLOCK],
                                                          const uint8_t *bytes, size_t blocks)
{
    const __m128i forward = _mm_set_epi64x(FORWARD_HIGH, FORWARD_LOW);
    __m128i lanes[BLOCK / 16];
    __builtin_memcpy(lanes, folded, BLOCK);
    for (; blocks; blocks--, bytes += BLOCK) {
#pragma GCC unroll 8
        for (int i = 0; i < BLOCK / 16; i++)
            lanes[i] = _mm_clmulepi64_si128(lanes[i], forward, 0x00) ^
                       _mm_clmulepi64_si128(lanes[i], forward, 0x11) ^
                       _mm_loadu_si128((const __m128i *)bytes + i);
    }
    __builtin_memcpy(folded, lanes, BLOCK);
}

// Takes in whole blocks, and returns how many bytes that was.
static size_t fold(uint32_t *crc, const uint8_t *bytes, size_t size)
{
    size_t blocks = size / BLOCK;
    if (blocks < 2 || !__builtin_cpu_supports("pclmul"))
        return 0;
    uint8_t folded[BLOCK];
    __builtin_memcpy(folded, bytes, BLOCK);
    for (int i = 0; i < 4; i++)
        folded[i] ^= (uint8_t)(~*crc >> 8 * i);
    if (__builtin_cpu_supports("vpclmulqdq") && __builtin_cpu_supports("avx2"))
        fold_wide(folded, bytes + BLOCK, blocks - 1);
    else
        fold_narrow(folded, bytes + BLOCK, blocks - 1);
    *crc = (uint32_t)crc32_z(UINT32_MAX, folded, BLOCK);
    return blocks * BLOCK;
}

// Sam Russell's "Chorba" needs no multiplier. The polynomial divides x^300 + x^155 + x^117 + x^89
// + 1, and still does with x^256 for x. So a word of 256 bits can be dropped, once it is added to
// the words 145, 183, 211 and 300 places on. A ring holds the last lap of dropped words.
enum { LAP = 300, HIGH = 155, MIDDLE = 117, LOW = 89, LAP_BYTES = LAP * 32, FEWEST_LAPS = 4 };

typedef uint32_t word __attribute__((vector_size(32), aligned(1), may_alias));

// Between `from` and `to`, none of the terms passes the ring's end.
static inline void add_stretch(word *ring, const word *lap, int from, int to)
{
    const word *high = ring + (from + HIGH) % LAP, *middle = ring + (from + MIDDLE) % LAP;
    const word *low = ring + (from + LOW) % LAP;
#pragma GCC unroll 4
    for (int i = 0; i < to - from; i++)
        ring[from + i] ^= lap[from + i] ^ high[i] ^ middle[i] ^ low[i];
}

// The last lap stays, and so its words are added to no others.
__attribute__((target("avx2"), flatten)) static void drop_laps(word *ring, const word *lap,
                                                               size_t laps)
{
    for (; laps > 1; laps--, lap += LAP) {
        add_stretch(ring, lap, 0, LAP - HIGH);
        add_stretch(ring, lap, LAP - HIGH, LAP - MIDDLE);
        add_stretch(ring, lap, LAP - MIDDLE, LAP - LOW);
        add_stretch(ring, lap, LAP - LOW, LAP);
    }
    for (int i = 0; i < LAP; i++) {
        ring[i] ^= lap[i];
        if (i + HIGH < LAP)
            ring[i] ^= ring[i + HIGH];
        if (i + MIDDLE < LAP)
            ring[i] ^= ring[i + MIDDLE];
        if (i + LOW < LAP)
            ring[i] ^= ring[i + LOW];
    }
}

// As fold, in whole laps. Processors with AVX-512 tend to have multipliers that are as fast.
static size_t fold_sparsely(uint32_t *crc, const uint8_t *bytes, size_t size)
{
    size_t laps = size / LAP_BYTES;
    if (laps < FEWEST_LAPS || !__builtin_cpu_supports("avx2") || __builtin_cpu_supports("avx512f"))
        return 0;
    _Alignas(32) word ring[LAP] = {{~*crc}};
    drop_laps(ring, (const word *)bytes, laps);
    *crc = crc32_update(UINT32_MAX, ring, sizeof ring);
    return laps * LAP_BYTES;
}
#endif

uint32_t crc32_update(uint32_t crc, const void *bytes, size_t size)
{
    size_t done = 0;
#if defined(__x86_64__)
    done = fold_sparsely(&crc, bytes, size);
    done += fold(&crc, (const uint8_t *)bytes + done, size - done);
#endif
    return size == done ? crc : (uint32_t)crc32_z(crc, (const uint8_t *)bytes + done, size - done);
}

uint32_t crc32_join(uint32_t first, uint32_t second, uint64_t second_size)
{
    return (uint32_t)crc32_combine(first, second, (z_off_t)second_size);
}
