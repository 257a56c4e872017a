// The system calls of `std/fs`, `process`, `time` and `random`, for POSIX. A failure leaves its reason in `errno`.
#pragma once
#include "file.hpp"
#include "system.hpp"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// `mode` is 0 to read, 1 to create and 2 to append.
CROW_API int crow_os_open(const void* path, int mode, int permissions) {
  const int flags[] = {O_RDONLY, O_WRONLY | O_CREAT | O_TRUNC, O_WRONLY | O_CREAT | O_APPEND};
  crow_flush();
  return crow_open_descriptor(static_cast<const char*>(path), flags[mode], permissions);
}

// Gives 0 at the end, and -1 on failure.
CROW_API isize crow_os_read(int fd, void* buffer, isize count) {
  isize done;
  do done = read(fd, buffer, usize(count < 1 << 30 ? count : 1 << 30));
  while (done < 0 && crow_should_retry(fd, POLLIN));
  return done;
}

CROW_API bool crow_os_write(int fd, const void* data, isize count) {
  return crow_write_all(fd, data, count);
}

CROW_API bool crow_os_seek(int fd, i64 position) {
  return lseek(fd, position, SEEK_SET) >= 0;
}

CROW_API bool crow_os_close(int fd) {
  return crow_close_written(fd, true);
}

// A `parent` is an open folder, or null for the current one.
#include <dirent.h>
static int crow_os_base(void* parent) {
  return parent ? dirfd(static_cast<DIR*>(parent)) : AT_FDCWD;
}

// Gives 1 for a folder, 0 for anything else, and -1 on failure.
#include <sys/stat.h>
CROW_API int crow_os_kind(void* parent, const void* name, bool follows_link) {
  struct stat found;
  const int flags = follows_link ? 0 : AT_SYMLINK_NOFOLLOW;
  if (fstatat(crow_os_base(parent), static_cast<const char*>(name), &found, flags) != 0) return -1;
  return S_ISDIR(found.st_mode);
}

#include <sys/stat.h>
CROW_API i64 crow_os_size(const void* path) {
  struct stat found;
  return stat(static_cast<const char*>(path), &found) == 0 ? found.st_size : -1;
}

