
// What a debug build adds to a program: a panic lists its callers, and stops in a debugger. The names come from a
// section that the generated code fills, and the lines from the executable's own DWARF line tables.
#ifdef CROW_LISTS_CALLERS
#include <signal.h>
#include <stdio.h>
#include <unwind.h>

// What the runtime calls. With `noexcept`, every debug program would have to load the C++ library.
#define CROW_HOOK extern "C" __attribute__((nothrow))

namespace crow_debug {

// An address, and what the line table says of it.
struct Point {
  Word address;
  const Byte* unit;
  Word file, line;
};

// A recursion is one frame with a count. The body of a function with a large frame runs `body_depth` calls further in.
struct Frame {
  const char* label;
  Point own, body;
  Word count;
};

constexpr Word body_depth = 3;

// Of a longer chain, the outermost frames are kept in a ring after the innermost.
constexpr Word innermost = 40, outermost = 10;

struct Trace {
  Frame frames[innermost + outermost];
  Word count;
  // The latest frames without a label, since the last that had one.
  Word unlabelled[body_depth];
};

static Frame& frame_at(Trace& trace, Word depth) {
  return trace.frames[depth < innermost ? depth : innermost + depth % outermost];
}

struct Call {
  Word address, function;
};

static Call call_of(_Unwind_Context* context) {
  int is_exact = 0;
  const Word address = _Unwind_GetIPInfo(context, &is_exact);
#ifdef _WIN32
  // There the region is that of the frame before.
  return {address - 1, Word(_Unwind_FindEnclosingFunction(reinterpret_cast<void*>(address - 1)))};
#else
  return {is_exact ? address : address - 1, _Unwind_GetRegionStart(context)};
#endif
}

static const char* label_of(Word start) {
  const auto [first, end] = labels();
  for (const Byte* at = first; at < end; at += sizeof(crow_label)) {
    const crow_label& label = *reinterpret_cast<const crow_label*>(at);
    if (Word(label.function) == start) return label.text;
  }
  return nullptr;
}

static void add_call(Trace& trace, Call call) {
  Frame* const last = trace.count != 0 ? &frame_at(trace, trace.count - 1) : nullptr;
  const bool is_repeat = last && last->own.address == call.address && last->body.address == trace.unlabelled[0];
  const char* const label = is_repeat ? last->label : label_of(call.function);
  if (is_repeat) ++last->count;
  if (label && !is_repeat) {
    frame_at(trace, trace.count++) = {label, {call.address, nullptr, 0, 0}, {trace.unlabelled[0], nullptr, 0, 0}, 1};
  }
  for (Word i = 0; i < body_depth; ++i) {
    trace.unlabelled[i] = label ? 0 : i + 1 < body_depth ? trace.unlabelled[i + 1] : call.address;
  }
}

// As `crow_rounds` in `runtime/parallel.hpp`.
struct Rounds {
  void (*code)(const void* captures, __PTRDIFF_TYPE__ from, __PTRDIFF_TYPE__ below);
  void* captures;
};

// A call of `std/parallel` notes its callers, since its rounds may panic on another thread. The calls follow this.
struct Fork {
  Rounds rounds;
  const Fork* outer;
  Word count, room;
};

static thread_local const Fork* current_fork;

#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static void run_rounds(const void* captures, __PTRDIFF_TYPE__ from, __PTRDIFF_TYPE__ below) {
  const Fork *const fork = *static_cast<Fork* const*>(captures), *const outer = current_fork;
  current_fork = fork;
  fork->rounds.code(&fork->rounds.captures, from, below);
  current_fork = outer;
}

static _Unwind_Reason_Code add_to_fork(_Unwind_Context* context, void* found) {
  Fork* const fork = static_cast<Fork*>(found);
  const Call call = call_of(context);
  if (call.function == Word(run_rounds) || fork->count == fork->room) return _URC_END_OF_STACK;
  reinterpret_cast<Call*>(fork + 1)[fork->count++] = call;
  return _URC_NO_REASON;
}

static _Unwind_Reason_Code add_to_trace(_Unwind_Context* context, void* trace) {
  const Call call = call_of(context);
  if (call.function == Word(run_rounds)) return _URC_END_OF_STACK;
  add_call(*static_cast<Trace*>(trace), call);
  return _URC_NO_REASON;
}

// Tells whether that was all of them.
static bool add_forks(Trace& trace) {
  for (const Fork* fork = current_fork; fork; fork = fork->outer) {
    for (Word i = 0; i < fork->count; ++i) add_call(trace, reinterpret_cast<const Call*>(fork + 1)[i]);
    if (fork->count == fork->room) return false;
  }
  return true;
}

// A little-endian number.
static Word read_fixed(const Byte*& at, Word size) {
  Word number = 0;
  __builtin_memcpy(&number, at, size);
  at += size;
  return number;
}

static Word read_leb128(const Byte*& at, bool is_signed = false) {
  Word number = 0, weight = 1;
  do number += (*at & 127u) * weight, weight *= 128;
  while (*at++ & 128);
  return is_signed && at[-1] & 64 ? number - weight : number;
}

