// Standard input and whole files, for `std/io`. A failure leaves its reason in `errno`.
#pragma once
#include "process.hpp"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

CROW_API u8* crow_last_error() {
  return reinterpret_cast<u8*>(strerror(errno));
}

// After a read that fell short, and not at the end: tells whether to read on.
static bool crow_resume_input(FILE* file) {
  if (!ferror(file)) return false;
  clearerr(file);
  return crow_should_retry(fileno(file), POLLIN);
}

// Gives the length of the line with its end: 0 at the end of the input, -1 on failure. Either way `line` is for
// `crow_free_line`. A line without an end may have been cut short by an interruption.
CROW_API isize crow_read_line(u8** line) {
  usize capacity = 0;
  if (ferror(stdin)) clearerr(stdin);
  while (true) {
    const isize len = getline(reinterpret_cast<char**>(line), &capacity, stdin);
    if (len > 0 && (*line)[len - 1] == '\n') return len;
    if (feof(stdin)) return len > 0 ? len : 0;
    if (!crow_resume_input(stdin)) return -1;
    if (len > 0) return len;
  }
}

CROW_INLINE void crow_free_line(u8* line) {
  __builtin_free(line);
}

CROW_API u8* crow_standard_input() {
  return reinterpret_cast<u8*>(stdin);
}

// The path may lead to standard output, so what has been printed goes first.
CROW_API u8* crow_open_file(const void* path) {
  crow_flush();
  FILE* file;
  do file = fopen(static_cast<const char*>(path), "rbe");
  while (!file && errno == EINTR);
  return reinterpret_cast<u8*>(file);
}

// Gives less than `count` only at the end, and -1 on failure.
CROW_API isize crow_read_file(void* stream, u8* buffer, isize count) {
  FILE* file = static_cast<FILE*>(stream);
  if (ferror(file)) clearerr(file);
  for (isize done = 0;;) {
    done += isize(fread(buffer + done, 1, usize(count - done), file));
    if (done == count || feof(file)) return done;
    if (!crow_resume_input(file)) return -1;
  }
}

CROW_API void crow_close_file(void* file) {
  fclose(static_cast<FILE*>(file));
}

static int crow_open_descriptor(const char* path, int flags, int permissions = 0666) {
  int fd;
  do fd = open(path, flags | O_CLOEXEC | O_NOCTTY, permissions);
  while (fd < 0 && errno == EINTR);
#if defined(F_DUPFD_CLOEXEC) && !defined(__wasi__)
  // In the place of a standard stream that was closed, the file would get what is printed.
  if (const int low = fd; low >= 0 && low <= STDERR_FILENO) {
    fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
  }
#endif
  return fd;
}

// Some file systems report a failed write only now. The first failure keeps its reason.
static bool crow_close_written(int fd, bool went_well) {
  const int reason = errno;
  const bool closed = close(fd) == 0 || errno == EINTR;
  if (!went_well) errno = reason;
  return went_well && closed;
}

// Gives the descriptor of standard output or error if that leads to the same file, or else -1.
static int crow_stream_of(const struct stat& file) {
  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; ++fd) {
    struct stat stream;
    if (fstat(fd, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino) return fd;
  }
  return -1;
}

// Such a path stands for an open descriptor, not for an entry in a folder.
static bool crow_names_descriptor(const char* path) {
  return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
         (strncmp(path, "/proc/", 6) == 0 && strstr(path, "/fd/"));
}

// Access lists are among these. A new file gets its SELinux label by itself.
#ifdef __linux__
#include <sys/xattr.h>
#endif
static bool crow_has_attributes([[maybe_unused]] int fd) {
#ifdef __linux__
  char names[sizeof "security.selinux"];
  const isize size = flistxattr(fd, names, sizeof names);
  return size < 0 ? errno != ENOTSUP : size != 0 && strcmp(names, "security.selinux") != 0;
#else
  return false;
#endif
}

enum class crow_replacement { done, failed, impossible };

