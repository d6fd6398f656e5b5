// Sixteen bytes at once, on any processor that GCC or clang knows.
#pragma once

#include <cstddef>
#include <cstdint>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace passtime {

using Bytes = signed char __attribute__((vector_size(16)));

// A bit for each byte of a comparison's result, with the first byte's lowest.
inline uint32_t bits_of(Bytes holds) {
#ifdef __SSE2__
    return _mm_movemask_epi8(__m128i(holds));
#else
    uint32_t bits = 0;
    for (size_t at = 0; at < sizeof holds; at++) bits |= uint32_t(holds[at] & 1) << at;
    return bits;
#endif
}

// How many bytes of a comparison's result hold. Not every x86 has an instruction that counts bits.
inline size_t count_of(Bytes holds) {
    using Words = uint64_t __attribute__((vector_size(16)));
    auto ones = Words(-holds);
    return (ones[0] + ones[1]) * 0x0101010101010101 >> 56;
}

}  // namespace passtime
