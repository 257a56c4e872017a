// The system calls of `std/parallel`, for POSIX.
#pragma once
#include "process.hpp"

#include <pthread.h>
#include <unistd.h>

// One lock, and one condition to wait for under it.
static pthread_mutex_t crow_os_monitor = PTHREAD_MUTEX_INITIALIZER;

static pthread_cond_t crow_os_condition = PTHREAD_COND_INITIALIZER;

static void crow_os_enter_monitor() {
  pthread_mutex_lock(&crow_os_monitor);
}

static void crow_os_leave_monitor() {
  pthread_mutex_unlock(&crow_os_monitor);
}

static void crow_os_await_wakeup() {
  pthread_cond_wait(&crow_os_condition, &crow_os_monitor);
}

static void crow_os_wake_all() {
  pthread_cond_broadcast(&crow_os_condition);
}

// Says whether the host may cancel this thread, and gives what held before.
[[maybe_unused]] static bool crow_os_allow_cancelling(bool is_allowed) {
  int earlier = 0;
  pthread_setcancelstate(is_allowed ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE, &earlier);
  return earlier == PTHREAD_CANCEL_ENABLE;
}

// Those that this process may run on.
#include <sched.h>
static long crow_os_core_count() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return sysconf(_SC_NPROCESSORS_ONLN);
}

struct crow_os_thread {
  void (*run)(void* argument);
  void* argument;
  usize stack_size;
  void* handle;
};

constexpr usize crow_os_stack_guard = 1 << 20;

static void* crow_os_thread_main(void* started) {
  const crow_os_thread& thread = *static_cast<crow_os_thread*>(started);
#ifndef CROW_LIBRARY
  char spare_stack[1 << 16];
  crow_set_spare_stack(spare_stack, sizeof spare_stack);
  crow_stack_top = usize(spare_stack);
  crow_stack_size = thread.stack_size + crow_os_stack_guard;
#endif
  thread.run(thread.argument);
  return nullptr;
}

// A round may recurse as deeply on any thread as on the main one.
#include <sys/resource.h>
static bool crow_os_start_thread(crow_os_thread& thread) {
  const usize most = 1 << 30, for_runtime = 1 << 20;
  rlimit limit;
  const usize wanted = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < most ? usize(limit.rlim_cur) : most;
  thread.stack_size = (wanted / for_runtime + 2) * for_runtime;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, thread.stack_size);
  pthread_attr_setguardsize(&attributes, crow_os_stack_guard);
  pthread_t handle{};
  const bool has_started = pthread_create(&handle, &attributes, crow_os_thread_main, &thread) == 0;
  pthread_attr_destroy(&attributes);
  static_assert(sizeof handle == sizeof thread.handle);
  __builtin_memcpy(&thread.handle, &handle, sizeof handle);
  return has_started;
}

[[maybe_unused]] static void crow_os_join_thread(const crow_os_thread& thread) {
  pthread_t handle;
  __builtin_memcpy(&handle, &thread.handle, sizeof handle);
  pthread_join(handle, nullptr);
}
