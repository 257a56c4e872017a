// Other processes, threads and the clock on Windows. A failure leaves its reason in `errno`.

// Quotes each word so that the C library of the child reads it back. The caller frees the result.
static char* crow_win_command_line(const char* words, isize count) {
  const char* end = words;
  for (isize i = 0; i < count; ++i) end += strlen(end) + 1;
  char* const line = static_cast<char*>(malloc(3 * usize(end - words)));
  if (!line) return nullptr;
  char* out = line;
  for (const char* word = words; word != end; word += strlen(word) + 1) {
    const bool is_quoted = !*word || strpbrk(word, " \t\n\v\"");
    if (is_quoted) *out++ = '"';
    for (const char* at = word; *at;) {
      // Backslashes are doubled only before a quote, which may be the closing one.
      const usize run = strspn(at, "\\"), escapes = at[run] == '"' ? run + 1 : !at[run] && is_quoted ? run : 0;
      out = static_cast<char*>(memset(out, '\\', run + escapes)) + run + escapes;
      if (*(at += run)) *out++ = *at++;
    }
    if (is_quoted) *out++ = '"';
    *out++ = ' ';
  }
  out[-1] = 0;
  return line;
}

// The system would give a batch file to its shell, which reads the arguments in another way.
static bool crow_win_is_batch_file(const char* program) {
  usize len = strlen(program);
  while (len != 0 && (program[len - 1] == '.' || program[len - 1] == ' ')) --len;
  return len >= 4 && (_strnicmp(program + len - 4, ".bat", 4) == 0 || _strnicmp(program + len - 4, ".cmd", 4) == 0);
}

static SRWLOCK crow_win_monitor = SRWLOCK_INIT;

static CONDITION_VARIABLE crow_win_condition = CONDITION_VARIABLE_INIT;

// The child is known by its handle, which fits an `int`.
CROW_API int crow_os_spawn(u8* words, isize count, int* pipes) {
  crow_flush();
  const char* program = reinterpret_cast<char*>(words);
  errno = ENOEXEC;
  char* const line = crow_win_is_batch_file(program) ? nullptr : crow_win_command_line(program, count);
  if (!line) return -1;
  HANDLE theirs[3];
  int made = 0;
  for (HANDLE ends[2]; made < 3 && CreatePipe(&ends[0], &ends[1], nullptr, 1 << 16); ++made) {
    SetHandleInformation(theirs[made] = ends[made != 0], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    pipes[made] = _open_osfhandle(intptr_t(ends[made == 0]), _O_BINARY | _O_NOINHERIT);
  }
  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdInput = theirs[0], start.hStdOutput = theirs[1], start.hStdError = theirs[2];
  DWORD mode = PIPE_NOWAIT;
  PROCESS_INFORMATION child{};
  crow_win_text command(line);
  const bool has_started =
      crow_win_check(made == 3 && SetNamedPipeHandleState(crow_win_handle(pipes[0]), &mode, nullptr, nullptr) &&
                     CreateProcessW(nullptr, command, nullptr, nullptr, true, 0, nullptr, nullptr, &start, &child));
  for (int i = 0; i < made; ++i) {
    CloseHandle(theirs[i]);
    if (!has_started) crow_close_written(pipes[i], false);
  }
  free(line);
  if (has_started) CloseHandle(child.hThread);
  return has_started ? int(intptr_t(child.hProcess)) : -1;
}

// Such pipes cannot be waited for, so this looks at them in turn.
CROW_API int crow_os_await_pipe(const int* pipes) {
  for (;; Sleep(1)) {
    for (int i = 1; i < 3; ++i) {
      DWORD waiting = 0;
      if (pipes[i] < 0) continue;
      if (!PeekNamedPipe(crow_win_handle(pipes[i]), nullptr, 0, nullptr, &waiting, nullptr) || waiting != 0) return i;
    }
    if (pipes[0] >= 0) return 0;
  }
}

CROW_API isize crow_os_feed(int fd, const void* data, isize count) {
  DWORD written = 0;
  if (!WriteFile(crow_win_handle(fd), data, DWORD(count < 4096 ? count : 4096), &written, nullptr)) {
    return crow_win_check(GetLastError() == ERROR_NO_DATA || GetLastError() == ERROR_BROKEN_PIPE) ? count : -1;
  }
  if (written == 0) Sleep(1);
  return isize(written);
}

// A status with its top bit set, as that of a crash is, loses the bit.
CROW_API int crow_os_wait(int child) {
  const HANDLE process = HANDLE(intptr_t(child));
  DWORD status = 0;
  const bool has_ended =
      crow_win_check(WaitForSingleObject(process, INFINITE) == WAIT_OBJECT_0 && GetExitCodeProcess(process, &status));
  CloseHandle(process);
  return !has_ended ? -1 : status & 0x7fffffff ? int(status & 0x7fffffff) : status != 0;
}

CROW_API f64 crow_os_time() {
  const i64 ticks_from_1601_to_1970 = 116444736000000000;
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  return f64((i64(now.dwHighDateTime) << 32 | now.dwLowDateTime) - ticks_from_1601_to_1970) / 1e7;
}

// The system may wake it early, by up to a tick of its clock.
CROW_API void crow_os_sleep(f64 seconds) {
  crow_flush();
  const f64 end = crow_now() + seconds;
  for (f64 left = seconds; left > 0; left = end - crow_now()) Sleep(DWORD(__builtin_fmin(left * 1e3 + 1, 1e9)));
}

CROW_API bool crow_os_entropy(u64* bits) {
  return crow_win_entropy(bits);
}

static void crow_os_enter_monitor() {
  AcquireSRWLockExclusive(&crow_win_monitor);
}

static void crow_os_leave_monitor() {
  ReleaseSRWLockExclusive(&crow_win_monitor);
}

static void crow_os_await_wakeup() {
  SleepConditionVariableSRW(&crow_win_condition, &crow_win_monitor, INFINITE, 0);
}

static void crow_os_wake_all() {
  WakeAllConditionVariable(&crow_win_condition);
}

static bool crow_os_allow_cancelling(bool) {
  return false;
}

static long crow_os_core_count() {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return long(system.dwNumberOfProcessors);
}

// Its stack is as large as the executable says, like that of the main thread.
static bool crow_os_start_thread(crow_os_thread& thread) {
  const auto run = [](void* started) -> DWORD {
    crow_win_guard_stack();
    static_cast<crow_os_thread*>(started)->run(static_cast<crow_os_thread*>(started)->argument);
    return 0;
  };
  return (thread.handle = CreateThread(nullptr, 0, run, &thread, 0, nullptr)) != nullptr;
}

static void crow_os_join_thread(const crow_os_thread& thread) {
  WaitForSingleObject(thread.handle, INFINITE);
  CloseHandle(thread.handle);
}
