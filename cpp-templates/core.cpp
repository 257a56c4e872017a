// The core of Crow's runtime, with every function under its C name.
#define CROW_INLINE extern "C" __attribute__((nothrow))

@INCLUDES@
@RUNTIME@
