cdef extern from "lanes.h" nogil:
    enum:
        LANE_BYTES
        LANE_REGISTERS
        ROW_BYTE_OFFSET
        HAS_BYTE_PRODUCTS

    cppclass Lanes[T]:
        @staticmethod
        Lanes[T] all(T x)

        @staticmethod
        Lanes[T] positions()

        @staticmethod
        Lanes[T] load(const T* source)

        @staticmethod
        Lanes[T] load_first(const T* source, int n, T rest)

        @staticmethod
        Lanes[T] all_bits(const T* word)

        void store(T* target)
        void store_first(T* target, int n)
        T get(int lane)
        Lanes[T] operator+(Lanes[T] b)
        Lanes[T] operator-(Lanes[T] b)
        Lanes[T] operator*(Lanes[T] b)
        Lanes[T] operator/(Lanes[T] b)
        Lanes[T] abs()
        Lanes[T] sqrt()
        Lanes[T] min(Lanes[T] b)
        Lanes[T] max(Lanes[T] b)
        Lanes[T] times_plus(Lanes[T] b, Lanes[T] c)
        Lanes[T] if_less(Lanes[T] b, Lanes[T] yes, Lanes[T] no)
        Lanes[T] if_equal(Lanes[T] b, Lanes[T] yes, Lanes[T] no)
        unsigned at_most(Lanes[T] b)
        Lanes[T] even_groups(Lanes[T] b, int size)
        Lanes[T] odd_groups(Lanes[T] b, int size)
        Lanes[T] shifted(Lanes[T] b)
        Lanes[T] exponent()
        Lanes[T] significand()
        Lanes[T] rounded()
        Lanes[T] two_to_rounded()
        Lanes[T] if_less_bits(Lanes[T] b, Lanes[T] yes, Lanes[T] no)
        Lanes[T] plus_differing_bits(Lanes[T] a, Lanes[T] b, bint by_vpopcnt)
        Lanes[T] counts_as_numbers()
        Lanes[T] plus_byte_products(Lanes[T] a, Lanes[T] b, bint are_small, bint by_vnni)
        Lanes[T] whole_as_numbers()
        void store_bytes(unsigned char* target)

    int lowest_bit "__builtin_ctzll"(unsigned long long bits)
    int count_bits "__builtin_popcountll"(unsigned long long bits)
    void prefetch "__builtin_prefetch"(const void* address)
