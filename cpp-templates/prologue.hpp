// Crow has rules of its own for what may be unused, redundant or certain to panic.
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Waddress"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wshift-count-negative"
#pragma GCC diagnostic ignored "-Wshift-count-overflow"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wall"
#pragma clang diagnostic ignored "-Wextra"
#pragma clang diagnostic ignored "-Wconstant-conversion"
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#pragma clang diagnostic ignored "-Wgnu-inline-cpp-without-extern"
#pragma clang diagnostic ignored "-Wnull-dereference"
#pragma clang diagnostic ignored "-Wreturn-stack-address"
#pragma clang diagnostic ignored "-Wundefined-bool-conversion"
#pragma clang diagnostic ignored "-Wxor-used-as-pow"
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wreturn-local-addr"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wstrict-aliasing"
#pragma GCC diagnostic ignored "-Wuseless-cast"
// The optimiser gives these for paths that share counts and checks rule out.
#pragma GCC diagnostic ignored "-Waggressive-loop-optimizations"
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#pragma GCC diagnostic ignored "-Wdangling-reference"
#pragma GCC diagnostic ignored "-Wfree-nonheap-object"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wnonnull"
#pragma GCC diagnostic ignored "-Wrestrict"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wuse-after-free"
// GCC inlines only between functions with the same options, so these include the probes that a large frame gets.
// On Windows every large frame has probes, and GCC crashes if it is asked for more.
#if defined(_WIN32)
#if defined(__FP_FAST_FMA) || defined(__FP_FAST_FMAF)
#pragma GCC optimize("fp-contract=off")
#endif
#elif defined(__FP_FAST_FMA) || defined(__FP_FAST_FMAF)
#pragma GCC optimize("fp-contract=off", "stack-clash-protection")
#elif __GNUC__ >= 12 && defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
// A short loop that lies across two cache lines can take 1.7 times as long. Before GCC 12 the pragma resets
// other options, and beside the one above it keeps the runtime from being inlined.
// The next two options unroll the shortest loops, and vectorise those that have shed their checks.
#define CROW_GCC_OPTIONS "align-loops=64,peel-loops,vect-cost-model=dynamic,stack-clash-protection"
#define CROW_ALIGN_LOOPS \
  _Pragma("GCC push_options") _Pragma("GCC optimize(\"align-loops=64,peel-loops,vect-cost-model=dynamic,stack-clash-protection\")")
#define CROW_END_ALIGN_LOOPS _Pragma("GCC pop_options")
#define CROW_UNROLL _Pragma("GCC unroll 8")
#endif
#endif
#if defined(__i386__) && !defined(__SSE2_MATH__)
#error "the x87 unit rounds floats differently: compile with -msse2 -mfpmath=sse"
#endif
#ifndef CROW_ALIGN_LOOPS
#define CROW_ALIGN_LOOPS
#define CROW_END_ALIGN_LOOPS
#define CROW_UNROLL
#endif

// Where a panic says that it happened.
#define AT(line, column) CROW_FILE ":" #line ":" #column
// Without optimisation, a method or a template would cost the compiler one more function for each type.
#define LEN(...) isize((__VA_ARGS__).raw.len)
#define TAKE(...) static_cast<__typeof__(__VA_ARGS__)>(static_cast<__typeof__(__VA_ARGS__)&&>(__VA_ARGS__))
#define CROW_DROP(place) do { using crow_type_of_place = __typeof__(place); (place).~crow_type_of_place(); } while (false)
@MODES@
namespace @UNIT@ {

@RUNTIME@}  // namespace @UNIT@
