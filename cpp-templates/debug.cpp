
// What a debug build adds to a program: a panic lists its callers, and stops in a debugger. The names come from a
// section that the generated code fills, and the lines from the executable's own DWARF line tables.
#if defined(__linux__) && !defined(__OPTIMIZE__)
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

namespace crow_debug {

using Word = __SIZE_TYPE__;
using Byte = unsigned char;

struct Function {
  Word start;
  const char* label;
};

// The linker defines these.
extern const Function first_function[] __asm__("__start_crow_functions") __attribute__((weak, visibility("hidden")));
extern const Function functions_end[] __asm__("__stop_crow_functions") __attribute__((weak, visibility("hidden")));
extern const Byte image[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

// A recursion is one frame with a count.
struct Frame {
  const char* label;
  Word address, count, line;
};

// Of a longer chain, the outermost frames are kept in a ring after the innermost.
constexpr Word innermost = 40, outermost = 10;

struct Trace {
  Frame frames[innermost + outermost];
  Word count;
};

static Frame& frame_at(Trace& trace, Word depth) {
  return trace.frames[depth < innermost ? depth : innermost + depth % outermost];
}

static _Unwind_Reason_Code add_frame(_Unwind_Context* context, void* found) {
  Trace& trace = *static_cast<Trace*>(found);
  int is_exact = 0;
  Word address = _Unwind_GetIPInfo(context, &is_exact);
  if (!is_exact) --address;
  if (trace.count != 0 && frame_at(trace, trace.count - 1).address == address) {
    ++frame_at(trace, trace.count - 1).count;
    return _URC_NO_REASON;
  }
  const Word start = _Unwind_GetRegionStart(context);
  for (const Function* function = first_function; function != functions_end; ++function) {
    if (function->start != start) continue;
    frame_at(trace, trace.count++) = {function->label, address, 1, 0};
    break;
  }
  return _URC_NO_REASON;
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

// Runs the line program of one unit, by section 6.2 of DWARF 5. `bias` is where the executable was loaded.
static void find_lines_in_unit(const Byte* at, const Byte* end, Word bias, Trace& trace) {
  const Word version = read_fixed(at, 2);
  if (version >= 5) at += 2;
  const Word header_size = read_fixed(at, 4);
  const Byte* const program = at + header_size;
  const Word step = *at;
  at += version >= 4 ? 3 : 2;
  const int line_base = static_cast<signed char>(at[0]), line_range = at[1], first_special = at[2];
  const Byte* const operand_counts = at + 2;
  Word address = 0, line = 1, row_address = 0, row_line = 0;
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
    } else if (opcode == 8) {
      address += Word((255 - first_special) / line_range) * step;
    } else if (opcode == 9) {
      address += read_fixed(at, 2);
    } else {
      for (int left = operand_counts[opcode]; left > 0; --left) read_leb128(at);
    }
    if (opcode < first_special && opcode != 1 && !ends_sequence) continue;
    for (Frame& frame : trace.frames) {
      if (!frame.label) break;
      if (row_address != 0 && frame.address - bias - row_address < address - row_address) frame.line = row_line;
    }
    row_address = ends_sequence ? 0 : address;
    if (line != 0) row_line = line;
    if (ends_sequence) line = 1;
  }
}

// As <elf.h> has them, whose many macros could clash with a user's header.
struct ElfHeader {
  Byte identity[16];
  unsigned short type, machine;
  unsigned version;
  Word entry, segments, sections;
  unsigned flags;
  unsigned short size, segment_size, segment_count, section_size, section_count, names_section;
};

struct ElfSection {
  unsigned name, type;
  Word flags, address, offset, size;
  unsigned link, info;
  Word alignment, entry_size;
};

static void find_lines(Trace& trace) {
  const int descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  void* const mapped = mmap(nullptr, Word(lseek(descriptor, 0, SEEK_END)), PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (mapped == MAP_FAILED || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) return;
  const Byte* const file = static_cast<Byte*>(mapped);
  const ElfHeader& header = *static_cast<ElfHeader*>(mapped);
  const ElfSection* const sections = reinterpret_cast<const ElfSection*>(file + header.sections);
  const Word position_independent = 3, compressed = 0x800, longest_unit = 0xfffffff0;
  const Word bias = header.type == position_independent ? Word(image) : 0;
  for (const ElfSection* section = sections; section != sections + header.section_count; ++section) {
    const char* name = reinterpret_cast<const char*>(file + sections[header.names_section].offset + section->name);
    if (__builtin_strcmp(name, ".debug_line") != 0 || section->flags & compressed) continue;
    for (const Byte *at = file + section->offset, *const end = at + section->size; at < end;) {
      const Word size = read_fixed(at, 4);
      if (size >= longest_unit) return;
      find_lines_in_unit(at, at + size, bias, trace);
      at += size;
    }
  }
}

static void show_callers(Trace& trace) {
  find_lines(trace);
  for (Word depth = 0; depth < trace.count; ++depth) {
    if (depth == innermost && trace.count > innermost + outermost) {
      depth = trace.count - outermost;
      fprintf(stderr, "  ... %zu more\n", depth - innermost);
    }
    const Frame& frame = frame_at(trace, depth);
    fprintf(stderr, "  in %s", frame.label);
    if (frame.line != 0) fprintf(stderr, ":%zu", frame.line);
    if (frame.count > 1) fprintf(stderr, " (%zu times)", frame.count);
    fputc('\n', stderr);
  }
}

}  // namespace crow_debug

extern "C" void crow_debug_panic() noexcept {
  crow_debug::Trace trace{};
  _Unwind_Backtrace(crow_debug::add_frame, &trace);
  if (trace.count > 1) crow_debug::show_callers(trace);
  // Only a debugger sees a signal that is ignored.
  signal(SIGTRAP, SIG_IGN);
  raise(SIGTRAP);
}
#endif
