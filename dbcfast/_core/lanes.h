// One SIMD register of floats or doubles, over the vector extensions of GCC, Clang and clang-cl.
// The compiler's target flags pick its width. No algorithm lives here.
#pragma once

#if !defined(__GNUC__) && !defined(__clang__)
#error "dbcfast needs GCC, Clang or, on Windows, clang-cl (the C++ Clang tools of Visual Studio)."
#endif

// PICK names the float or the double form of an intrinsic.
#if defined(__aarch64__)
#include <arm_neon.h>
#define LANE_BYTES 16
#define PICK(name, ...) if constexpr (single) return {name##_f32(__VA_ARGS__)}; else return {name##_f64(__VA_ARGS__)}
#elif defined(__x86_64__)
#include <immintrin.h>
#if defined(__AVX512F__)
#define LANE_BYTES 64
#define X86(name) _mm512_##name
#elif defined(__AVX2__)
#define LANE_BYTES 32
#define X86(name) _mm256_##name
#else
#define LANE_BYTES 16
#define X86(name) _mm_##name
#endif
#define PICK(name, ...) \
    if constexpr (single) return {X86(name##_ps)(__VA_ARGS__)}; else return {X86(name##_pd)(__VA_ARGS__)}
#else
#error "dbcfast runs on x86-64 and 64-bit Arm."
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
#define LANE_REGISTERS 32
#else
#define LANE_REGISTERS 16
#endif
// x86 multiplies unsigned bytes with signed ones.
#if defined(__x86_64__)
#define ROW_BYTE_OFFSET 128
#else
#define ROW_BYTE_OFFSET 0
#endif
#if LANE_BYTES > 16 || defined(__ARM_FEATURE_DOTPROD)
#define HAS_BYTE_PRODUCTS 1
#else
#define HAS_BYTE_PRODUCTS 0
#endif
#define LANE_INLINE inline __attribute__((always_inline))

// Unnamed, so that the linker can never merge the copies built for different instruction sets.
namespace {

typedef int Wholes __attribute__((vector_size(LANE_BYTES)));
typedef long long Words __attribute__((vector_size(LANE_BYTES)));
template <class T> struct Format;
template <> struct Format<float> { using Integer = unsigned; static constexpr int fraction_bits = 23, bias = 127; };
template <> struct Format<double> {
    using Integer = unsigned long long;
    static constexpr int fraction_bits = 52, bias = 1023;
};
template <int... I> struct Indices {};
template <int N, int... I> struct CountTo : CountTo<N - 1, N - 1, I...> {};
template <int... I> struct CountTo<0, I...> : Indices<I...> {};

template <class T> struct Lanes {
    using Integer = typename Format<T>::Integer;
    typedef T Vector __attribute__((vector_size(LANE_BYTES)));
    // With memcpy instead, GCC passes AVX2 registers through the stack, in halves.
    typedef T Unaligned __attribute__((vector_size(LANE_BYTES), aligned(1), may_alias));
    typedef Integer Bits __attribute__((vector_size(LANE_BYTES)));
    using Signed = decltype(Vector{} < Vector{});
    static constexpr int width = LANE_BYTES / sizeof(T), fraction_bits = Format<T>::fraction_bits;
    static constexpr bool single = sizeof(T) == 4;
    // Adding this leaves a number's nearest whole number in the low bits.
    static constexpr T rounder = T(3) * T(Integer(1) << (fraction_bits - 1));
    Vector v;

    static LANE_INLINE Lanes all(T x) { return {x - Vector{}}; }
    static LANE_INLINE Lanes positions() { return {count_up(CountTo<width>{})}; }
    static LANE_INLINE Lanes load(const T* p) { return {*(const Unaligned*)p}; }
    LANE_INLINE void store(T* p) const { *(Unaligned*)p = v; }
    LANE_INLINE T get(int lane) const { return v[lane]; }

    // The first n lanes only, for 0 <= n <= width. The others take `rest`, and their memory is not touched.
    static LANE_INLINE Lanes load_first(const T* p, int n, T rest) {
#if LANE_BYTES == 64
        PICK(mask_loadu, all(rest).v, (1u << n) - 1, p);
#elif LANE_BYTES == 32
        auto wanted = positions().v < all(n).v;
        if constexpr (single) return {wanted ? _mm256_maskload_ps(p, (__m256i)wanted) : all(rest).v};
        else return {wanted ? _mm256_maskload_pd(p, (__m256i)wanted) : all(rest).v};
#else
        Lanes a = all(rest);
        for (int i = 0; i < width; i++) if (i < n) a.v[i] = p[i];
        return a;
#endif
    }
    LANE_INLINE void store_first(T* p, int n) const {
#if LANE_BYTES == 64
        if constexpr (single) _mm512_mask_storeu_ps(p, (1u << n) - 1, v);
        else _mm512_mask_storeu_pd(p, (1u << n) - 1, v);
#else
        for (int i = 0; i < width; i++) if (i < n) p[i] = v[i];
#endif
    }

    LANE_INLINE Lanes operator+(Lanes b) const { return {v + b.v}; }
    LANE_INLINE Lanes operator-(Lanes b) const { return {v - b.v}; }
    LANE_INLINE Lanes operator*(Lanes b) const { return {v * b.v}; }
    LANE_INLINE Lanes operator/(Lanes b) const { return {v / b.v}; }
    LANE_INLINE Lanes abs() const { return {(Vector)((Bits)v & (~Integer(0) >> 1))}; }
    LANE_INLINE Lanes if_less(Lanes b, Lanes yes, Lanes no) const { return {v < b.v ? yes.v : no.v}; }
    LANE_INLINE Lanes if_equal(Lanes b, Lanes yes, Lanes no) const { return {v == b.v ? yes.v : no.v}; }

    // min and max pass over a NaN in b. times_plus is fused wherever the instruction set can fuse it.
#if defined(__aarch64__)
    LANE_INLINE Lanes min(Lanes b) const { PICK(vminnmq, b.v, v); }
    LANE_INLINE Lanes max(Lanes b) const { PICK(vmaxnmq, b.v, v); }
    LANE_INLINE Lanes sqrt() const { PICK(vsqrtq, v); }
    LANE_INLINE Lanes times_plus(Lanes b, Lanes c) const { PICK(vfmaq, c.v, v, b.v); }
#else
    LANE_INLINE Lanes min(Lanes b) const { PICK(min, b.v, v); }
    LANE_INLINE Lanes max(Lanes b) const { PICK(max, b.v, v); }
    LANE_INLINE Lanes sqrt() const { PICK(sqrt, v); }
#if LANE_BYTES > 16
    LANE_INLINE Lanes times_plus(Lanes b, Lanes c) const { PICK(fmadd, v, b.v, c.v); }
#else
    LANE_INLINE Lanes times_plus(Lanes b, Lanes c) const { return {v * b.v + c.v}; }
#endif
#endif

    // Bit i tells whether lane i is at most b's.
    LANE_INLINE unsigned at_most(Lanes b) const {
#if LANE_BYTES == 64
        if constexpr (single) return _mm512_cmp_ps_mask(v, b.v, _CMP_LE_OQ);
        else return _mm512_cmp_pd_mask(v, b.v, _CMP_LE_OQ);
#elif defined(__x86_64__)
        if constexpr (single) return X86(movemask_ps)((Vector)(v <= b.v));
        else return X86(movemask_pd)((Vector)(v <= b.v));
#else
        Bits bits = (Bits)(v <= b.v);
        unsigned mask = 0;
        for (int i = 0; i < width; i++) mask |= bits[i] & (1u << i);
        return mask;
#endif
    }

    // In groups of `size` lanes: the even groups of this and b in turn, or their odd groups in turn.
    LANE_INLINE Lanes even_groups(Lanes b, int size) const { return groups<false>(b, size); }
    LANE_INLINE Lanes odd_groups(Lanes b, int size) const { return groups<true>(b, size); }

    // All lanes but the first, and then b's first.
    LANE_INLINE Lanes shifted(Lanes b) const { return shuffle<1, 0>(b, CountTo<width>{}); }

    // A positive normal number is significand() * 2 ** exponent(), with the first in [sqrt(1/2), sqrt(2)).
    LANE_INLINE Lanes exponent() const {
        return {(Vector)((centred() >> fraction_bits) + (Bits)all(rounder).v) - (rounder + Format<T>::bias)};
    }
    LANE_INLINE Lanes significand() const {
        return {(Vector)((centred() & ((Integer(1) << fraction_bits) - 1)) + root_half())};
    }
    // The nearest whole number n, and 2 ** n, which is 0 at n = -bias and infinite at bias + 1.
    LANE_INLINE Lanes rounded() const { return {(v + (rounder + Format<T>::bias)) - (rounder + Format<T>::bias)}; }
    LANE_INLINE Lanes two_to_rounded() const {
        return {(Vector)((Bits)(v + (rounder + Format<T>::bias)) << fraction_bits)};
    }

    // Lanes of 64 bits can also hold words of bits, or counts of them, which must not pass through float arithmetic.
    static LANE_INLINE Lanes all_bits(const T* p) {
        Integer word;
        __builtin_memcpy(&word, p, sizeof(T));
        return {(Vector)(word + Bits{})};
    }
    LANE_INLINE Lanes if_less_bits(Lanes b, Lanes yes, Lanes no) const {
        return {(Signed)v < (Signed)b.v ? yes.v : no.v};
    }
    LANE_INLINE Lanes plus_differing_bits(Lanes a, Lanes b, bool by_vpopcnt) const {
        return {(Vector)((Bits)v + count_bits((Bits)a.v ^ (Bits)b.v, by_vpopcnt))};
    }
    LANE_INLINE Lanes counts_as_numbers() const { return {(Vector)((Bits)v + (Bits)all(rounder).v) - rounder}; }

    // Lanes of 32 bits can hold four bytes, or a total of their products. If `are_small`, two products fit 16 bits.
    LANE_INLINE Lanes plus_byte_products(Lanes a, Lanes b, bool are_small, bool by_vnni) const {
#if defined(__ARM_FEATURE_DOTPROD)
        return {(Vector)vdotq_s32((int32x4_t)v, (int8x16_t)a.v, (int8x16_t)b.v)};
#elif defined(__aarch64__)
        int8x16_t x = (int8x16_t)a.v, z = (int8x16_t)b.v;
        int32x4_t low = vpaddlq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(z))), high = vpaddlq_s16(vmull_high_s8(x, z));
        return {(Vector)((Wholes)v + (Wholes)vpaddq_s32(low, high))};
#else
        Wholes total = (Wholes)v;
#if LANE_BYTES == 64
        if (by_vnni) { Vector sum = v; __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a.v), "v"(b.v)); return {sum}; }
#endif
#if LANE_BYTES > 16
        if (are_small) {
            Words pairs = X86(maddubs_epi16)((Words)a.v, (Words)b.v);
            // With a plain sum, GCC keeps each total twice, as floats and as whole numbers.
            Vector sum = v;
            __asm__("vpaddd %1, %0, %0" : "+v"(sum) : "v"(X86(madd_epi16)(pairs, X86(set1_epi16)(1))));
            return {sum};
        }
#endif
        Words x = (Words)a.v, z = (Words)b.v;
        total += (Wholes)X86(madd_epi16)(x & X86(set1_epi16)(255), X86(srai_epi16)(X86(slli_epi16)(z, 8), 8));
        return {(Vector)(total + (Wholes)X86(madd_epi16)(X86(srli_epi16)(x, 8), X86(srai_epi16)(z, 8)))};
#endif
    }
    LANE_INLINE Lanes whole_as_numbers() const { return {__builtin_convertvector((Signed)v, Vector)}; }
    // The low byte of each lane's whole number.
    LANE_INLINE void store_bytes(unsigned char* p) const {
        Bits wholes = (Bits)(v + rounder);
#if LANE_BYTES == 64
        __m128i low = single ? _mm512_cvtepi32_epi8((Words)wholes) : _mm512_cvtepi64_epi8((Words)wholes);
        __builtin_memcpy(p, &low, width);
#elif LANE_BYTES == 32
        Wholes low = (Wholes)_mm256_shuffle_epi8((Words)wholes, _mm256_set1_epi32(single ? 0x0C080400 : 0x0800));
        for (int half = 0; half < 2; half++) {
            int four = low[4 * half];
            __builtin_memcpy(p + half * width / 2, &four, width / 2);
        }
#else
        for (int i = 0; i < width; i++) p[i] = wholes[i];
#endif
    }

