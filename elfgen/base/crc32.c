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
#endif

uint32_t crc32_update(uint32_t crc, const void *bytes, size_t size)
{
    size_t done = 0;
#if defined(__x86_64__)
    done = fold(&crc, bytes, size);
#endif
    return size == done ? crc : (uint32_t)crc32_z(crc, (const uint8_t *)bytes + done, size - done);
}

uint32_t crc32_join(uint32_t first, uint32_t second, uint64_t second_size)
{
    return (uint32_t)crc32_combine(first, second, (z_off_t)second_size);
}
