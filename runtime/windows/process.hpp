// The start of a process on Windows, and all else that an ordinary program needs there. The functions of the system are
// declared here because <windows.h> is slow to compile.
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>

int crow_win_to_wide(u32 page, u32 flags, const char* from, int size, wchar_t* to, int room) noexcept
    CROW_SYMBOL("MultiByteToWideChar");

int crow_win_from_wide(u32 page, u32 flags, const wchar_t* from, int size, char* to, int room, const char* substitute,
                       int* used) noexcept CROW_SYMBOL("WideCharToMultiByte");

int crow_win_set_input_page(u32 page) noexcept CROW_SYMBOL("SetConsoleCP");

int crow_win_set_output_page(u32 page) noexcept CROW_SYMBOL("SetConsoleOutputCP");

void* crow_win_add_handler(u32 is_first, long (*handler)(void** fault)) noexcept
    CROW_SYMBOL("AddVectoredExceptionHandler");

int crow_win_reserve_stack(u32* size) noexcept CROW_SYMBOL("SetThreadStackGuarantee");

int crow_win_ticks(i64* count) noexcept CROW_SYMBOL("QueryPerformanceCounter");

int crow_win_ticks_per_second(i64* count) noexcept CROW_SYMBOL("QueryPerformanceFrequency");

void crow_win_acquire(void** lock) noexcept CROW_SYMBOL("AcquireSRWLockExclusive");

void crow_win_release(void** lock) noexcept CROW_SYMBOL("ReleaseSRWLockExclusive");

int crow_win_yield() noexcept CROW_SYMBOL("SwitchToThread");

int crow_win_random(u32* bits) noexcept CROW_SYMBOL("rand_s");

int crow_win_arguments(int* count, wchar_t*** words, wchar_t*** variables, int expands, int* mode) noexcept
    CROW_SYMBOL("__wgetmainargs");

constexpr u32 crow_win_utf8_page = 65001;

// UTF-8 as UTF-16. What is no UTF-8 becomes empty, which names nothing.
class crow_win_text {
 public:
  explicit crow_win_text(const void* utf8) {
    const u32 strictly = 8;
    const char* bytes = static_cast<const char*>(utf8);
    const int size = crow_win_to_wide(crow_win_utf8_page, strictly, bytes, -1, nullptr, 0);
    if (size > 0) units = static_cast<wchar_t*>(malloc(usize(size) * sizeof *units));
    if (units) crow_win_to_wide(crow_win_utf8_page, strictly, bytes, -1, units, size);
  }
  crow_win_text(const crow_win_text&) = delete;
  ~crow_win_text() { free(units); }
  operator wchar_t*() { return units ? units : none; }

 private:
  wchar_t *units = nullptr, none[1] = {};
};

// The caller frees the result, which is null if there was no room for it.
static char* crow_win_utf8(const wchar_t* text) {
  const int size = crow_win_from_wide(crow_win_utf8_page, 0, text, -1, nullptr, 0, nullptr, nullptr);
  char* bytes = static_cast<char*>(calloc(usize(size) + 1, 1));
  if (bytes) crow_win_from_wide(crow_win_utf8_page, 0, text, -1, bytes, size, nullptr, nullptr);
  return bytes;
}

static wchar_t** crow_win_wide_arguments(int* count) {
#ifdef _MSC_VER
  _configure_wide_argv(_crt_argv_unexpanded_arguments);
  *count = __argc;
  return __wargv;
#else
  wchar_t **words = nullptr, **variables;
  int mode = 0;
  if (crow_win_arguments(count, &words, &variables, false, &mode) != 0) *count = 0;
  return words;
#endif
}

// Leaves this thread room in which to report the overflow of its stack.
static void crow_win_guard_stack() {
  u32 size = 1 << 16;
  crow_win_reserve_stack(&size);
}

static u32 crow_win_chunk(usize count) {
  return count < 1 << 30 ? u32(count) : 1 << 30;
}

static bool crow_win_entropy(u64* bits) {
  u32 halves[2] = {};
  const bool went_well = crow_win_random(&halves[0]) == 0 && crow_win_random(&halves[1]) == 0;
  *bits = u64(halves[0]) << 32 | halves[1];
  return went_well;
}

static void* crow_win_mutex;

static bool crow_write_all(int fd, const void* data, isize count) {
  for (isize done = 0; done < count;) {
    const int written = _write(fd, static_cast<const char*>(data) + done, crow_win_chunk(usize(count - done)));
    if (written == 0) errno = ENOSPC;
    if (written <= 0) return false;
    done += written;
  }
  return true;
}

static void crow_lock_stream(FILE* file) {
  _lock_file(file);
}

static void crow_unlock_stream(FILE* file) {
  _unlock_file(file);
}

// The C library knows only one of the system's three codes for this.
[[maybe_unused]] static bool crow_has_reader_gone() {
  const unsigned long no_data = 232, not_connected = 233;
  return errno == EPIPE || (errno == EINVAL && (_doserrno == no_data || _doserrno == not_connected));
}

