// The core of Crow's runtime, with every function under its C name.
#if defined(__OPTIMIZE__) && defined(__clang__)
#define CROW_INLINE extern "C" __attribute__((nothrow, always_inline))
#else
#define CROW_INLINE extern "C" __attribute__((nothrow))
#endif

@INCLUDES@
@RUNTIME@
