// Writing to descriptors and to the C library's streams without losing a byte. A failure leaves its reason in `errno`.
#pragma once
#include "base.hpp"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

// Declared here because <string.h> is slow to compile.
char* crow_c_strerror(int reason) noexcept CROW_SYMBOL("strerror");

// Tells whether a call that has failed is worth repeating, and waits until it is.
#include <poll.h>
static bool crow_should_retry(int fd, short awaited) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request = {fd, awaited, 0};
  return poll(&request, 1, -1) >= 0 || errno == EINTR;
}

static CROW_SELDOM bool crow_write_all(int fd, const void* data, isize count) {
  for (isize done = 0; done < count;) {
    // macOS refuses to write 2 GB at once.
    const isize left = count - done, most = 1 << 30;
    const isize written = write(fd, static_cast<const char*>(data) + done, usize(left < most ? left : most));
    if (written == 0) errno = ENOSPC;
    if (written > 0) {
      done += written;
    } else if (!crow_should_retry(fd, POLLOUT)) {
      return false;
    }
  }
  return true;
}

// Sharing the C library's buffer keeps the order with `printf`. But glibc throws its content away when a write is
// interrupted or would block, so it is filled and emptied here, through the fields that `putc_unlocked` uses.
static CROW_APART bool crow_send_unlocked(FILE* file, const void* data, isize count, bool at_once) {
#ifdef __GLIBC__
  const isize waiting = file->_IO_write_ptr - file->_IO_write_base;
  if (file->_fileno >= 0 && file->_mode <= 0) {
    // This sets the buffer up for writing.
    if (waiting == 0 && count != 0 && __overflow(file, EOF) == EOF) return false;
    const bool is_by_line = file->_IO_write_end != file->_IO_buf_end;
    if (!at_once && count < file->_IO_buf_end - file->_IO_write_ptr &&
        !(is_by_line && __builtin_memchr(data, '\n', usize(count)))) {
      __builtin_memcpy(file->_IO_write_ptr, data, usize(count));
      file->_IO_write_ptr += count;
      return true;
    }
    if (waiting == 0) return crow_write_all(file->_fileno, data, count) && fflush(file) == 0;
    file->_IO_write_ptr = file->_IO_write_base;
    return crow_write_all(file->_fileno, file->_IO_write_base, waiting) && crow_send_unlocked(file, data, count, at_once);
  }
#endif
  return fwrite(data, 1, usize(count), file) == usize(count) && (!at_once || fflush(file) == 0);
}

static void crow_lock_stream(FILE* file) {
  flockfile(file);
}

static void crow_unlock_stream(FILE* file) {
  funlockfile(file);
}

static bool crow_send(FILE* file, const void* data, isize count, bool at_once) {
#if defined(CROW_LIBRARY)
  // The host may cancel a thread while it writes.
  struct Lock {
    FILE* file;
    ~Lock() { crow_unlock_stream(file); }
  };
  crow_lock_stream(file);
  const Lock lock{file};
  return crow_send_unlocked(file, data, count, at_once);
#else
  if (CROW_CONCURRENT) crow_lock_stream(file);
  const bool sent = crow_send_unlocked(file, data, count, at_once);
  if (CROW_CONCURRENT) crow_unlock_stream(file);
  return sent;
#endif
}