// Writes a new file beside the old one and renames it, so that even a killed process leaves one of them whole.
static crow_replacement crow_replace(const char* path, const struct stat& old, const void* data, isize count) {
  constexpr char pattern[] = ".crow-XXXXXX";
  constexpr usize longest_path = 4096;
  // On the stack these could step over its guard page.
  static CROW_PER_THREAD char target[longest_path], temporary[longest_path + sizeof pattern];
  if (!realpath(path, target)) return crow_replacement::impossible;
  strcpy(strrchr(strcpy(temporary, target), '/') + 1, pattern);
  const int fd = mkostemp(temporary, O_CLOEXEC);
  if (fd < 0) return crow_replacement::impossible;
  const bool is_alike =
      fchown(fd, old.st_uid, old.st_gid) == 0 && fchmod(fd, old.st_mode & 07777) == 0 && !crow_has_attributes(fd);
  const bool is_written = crow_close_written(fd, is_alike && crow_write_all(fd, data, count));
  if (is_written && rename(temporary, target) == 0) return crow_replacement::done;
  const int reason = errno;
  unlink(temporary);
  errno = reason;
  return is_alike && !is_written ? crow_replacement::failed : crow_replacement::impossible;
}

static bool crow_write_at(int fd, isize offset, const char* data, isize count) {
  return count == 0 || ((lseek(fd, offset, SEEK_SET) == offset || errno == ESPIPE) && crow_write_all(fd, data, count));
}

// The part that needs new room goes first, while the old content is untouched. The rest is put back if it fails.
static bool crow_overwrite(int fd, const char* path, isize old_size, const char* data, isize count) {
  const isize shared = count < old_size ? count : old_size;
  char* saved = nullptr;
  isize saved_size = 0;
  if (FILE* old = shared != 0 ? fopen(path, "rbe") : nullptr) {
    saved = static_cast<char*>(malloc(usize(shared)));
    if (saved) saved_size = isize(fread(saved, 1, usize(shared), old));
    fclose(old);
  }
  const bool has_grown = crow_write_at(fd, shared, data + shared, count - shared);
  const bool is_done = has_grown && crow_write_at(fd, 0, data, shared) && (count >= old_size || ftruncate(fd, count) == 0);
  const int reason = errno;
  if (!is_done && (count <= old_size || ftruncate(fd, old_size) == 0) && has_grown) {
    crow_write_at(fd, 0, saved, saved_size);
  }
  free(saved);
  errno = reason;
  return is_done;
}

// Going past this limit would kill the process halfway.
#include <sys/resource.h>
static bool crow_may_have_size(isize size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || rlim_t(size) <= limit.rlim_cur) return true;
  errno = EFBIG;
  return false;
}

// A replacement would part the file from its other names, its attributes or its open descriptors.
static bool crow_rewrite(int fd, const char* path, const void* data, isize count) {
  struct stat old;
  if (fstat(fd, &old) != 0) return false;
  if (!S_ISREG(old.st_mode)) return crow_write_all(fd, data, count);
  if (!crow_may_have_size(count)) return false;
  if (old.st_nlink == 1 && !crow_names_descriptor(path) && crow_stream_of(old) < 0 && !crow_has_attributes(fd)) {
    const crow_replacement outcome = crow_replace(path, old, data, count);
    if (outcome != crow_replacement::impossible) return outcome == crow_replacement::done;
  }
  return crow_overwrite(fd, path, old.st_size, static_cast<const char*>(data), count);
}

// A file that cannot be written whole is removed again. The path may be a symbolic link to it.
static bool crow_create(const char* path, const void* data, isize count) {
  const int fd = crow_may_have_size(count) ? crow_open_descriptor(path, O_WRONLY | O_CREAT | O_TRUNC) : -1;
  if (fd < 0) return false;
  if (crow_close_written(fd, crow_write_all(fd, data, count))) return true;
  const int reason = errno;
  char* target = realpath(path, nullptr);
  if (target) unlink(target);
  free(target);
  errno = reason;
  return false;
}

CROW_API bool crow_write_file(const void* name, const void* data, isize count, bool appends) {
  const char* path = static_cast<const char*>(name);
  crow_flush();
  // Opening standard output anew would write over what has been printed.
  struct stat file;
  const int stream = crow_names_descriptor(path) && stat(path, &file) == 0 ? crow_stream_of(file) : -1;
  if (stream >= 0) return crow_write_all(stream, data, count);
  const int fd = crow_open_descriptor(path, appends ? O_WRONLY | O_CREAT | O_APPEND : O_WRONLY);
  if (fd < 0) return !appends && errno == ENOENT && crow_create(path, data, count);
  return crow_close_written(fd, appends ? crow_write_all(fd, data, count) : crow_rewrite(fd, path, data, count));
}
