// Included before each C++ twin, so that glibc keeps freed memory for it as Crow's runtime has it do.
#include <malloc.h>

[[gnu::constructor]] static void keep_freed_memory() {
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}
