// Finds the labels of functions and the DWARF line tables in the running executable.
#ifdef CROW_LISTS_CALLERS
#ifdef _WIN32
#include <stdlib.h>
#include <string.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace crow_debug {

using Word = __SIZE_TYPE__;
using Byte = unsigned char;

struct Section {
  const Byte *start, *end;
};

// `bias` is how far the executable has moved from the addresses that the tables give.
struct LineTables {
  Section section;
  Word bias;
};

#ifdef _WIN32
// The linker defines this.
extern const Byte image[] __asm__("__ImageBase");

static const IMAGE_NT_HEADERS& header_of(const Byte* file) {
  return *reinterpret_cast<const IMAGE_NT_HEADERS*>(file + reinterpret_cast<const IMAGE_DOS_HEADER*>(file)->e_lfanew);
}

template <class Test>
static const IMAGE_SECTION_HEADER* find_section(const IMAGE_NT_HEADERS& header, Test has_name) {
  const IMAGE_SECTION_HEADER* section = IMAGE_FIRST_SECTION(&header);
  for (int left = header.FileHeader.NumberOfSections; left > 0; --left, ++section) {
    if (has_name(reinterpret_cast<const char*>(section->Name))) return section;
  }
  return nullptr;
}

static Section labels() {
  const auto* found = find_section(header_of(image), [](const char* name) { return memcmp(name, "crow_fns", 8) == 0; });
  if (!found) return {};
  return {image + found->VirtualAddress, image + found->VirtualAddress + found->Misc.VirtualSize};
}

static LineTables line_tables() {
  // An overflow leaves too little stack for this.
  static wchar_t path[1 << 15];
  GetModuleFileNameW(nullptr, path, 1 << 15);
  const HANDLE opened = CreateFileW(path, GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr);
  const HANDLE mapping = CreateFileMappingW(opened, nullptr, PAGE_READONLY, 0, 0, nullptr);
  const Byte* const file = static_cast<Byte*>(MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0));
  if (!file) return {};
  const IMAGE_NT_HEADERS& header = header_of(file);
  // A long name is a slash and an offset into the strings that follow the symbols.
  const char* const strings = reinterpret_cast<const char*>(file) + header.FileHeader.PointerToSymbolTable +
                              header.FileHeader.NumberOfSymbols * IMAGE_SIZEOF_SYMBOL;
  const auto* found = find_section(
      header, [&](const char* name) { return name[0] == '/' && strcmp(strings + atoi(name + 1), ".debug_line") == 0; });
  if (!found) return {};
  const Byte* const start = file + found->PointerToRawData;
  return {{start, start + found->Misc.VirtualSize}, Word(image) - header.OptionalHeader.ImageBase};
}
#else
// The linker defines these.
extern const Byte labels_start[] __asm__("__start_crow_fns") __attribute__((weak, visibility("hidden")));
extern const Byte labels_end[] __asm__("__stop_crow_fns") __attribute__((weak, visibility("hidden")));
extern const Byte image[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static Section labels() {
  return {labels_start, labels_end};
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

static LineTables line_tables() {
  const int descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  void* const mapped = mmap(nullptr, Word(lseek(descriptor, 0, SEEK_END)), PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (mapped == MAP_FAILED || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) return {};
  const Byte* const file = static_cast<Byte*>(mapped);
  const ElfHeader& header = *static_cast<ElfHeader*>(mapped);
  const ElfSection* const sections = reinterpret_cast<const ElfSection*>(file + header.sections);
  const Word position_independent = 3, compressed = 0x800;
  for (const ElfSection* section = sections; section != sections + header.section_count; ++section) {
    const char* name = reinterpret_cast<const char*>(file + sections[header.names_section].offset + section->name);
    if (__builtin_strcmp(name, ".debug_line") != 0 || section->flags & compressed) continue;
    const Byte* const start = file + section->offset;
    return {{start, start + section->size}, header.type == position_independent ? Word(image) : 0};
  }
  return {};
}
#endif

}  // namespace crow_debug
#endif
