// Build modes, the macros that mark the runtime's functions, and the number types. Every program gets all of this.
#pragma once

#ifndef CROW_LINKAGE
#define CROW_LINKAGE extern "C"
#endif

// Without exceptions, a library's panic aborts.
#if defined(CROW_LIBRARY) && defined(__cpp_exceptions)
#define CROW_UNWINDS
#endif

#if defined(__linux__) && __SIZEOF_POINTER__ == 4 && !defined(_FILE_OFFSET_BITS)
#define _FILE_OFFSET_BITS 64
#endif

// A program never unwinds. Saying so spares it landing pads, and with them the C++ library.
#ifdef CROW_LIBRARY
#define CROW_NOTHROW
#else
#define CROW_NOTHROW __attribute__((nothrow))
#endif

// Forced inlining would make an unoptimised build much slower to compile.
#ifdef __OPTIMIZE__
#define CROW_FAST CROW_NOTHROW __attribute__((always_inline)) inline
#else
#define CROW_FAST CROW_NOTHROW inline
#endif

#ifndef CROW_INLINE
#define CROW_INLINE CROW_FAST
#endif
// A fast wrapper that is no template, so that one translation unit can compile it for the others. Not for
// a constructor or destructor, of whose two symbols clang would define only one.
#ifndef CROW_COMMON
#define CROW_COMMON CROW_FAST
#endif
#define CROW_API CROW_LINKAGE CROW_NOTHROW
#define CROW_ALIASES __attribute__((may_alias))
#define CROW_APART __attribute__((noinline))
// GCC optimises for size much of what it knows to run once: `main`, and all that it inlines there.
#define CROW_MAIN __attribute__((hot, noinline))
// Code that runs once, or only waits for the system, is not worth the time that optimising it takes.
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define CROW_SELDOM __attribute__((noinline, optimize("O0")))
#else
#define CROW_SELDOM __attribute__((noinline))
#endif
#define CROW_FAILS __attribute__((noreturn, cold)) CROW_SELDOM
#define CROW_MOSTLY(condition) __builtin_expect(!!(condition), 1)
#define CROW_RARELY(condition) __builtin_expect(!!(condition), 0)

// Gives a declaration the symbol of a C name, whatever it is called here. A shared library can then export or
// import it even where symbols are hidden by default.
#if defined(_WIN32)
#define CROW_SYMBOL(name) __asm__(name)
#elif defined(__APPLE__)
#define CROW_SYMBOL(name) __asm__("_" name) __attribute__((visibility("default")))
#else
#define CROW_SYMBOL(name) __asm__(name) __attribute__((visibility("default")))
#endif

// A function whose frame is probed, and a lambda that must become part of that frame.
#ifdef __clang__
#define CROW_PROBED __attribute__((noinline))
#define CROW_INLINED(specifiers) __attribute__((always_inline)) specifiers
#elif defined(_WIN32)
#define CROW_PROBED __attribute__((noinline))
#define CROW_INLINED(specifiers) specifiers __attribute__((always_inline))
#else
#ifndef CROW_GCC_OPTIONS
#define CROW_GCC_OPTIONS "stack-clash-protection"
#endif
#define CROW_PROBED __attribute__((hot, noinline, optimize(CROW_GCC_OPTIONS)))
#define CROW_INLINED(specifiers) specifiers __attribute__((always_inline))
#endif

// A function that may call another through a pointer of a different type.
#ifdef __clang__
#define CROW_ANY_CALLS __attribute__((no_sanitize("function")))
#else
#define CROW_ANY_CALLS
#endif

// `CROW_CONCURRENT` tells whether another thread may be running Crow code now, and `CROW_IS_LOCAL` that none is and
// that a pointer is not null.
#if defined(CROW_THREADS)
#define CROW_PER_THREAD thread_local
#define CROW_CONCURRENT true
#define CROW_IS_LOCAL(block) false
#elif defined(CROW_PARALLEL)
// With these values, one comparison does the work of the test for null that is needed anyway.
inline enum class crow_phase : __SIZE_TYPE__ { sequential = 0, parallel = __SIZE_MAX__ } crow_current_phase;
#define CROW_PER_THREAD thread_local
#define CROW_CONCURRENT CROW_RARELY(crow_current_phase == crow_phase::parallel)
#define CROW_IS_LOCAL(block) CROW_MOSTLY(usize(block) > usize(crow_current_phase))
#else
#define CROW_PER_THREAD
#define CROW_CONCURRENT false
#define CROW_IS_LOCAL(block) (block)
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CROW_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define CROW_SANITIZED
#endif
#endif

using i8 = __INT8_TYPE__;
using i16 = __INT16_TYPE__;
using i64 = __INT64_TYPE__;
using isize = __PTRDIFF_TYPE__;
using u8 = __UINT8_TYPE__;
using u16 = __UINT16_TYPE__;
using u32 = __UINT32_TYPE__;
using u64 = __UINT64_TYPE__;
using usize = __SIZE_TYPE__;
using f32 = float;
using f64 = double;
using crow_site = const char*;

#ifdef CROW_POINTER_SIZE
static_assert(sizeof(void*) == CROW_POINTER_SIZE, "this was translated for another target: give crowc its --target");
#endif
