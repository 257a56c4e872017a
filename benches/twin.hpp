// Included before each C++ twin, to give it the compiler's options and the allocator's settings that Crow gives itself.
#pragma GCC optimize("align-loops=64,peel-loops,vect-cost-model=dynamic")
#include <malloc.h>

[[gnu::constructor]] static void keep_freed_memory() {
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}
