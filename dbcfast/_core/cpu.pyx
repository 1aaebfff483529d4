"""Which instruction sets this CPU and its operating system offer. Built with no vector flags."""

cdef extern from *:
    """
    #if defined(_WIN32) && defined(__x86_64__)
    #include <windows.h>
    #define HAS_AVX2 IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)
    #define HAS_AVX512 IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE)
    #elif defined(__x86_64__)
    #define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    #define HAS_AVX512 (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
    #else
    #define HAS_AVX2 0
    #define HAS_AVX512 0
    #endif
    #if defined(__x86_64__)
    #include <cpuid.h>
    static unsigned later_features() { unsigned a, b, c = 0, d; __get_cpuid_count(7, 0, &a, &b, &c, &d); return c; }
    #else
    static unsigned later_features() { return 0; }
    #endif
    """
    unsigned later_features()
    bint HAS_AVX2
    bint HAS_AVX512

# Not every CPU with AVX-512 counts the bits of a whole register, or adds up products of bytes.
COUNTS_BITS, HAS_VNNI = bool(later_features() >> 14 & 1), bool(later_features() >> 11 & 1)


def levels():
    """From slowest to fastest."""
    return ["baseline"] + ["avx2"] * (HAS_AVX2 != 0) + ["avx512"] * (HAS_AVX512 != 0)