// Runs the line program of one unit, by section 6.2 of DWARF 5.
static void find_lines_in_unit(const Byte* at, const Byte* end, Word bias, Trace& trace) {
  const Word version = read_fixed(at, 2);
  if (version >= 5) at += 2;
  const Word header_size = read_fixed(at, 4);
  const Byte* const program = at + header_size;
  const Word step = *at;
  at += version >= 4 ? 3 : 2;
  const int line_base = static_cast<signed char>(at[0]), line_range = at[1], first_special = at[2];
  const Byte* const operand_counts = at + 2;
  Word address = 0, line = 1, file = 1, row_address = 0, row_line = 0, row_file = 0;
  for (at = program; at < end;) {
    const int opcode = *at++;
    bool ends_sequence = false;
    if (opcode >= first_special) {
      address += Word((opcode - first_special) / line_range) * step;
      line += Word(line_base + (opcode - first_special) % line_range);
    } else if (opcode == 0) {
      const Word size = read_leb128(at);
      const Byte* operand = at + 1;
      ends_sequence = *at == 1;
      if (*at == 2) address = read_fixed(operand, sizeof address);
      at += size;
    } else if (opcode == 2) {
      address += read_leb128(at) * step;
    } else if (opcode == 3) {
      line += read_leb128(at, true);
    } else if (opcode == 4) {
      file = read_leb128(at);
    } else if (opcode == 8) {
      address += Word((255 - first_special) / line_range) * step;
    } else if (opcode == 9) {
      address += read_fixed(at, 2);
    } else {
      for (int left = operand_counts[opcode]; left > 0; --left) read_leb128(at);
    }
    if (opcode < first_special && opcode != 1 && !ends_sequence) continue;
    for (Frame& frame : trace.frames) {
      if (!frame.label || row_address == 0) break;
      Point* const points[] = {&frame.own, &frame.body};
      for (Point* point : points) {
        if (point->address - bias - row_address < address - row_address) *point = {point->address, end, row_file, row_line};
      }
    }
    row_address = ends_sequence ? 0 : address;
    if (line != 0) row_line = line, row_file = file;
    if (ends_sequence) line = file = 1;
  }
}

static void find_lines(Trace& trace) {
  const Word longest_unit = 0xfffffff0;
  const auto [section, bias] = line_tables();
  for (const Byte* at = section.start; at < section.end;) {
    const Word size = read_fixed(at, 4);
    if (size >= longest_unit) return;
    find_lines_in_unit(at, at + size, bias, trace);
    at += size;
  }
}

static Word line_of(const Frame& frame) {
  return frame.body.unit == frame.own.unit && frame.body.file == frame.own.file ? frame.body.line : frame.own.line;
}

static void show_callers(Trace& trace) {
  find_lines(trace);
  for (Word depth = 0; depth < trace.count; ++depth) {
    if (depth == innermost && trace.count > innermost + outermost) {
      depth = trace.count - outermost;
      fprintf(stderr, "  ... %zu more\n", depth - innermost);
    }
    const Frame& frame = frame_at(trace, depth);
    // One line has many addresses.
    Word count = frame.count;
    for (; depth + 1 < trace.count && depth + 1 != innermost; ++depth) {
      const Frame& next = frame_at(trace, depth + 1);
      if (next.label != frame.label || line_of(next) != line_of(frame)) break;
      count += next.count;
    }
    fprintf(stderr, "  in %s", frame.label);
    if (line_of(frame) != 0) fprintf(stderr, ":%zu", line_of(frame));
    if (count > 1) fprintf(stderr, " (%zu times)", count);
    fputc('\n', stderr);
  }
}

// Puts a fork in `room`, and makes `rounds` run within that.
CROW_HOOK void crow_debug_fork(void* rounds, void* room, Word size) {
  Rounds& own = *static_cast<Rounds*>(rounds);
  *static_cast<Fork*>(room) = {own, current_fork, 0, (size - sizeof(Fork)) / sizeof(Call)};
  _Unwind_Backtrace(add_to_fork, room);
  own = {run_rounds, room};
}

#ifdef _WIN32
static CONTEXT overflow;

// Notes where a stack has overflowed, and gives the first thread that asks another stack on which to say so.
CROW_HOOK Word crow_debug_overflow(const void* registers, Word own_stack) {
  alignas(16) static Byte spare_stack[1 << 18];
  static bool is_taken;
  if (__atomic_test_and_set(&is_taken, __ATOMIC_RELAXED)) return own_stack;
  overflow = *static_cast<const CONTEXT*>(registers);
  return Word(spare_stack + sizeof spare_stack);
}

static void add_overflowed_calls(Trace& trace) {
  Word base = 0, frame = 0;
  void* handler_data = nullptr;
  for (bool is_exact = true;; is_exact = false) {
    RUNTIME_FUNCTION* const entry = RtlLookupFunctionEntry(overflow.Rip, &base, nullptr);
    if (!entry && is_exact) {
      // A function that calls nothing may have no entry, and then its return address is on top.
      overflow.Rip = *reinterpret_cast<Word*>(overflow.Rsp);
      overflow.Rsp += sizeof(Word);
      continue;
    }
    if (!entry || base + entry->BeginAddress == Word(run_rounds)) return;
    add_call(trace, {is_exact ? overflow.Rip : overflow.Rip - 1, base + entry->BeginAddress});
    RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, overflow.Rip, entry, &overflow, &handler_data, &frame, nullptr);
  }
}
#endif

static void add_calls(Trace& trace) {
#ifdef _WIN32
  if (overflow.Rip != 0) return add_overflowed_calls(trace);
#endif
  _Unwind_Backtrace(add_to_trace, &trace);
}

CROW_HOOK void crow_debug_panic() {
  Trace trace{};
  add_calls(trace);
  const bool is_whole = add_forks(trace);
  if (trace.count > 1) show_callers(trace);
  if (!is_whole) fputs("  ... more\n", stderr);
#ifdef SIGTRAP
  // Only a debugger sees a signal that is ignored.
  signal(SIGTRAP, SIG_IGN);
  raise(SIGTRAP);
#endif
}

}  // namespace crow_debug
#endif