#include <sys/stat.h>
CROW_API bool crow_os_is_same_file(int fd, const void* path) {
  struct stat a, b;
  return fstat(fd, &a) == 0 && stat(static_cast<const char*>(path), &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

#include <sys/stat.h>
CROW_API int crow_os_permissions(int fd) {
  struct stat found;
  return fstat(fd, &found) == 0 ? int(found.st_mode & 0777) : 0600;
}

#include <sys/stat.h>
CROW_API bool crow_os_make_folder(const void* path) {
  return mkdir(static_cast<const char*>(path), 0777) == 0;
}

CROW_API bool crow_os_remove(void* parent, const void* name, bool is_folder) {
  return unlinkat(crow_os_base(parent), static_cast<const char*>(name), is_folder ? AT_REMOVEDIR : 0) == 0;
}

#include <stdio.h>
CROW_API bool crow_os_rename(const void* from, const void* to) {
  return rename(static_cast<const char*>(from), static_cast<const char*>(to)) == 0;
}

#include <dirent.h>
CROW_API u8* crow_os_open_folder(void* parent, const void* name, bool follows_link) {
  const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC | (follows_link ? 0 : O_NOFOLLOW);
  const int fd = openat(crow_os_base(parent), static_cast<const char*>(name), flags);
  if (fd < 0) return nullptr;
  DIR* stream = fdopendir(fd);
  if (!stream) crow_close_written(fd, false);
  return reinterpret_cast<u8*>(stream);
}

// The name is null at the end, and lasts until the next call.
#include <dirent.h>
CROW_API bool crow_os_next_name(void* stream, u8** name) {
  errno = 0;
  dirent* entry = readdir(static_cast<DIR*>(stream));
  *name = entry ? reinterpret_cast<u8*>(entry->d_name) : nullptr;
  return entry || errno == 0;
}

#include <dirent.h>
CROW_API void crow_os_close_folder(void* stream) {
  closedir(static_cast<DIR*>(stream));
}

// Gives 0, or the reason. A host's blocked signals, and its ignoring SIGPIPE, are not handed down.
#include <signal.h>
#include <spawn.h>
static int crow_os_start(pid_t* child, char** argv, const int* streams) {
#ifndef CROW_LIBRARY
  // If the program's parent has left this ignored, no child's status is kept.
  struct sigaction on_child {};
  if (sigaction(SIGCHLD, nullptr, &on_child) == 0 && on_child.sa_handler == SIG_IGN) signal(SIGCHLD, SIG_DFL);
#endif
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  int reason = posix_spawn_file_actions_init(&actions);
  if (reason != 0) return reason;
  // The streams were opened in this order, so none is overwritten before its turn.
  for (int i = 0; i < 3 && reason == 0; ++i) reason = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  if (reason == 0 && (reason = posix_spawnattr_init(&attributes)) == 0) {
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    reason = posix_spawnp(child, argv[0], &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
  }
  posix_spawn_file_actions_destroy(&actions);
  return reason;
}

// Each of the `count` words ends in NUL. Gives the child's id or -1, and our ends of its three standard streams.
CROW_API int crow_os_spawn(u8* words, isize count, int* pipes) {
  crow_flush();
  char** argv = static_cast<char**>(__builtin_calloc(usize(count) + 1, sizeof(char*)));
  if (!argv) return -1;
  char* word = reinterpret_cast<char*>(words);
  for (isize i = 0; i < count; ++i, word += __builtin_strlen(word) + 1) argv[i] = word;
  int theirs[3], made = 0;
  for (int ends[2]; made < 3 && pipe2(ends, O_CLOEXEC) == 0; ++made) {
    theirs[made] = ends[made != 0];
    pipes[made] = ends[made == 0];
  }
  pid_t child = -1;
  const bool is_ready = made == 3 && fcntl(pipes[0], F_SETFL, O_NONBLOCK) == 0;
  const int reason = is_ready ? crow_os_start(&child, argv, theirs) : errno;
  for (int i = 0; i < made; ++i) {
    close(theirs[i]);
    if (reason != 0) close(pipes[i]);
  }
  __builtin_free(argv);
  errno = reason;
  return reason == 0 ? child : -1;
}

// Waits until one of the three that is not -1 can be served, and gives its position, or -1.
#include <poll.h>
CROW_API int crow_os_await_pipe(const int* pipes) {
  pollfd requests[] = {{pipes[0], POLLOUT, 0}, {pipes[1], POLLIN, 0}, {pipes[2], POLLIN, 0}};
  while (poll(requests, 3, -1) < 0) {
    if (errno != EINTR) return -1;
  }
  return requests[0].revents ? 0 : requests[1].revents ? 1 : 2;
}

// Gives how many bytes are dealt with, or -1. That is all of them if the reader has gone, which raises no signal.
#include <signal.h>
CROW_API isize crow_os_feed(int fd, const void* data, isize count) {
  sigset_t broken_pipe, earlier, pending;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &earlier);
  const isize written = write(fd, data, usize(count < 1 << 30 ? count : 1 << 30));
  const int reason = errno;
  int taken;
  if (!sigismember(&earlier, SIGPIPE) && sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE)) {
    sigwait(&broken_pipe, &taken);
  }
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  errno = reason;
  return written >= 0 ? written : reason == EPIPE ? count : reason == EAGAIN || reason == EINTR ? 0 : -1;
}

// Gives the status as a shell shows it, or -1.
#include <sys/wait.h>
CROW_API int crow_os_wait(int child) {
  int status;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return -1;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

#include <time.h>
CROW_API f64 crow_os_time() {
  return crow_read_clock(CLOCK_REALTIME);
}

#include <time.h>
CROW_API void crow_os_sleep(f64 seconds) {
  crow_flush();
  if (!(seconds > 0)) return;
  seconds = __builtin_fmin(seconds, sizeof(time_t) == 8 ? 1e15 : 2e9);
  timespec left{};
  left.tv_sec = time_t(seconds);
  left.tv_nsec = long(__builtin_fmin(__builtin_ceil((seconds - f64(left.tv_sec)) * 1e9), 999999999));
  while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

#include <sys/random.h>
CROW_API bool crow_os_entropy(u64* bits) {
  return getentropy(bits, sizeof *bits) == 0;
}