private:
    static LANE_INLINE Bits count_bits(Bits x, bool by_vpopcnt) {
#if defined(__aarch64__)
        return (Bits)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8((uint8x16_t)x))));
#else
#if LANE_BYTES == 64
        // In assembly, since the build's flags must not let the compiler use it on CPUs that lack it.
        if (by_vpopcnt) { __asm__("vpopcntq %0, %0" : "+v"(x)); return x; }
#endif
        constexpr Integer nibbles = ~Integer(0) / 17;
#if LANE_BYTES == 16
        x -= x >> 1 & ~Integer(0) / 3;
        x = (x & ~Integer(0) / 5) + (x >> 2 & ~Integer(0) / 5);
        return (Bits)_mm_sad_epu8((Words)((x + (x >> 4)) & nibbles), Words{});
#else
        // Each 16 bytes of the table hold the counts of 0 to 15.
        Words table = 0x0302020102010100 + ((Words)count_up_words(CountTo<LANE_BYTES / 8>{}) & 1) * 0x0101010101010101;
        Words low = X86(shuffle_epi8)(table, (Words)(x & nibbles));
        return (Bits)X86(sad_epu8)(low + X86(shuffle_epi8)(table, (Words)(x >> 4 & nibbles)), Words{});
#endif
#endif
    }
    template <int... I> static LANE_INLINE Bits count_up_words(Indices<I...>) { return Bits{I...}; }
    static LANE_INLINE Bits root_half() { return (Bits)all(T(0.70710678118654752)).v; }
    LANE_INLINE Bits centred() const { return (Bits)v + ((Bits)all(1).v - root_half()); }
    template <int... I> static LANE_INLINE Vector count_up(Indices<I...>) { return Vector{T(I)...}; }
    template <bool odd, int size = 1> LANE_INLINE Lanes groups(Lanes b, int wanted) const {
        if constexpr (2 * size < width) if (wanted > size) return groups<odd, 2 * size>(b, wanted);
        return shuffle<odd * size, size>(b, CountTo<width>{});
    }
    template <int from, int size, int... I> LANE_INLINE Lanes shuffle(Lanes b, Indices<I...>) const {
#if defined(__clang__)
        return {__builtin_shufflevector(v, b.v, (from + I + (I & size ? width - size : 0))...)};
#else
        return {__builtin_shuffle(v, b.v, Bits{(from + I + (I & size ? width - size : 0))...})};
#endif
    }
};

}  // namespace