CROW_API CROW_SELDOM void crow_start(int, char**) {
  for (int fd = 0; fd < 3; ++fd) _setmode(fd, _O_BINARY);
  crow_win_set_input_page(crow_win_utf8_page);
  crow_win_set_output_page(crow_win_utf8_page);
  wchar_t** const words = crow_win_wide_arguments(&crow_argc);
  crow_argv = static_cast<char**>(calloc(usize(crow_argc) + 1, sizeof *crow_argv));
  for (int i = 0; i < crow_argc; ++i) {
    if (!crow_argv || !(crow_argv[i] = crow_win_utf8(words[i]))) crow_fail_memory(1, 1, nullptr);
  }
  crow_c_atexit(crow_finish_output);
  crow_win_guard_stack();
  // A fault is a record, which starts with its code, and then the registers.
  crow_win_add_handler(false, [](void** fault) -> long {
    const u32 stack_overflow = 0xc00000fd;
    if (*static_cast<u32*>(fault[0]) != stack_overflow) return 0;
    void (*const report)() = [] { crow_die("stack overflow", 14, nullptr); };
#ifdef __x86_64__
    // Wine leaves a handler less than a page, so the thread goes on in `report`, over its outermost frames.
    const int rsp = 19, rip = 31;
    u64 *const registers = static_cast<u64*>(fault[1]), stack_base;
    __asm__("{mov %%gs:8, %0|mov %0, gs:8}" : "=r"(stack_base));
#ifdef CROW_LISTS_CALLERS
    stack_base = crow_debug_overflow_hook(registers, stack_base);
#endif
    registers[rsp] = stack_base - 4096 - 8;
    registers[rip] = u64(report);
#else
    report();
#endif
    return -1;
  });
}

static void crow_yield() {
  crow_win_yield();
}

static void* crow_new_page(usize size) {
  return _aligned_malloc(size, crow_page_size);
}

static void crow_free_page(void* page) {
  _aligned_free(page);
}

static u64 crow_process_entropy() {
  u64 bits;
  crow_win_entropy(&bits);
  return bits;
}

// There is no `memmem`. This is Rabin and Karp's search, with a hash that rolls along the text.
static const void* crow_search(const u8* text, usize len, const u8* pattern, usize pattern_len) {
  const u64 base = 0x9e3779b97f4a7c15u;
  u64 wanted = 0, seen = 0, oldest_weight = 1;
  for (usize i = 0; i < pattern_len; ++i) {
    wanted = wanted * base + pattern[i];
    seen = seen * base + text[i];
    oldest_weight *= base;
  }
  for (const u8* at = text;; ++at) {
    if (seen == wanted && __builtin_memcmp(at, pattern, pattern_len) == 0) return at;
    if (at + pattern_len == text + len) return nullptr;
    seen = seen * base + at[pattern_len] - *at * oldest_weight;
  }
}

CROW_API isize crow_fd_read(int fd, void* buffer, usize count) {
  if (fd == 0) crow_flush();
  return _read(fd, buffer, crow_win_chunk(count));
}

CROW_API isize crow_fd_write(int fd, const void* data, usize count) {
  crow_flush();
  return _write(fd, data, crow_win_chunk(count));
}

CROW_API int crow_fd_open(const void* path, int flags, u32 mode) {
  return _wopen(crow_win_text(path), flags | _O_BINARY, mode & 0600);
}

CROW_API int crow_fd_close(int fd) {
  if (fd == 1) crow_flush();
  return _close(fd);
}

CROW_API int crow_getpid() {
  return _getpid();
}

CROW_API int crow_getppid() {
  return 0;
}

// The value lasts until the next call.
CROW_API u8* crow_getenv(const void* name) {
  static CROW_PER_THREAD char* value;
  free(value);
  const wchar_t* found = _wgetenv(crow_win_text(name));
  return reinterpret_cast<u8*>(value = found ? crow_win_utf8(found) : nullptr);
}

CROW_API f64 crow_now() {
  i64 ticks, per_second;
  crow_win_ticks(&ticks);
  crow_win_ticks_per_second(&per_second);
  return f64(ticks) / f64(per_second);
}

static bool crow_resume_input(FILE*) {
  return false;
}

CROW_API isize crow_read_line(u8** line) {
  usize len = 0, capacity = 0;
  clearerr(stdin);
  for (int byte = 0; byte != '\n' && (byte = getc(stdin)) != EOF; (*line)[len++] = u8(byte)) {
    if (len < capacity) continue;
    void* larger = realloc(*line, capacity = 2 * capacity + 128);
    if (!larger) return -1;
    *line = static_cast<u8*>(larger);
  }
  return ferror(stdin) ? -1 : isize(len);
}

static void crow_acquire_mutex() {
  crow_win_acquire(&crow_win_mutex);
}

static void crow_release_mutex() {
  crow_win_release(&crow_win_mutex);
}
