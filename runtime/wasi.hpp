// What differs under WASI, which has no threads, signals or other processes.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void crow_lock_stream(FILE*) {}

static void crow_unlock_stream(FILE*) {}

// A process has no current folder of its own, but its host may name one.
CROW_API void crow_start(int argc, char** argv) {
  crow_argc = argc;
  crow_argv = argv;
  if (const char* folder = getenv("PWD")) chdir(folder);
  crow_c_atexit(crow_finish_output);
}

static void crow_yield() {}

static u64 crow_process_entropy() {
  u64 bits = 0;
  getentropy(&bits, sizeof bits);
  return bits;
}

// The flags have Linux's numbers, from which even WASI's three modes of access differ.
CROW_API int crow_fd_open(const void* path, int flags, u32) {
  if (!*static_cast<const char*>(path)) return errno = ENOENT, -1;
  const int access = flags & 2 ? O_RDWR : flags & 1 ? O_WRONLY : O_RDONLY;
  const int creation = (flags & 0100 ? O_CREAT : 0) | (flags & 0200 ? O_EXCL : 0) | (flags & 01000 ? O_TRUNC : 0);
  return open(static_cast<const char*>(path), access | creation | (flags & 02000 ? O_APPEND : 0));
}

CROW_API int crow_getpid() {
  return 1;
}

CROW_API int crow_getppid() {
  return 0;
}

// A host may let a folder be opened, and then give another reason for not reading it.
CROW_API u8* crow_open_file(const void* name) {
  const char* path = static_cast<const char*>(name);
  crow_flush();
  struct stat found;
  if (stat(path, &found) != 0 || !S_ISDIR(found.st_mode)) return reinterpret_cast<u8*>(fopen(path, "rb"));
  errno = EISDIR;
  return nullptr;
}

// The new content is first written beside the old, so that a lack of room leaves that whole.
CROW_API bool crow_write_file(const void* name, const void* data, isize count, bool appends) {
  const char* path = static_cast<const char*>(name);
  const auto write_to = [&](int fd) { return fd >= 0 && crow_close_written(fd, crow_write_all(fd, data, count)); };
  crow_flush();
  struct stat old;
  const bool exists = lstat(path, &old) == 0;
  if (exists && S_ISDIR(old.st_mode)) return errno = EISDIR, false;
  char* beside = nullptr;
  if (!appends && (!exists || S_ISREG(old.st_mode)) &&
      asprintf(&beside, "%s.crow-%x", path, u32(crow_process_entropy())) >= 0) {
    const int fd = crow_open_descriptor(beside, O_WRONLY | O_CREAT | O_EXCL);
    const bool is_written = write_to(fd);
    const int reason = errno;
    // A file that is there keeps its permissions and its other names only if it is written in place.
    const bool is_done = is_written && !exists && rename(beside, path) == 0;
    if (fd >= 0 && !is_done) unlink(beside);
    free(beside);
    errno = reason;
    if (is_done || (fd >= 0 && !is_written)) return is_done;
  }
  return write_to(crow_open_descriptor(path, O_WRONLY | O_CREAT | (appends ? O_APPEND : O_TRUNC)));
}

static void crow_acquire_mutex() {}

static void crow_release_mutex() {}

CROW_API int crow_os_spawn(u8*, isize, int*) {
  errno = ENOTSUP;
  return -1;
}

CROW_API isize crow_os_feed(int, const void*, isize) {
  return -1;
}

CROW_API int crow_os_wait(int) {
  return -1;
}

CROW_API bool crow_parallel_run(isize, const void*) {
  return false;
}
