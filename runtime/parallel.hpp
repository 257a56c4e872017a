// The scheduler of `std/parallel`.
//
// A call is a job, whose rounds are claimed in chunks, lowest first, by its caller and by idle workers. The caller
// waits only for those that have joined, so a job ends even if none does. A program keeps its workers. Code that is
// called from outside dismisses them after each outermost call, since its host may fork, or unload it.
// All that threads share here is under the monitor, unless it is accessed atomically.
#pragma once
#include "bytes.hpp"
#include "library.hpp"
#include "thread.hpp"

// A function value of type `func(isize, isize)`.
struct crow_rounds {
  void (*code)(const void* captures, isize from, isize below);
  void* captures;
};

struct crow_worker {
  crow_os_thread thread;
  crow_worker* next;
};

struct crow_team {
  struct crow_job* jobs;
  crow_worker* workers;
  long size, idle;
  bool is_dismissed;
  // By how many bytes the workers' pools have grown during this outermost call.
  isize growth;
};

// One thread's part in a job.
struct crow_turn {
  crow_job* job;
  crow_turn* next;
  // It has finished all its rounds below this one.
  isize from;
};

struct crow_job {
  crow_rounds rounds;
  isize count, chunk, unclaimed;
  crow_team* team;
  crow_job* next;
  // The turn in which it was called, if calls are nested.
  crow_turn* parent;
  crow_turn* turns;
  // In a library, the lowest chunk that has panicked, or else `count`.
  isize failed;
  crow_failure failure;
  // Whether its caller has the library's lock.
  bool holds_lock;
};

static thread_local crow_turn* crow_current_turn;

// Counts the changes that a thread may be waiting for.
static u32 crow_news;

static void crow_announce() {
  __atomic_store_n(&crow_news, crow_news + 1, __ATOMIC_RELAXED);
  crow_os_wake_all();
}

// Waking from sleep takes longer than many jobs do, so this polls first.
static void crow_await_news() {
  const u32 known = crow_news;
  crow_os_leave_monitor();
  for (int polls = 0; polls < 400 && __atomic_load_n(&crow_news, __ATOMIC_RELAXED) == known; ++polls) crow_yield();
  crow_os_enter_monitor();
  if (crow_news == known) crow_os_await_wakeup();
}

#include <stdlib.h>
static long crow_thread_limit() {
  static long known;
  long limit = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (limit != 0) return limit;
  const char* setting = getenv("CROW_JOBS");
  char* end = nullptr;
  if (setting) limit = strtol(setting, &end, 10);
  if (limit < 1 || *end != 0) limit = crow_os_core_count();
  limit = limit < 1 ? 1 : limit > 1024 ? 1024 : limit;
  __atomic_store_n(&known, limit, __ATOMIC_RELAXED);
  return limit;
}

static bool crow_has_unclaimed(const crow_job& job) {
  return __atomic_load_n(&job.unclaimed, __ATOMIC_RELAXED) < job.count;
}

// The oldest job with rounds left, which is likely the largest. With `outer`, only one that is nested in that.
static crow_job* crow_find_job(const crow_team& team, const crow_job* outer) {
  crow_job* found = nullptr;
  for (crow_job* job = team.jobs; job; job = job->next) {
    if (!crow_has_unclaimed(*job)) continue;
    const crow_turn* around = job->parent;
    while (outer && around && around->job != outer) around = around->job->parent;
    if (!outer || around) found = job;
  }
  return found;
}

// A program does not unwind. A thread that panics stays where it is, until all that a loop would have run first is done.
static void crow_await_lower_rounds() {
  crow_os_enter_monitor();
  for (const crow_turn* own = crow_current_turn; own; own = own->job->parent) {
    __atomic_store_n(&own->job->unclaimed, own->job->count, __ATOMIC_RELAXED);
    for (const crow_turn* other = own->job->turns; other;) {
      if (__atomic_load_n(&other->from, __ATOMIC_RELAXED) >= own->from) {
        other = other->next;
      } else {
        // Nobody announces the end of a chunk.
        crow_os_leave_monitor();
        crow_yield();
        crow_os_enter_monitor();
        other = own->job->turns;
      }
    }
  }
  crow_os_leave_monitor();
}

// The code's first parameter has a type of the program's own.
static CROW_ANY_CALLS void crow_run_chunks(crow_turn& turn) {
  crow_job& job = *turn.job;
  const crow_rounds rounds = job.rounds;
  const isize count = job.count, chunk = job.chunk;
  for (isize from; (from = __atomic_fetch_add(&job.unclaimed, chunk, __ATOMIC_RELAXED)) < count;) {
    __atomic_store_n(&turn.from, from, __ATOMIC_RELAXED);
    rounds.code(&rounds.captures, from, count - from < chunk ? count : from + chunk);
  }
}

// Is called under the monitor, and leaves that while it runs rounds.
static void crow_take_turn(crow_job& job) {
  crow_turn turn{&job, job.turns, 0}, *const outer = crow_current_turn;
  crow_current_turn = job.turns = &turn;
  crow_before_panic = crow_await_lower_rounds;
  crow_os_leave_monitor();
#ifdef CROW_UNWINDS
  // Other rounds may be reading globals, so a callback that wants the lock panics, where it would race or wait for ever.
  const bool held_lock = crow_holds_lock;
  const crow_gate reentry = crow_reentry;
  if (job.holds_lock) crow_holds_lock = true, crow_reentry = crow_gate::shut;
  try {
    crow_run_chunks(turn);
  } catch (...) {
    const crow_failure failure = crow_caught();
    __atomic_store_n(&job.unclaimed, job.count, __ATOMIC_RELAXED);
    crow_os_enter_monitor();
    const crow_failure outranked = turn.from < job.failed ? job.failure : failure;
    if (turn.from < job.failed) job.failed = turn.from, job.failure = failure;
    crow_os_leave_monitor();
    crow_forget(&outranked);
  }
  crow_holds_lock = held_lock, crow_reentry = reentry;
  crow_os_enter_monitor();
#else
  crow_run_chunks(turn);
  crow_os_enter_monitor();
#endif
  crow_current_turn = outer;
  crow_turn** link = &job.turns;
  while (*link != &turn) link = &(*link)->next;
  *link = turn.next;
  crow_announce();
}

static void crow_recruit(crow_team& team, void (*work)(void* team)) {
  if (team.idle != 0 || team.size + 1 >= crow_thread_limit()) return;
  crow_worker* const worker = static_cast<crow_worker*>(__builtin_malloc(sizeof(crow_worker)));
  if (!worker) return;
  *worker = {{work, &team, 0, nullptr}, team.workers};
  if (!crow_os_start_thread(worker->thread)) return __builtin_free(worker);
  team.workers = worker;
  ++team.size;
  ++team.idle;
}

// Each worker that finds work starts the next, so a short job starts few.
static void crow_work(void* own_team) {
  crow_team& team = *static_cast<crow_team*>(own_team);
  crow_pool_link pool{};
  crow_os_enter_monitor();
  while (!team.is_dismissed) {
    crow_job* const job = crow_find_job(team, nullptr);
    if (!job) {
      crow_await_news();
      continue;
    }
    if (crow_largest_pooled != 0 && !pool.lists) crow_worker_pools = &(pool = {crow_pool, crow_worker_pools});
    --team.idle;
    crow_recruit(team, crow_work);
    crow_take_turn(*job);
    ++team.idle;
    team.growth += crow_sweep_threshold - crow_allowance;
    crow_sweep_threshold = crow_allowance;
  }
  crow_os_leave_monitor();
}

static void crow_run_job(crow_job& job) {
  crow_team& team = *job.team;
  crow_os_enter_monitor();
  job.next = team.jobs;
  team.jobs = &job;
  crow_recruit(team, crow_work);
  crow_announce();
  crow_take_turn(job);
  while (job.turns) {
    crow_job* const nested = crow_find_job(team, &job);
    nested ? crow_take_turn(*nested) : crow_await_news();
  }
  crow_job** link = &team.jobs;
  while (*link != &job) link = &(*link)->next;
  *link = job.next;
  crow_os_leave_monitor();
}

// Where one thread frees what another takes, the first hoards blocks and never runs short, so only a sweep of all lists
// ends the growth. It waits for twice the growth of any one call, which the next call would only take again.
[[maybe_unused]] static void crow_balance_pools(isize growth) {
  static isize total, largest;
  if (growth <= 0) return;
  total += growth;
  if (growth > largest) largest = growth;
  if (total < 2 * largest + crow_allowance) return;
  total = 0;
  crow_sweep();
}

static void crow_run_outermost_job(crow_job& job) {
#ifdef CROW_THREADS
  crow_team team{};
  job.team = &team;
  const bool was_cancellable = crow_os_allow_cancelling(false);
  crow_run_job(job);
  crow_os_enter_monitor();
  team.is_dismissed = true;
  crow_announce();
  crow_os_leave_monitor();
  while (crow_worker* const worker = team.workers) {
    crow_os_join_thread(worker->thread);
    team.workers = worker->next;
    __builtin_free(worker);
  }
  crow_os_allow_cancelling(was_cancellable);
#elif defined(CROW_PARALLEL)
  static crow_team team;
  job.team = &team;
  crow_seed_hashes();
  const isize held = crow_sweep_threshold - crow_allowance;
  crow_current_phase = crow_phase::parallel;
  crow_run_job(job);
  crow_current_phase = crow_phase::sequential;
  crow_sweep_threshold += team.growth;
  team.growth = 0;
  if constexpr (crow_largest_pooled != 0) crow_balance_pools(crow_sweep_threshold - crow_allowance - held);
#else
  (void)job;
#endif
}

// Only a debug build defines this: see `cpp-templates/debug/callers.cpp`.
void crow_debug_fork_hook(void* rounds, void* room, usize size) noexcept CROW_SYMBOL("crow_debug_fork");

// Calls `rounds` with ranges that together are `0..count`. Gives false, and calls nothing, if one thread is to do it all.
CROW_API bool crow_parallel_run(isize count, const void* rounds) {
  if (count < 2 || crow_thread_limit() == 1) return false;
  crow_job job{};
  __builtin_memcpy(&job.rounds, rounds, sizeof job.rounds);
#ifdef CROW_LISTS_CALLERS
  void* callers[384];
  crow_debug_fork_hook(&job.rounds, callers, sizeof callers);
#endif
  job.failed = job.count = count;
  job.chunk = (count - 1) / (64 * crow_thread_limit()) + 1;
  job.parent = crow_current_turn;
#ifdef CROW_UNWINDS
  job.holds_lock = crow_holds_lock;
#endif
  if (job.parent) job.team = job.parent->job->team;
  job.parent ? crow_run_job(job) : crow_run_outermost_job(job);
#ifdef CROW_UNWINDS
  if (job.failed < count) throw job.failure;
#endif
  return true;
}
