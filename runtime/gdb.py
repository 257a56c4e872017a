# Teaches gdb to show Crow's values as Crow prints them, and to keep out of the runtime. A debug build carries this
# script, with a last line that calls `load`.
import fnmatch
import json
import re
import struct
from typing import Iterator, Optional

import gdb
import gdb.xmethod
from gdb.FrameDecorator import FrameDecorator, SymValueWrapper

RUNTIME_FILES = ["<generated>", "crow.runtime.?pp", "crow.core.cpp", "crow.entry.cpp", "*.crow.cpp"]
ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0", "\\": "\\\\"}
DEEPEST = 50
# For the symbol of each proto's table, the number of the layout of the values that have it.
HELD_WITH: dict = {}


def quoted(data: bytes, quote: str) -> str:
    def escaped(c: str) -> str:
        if c == quote:
            return "\\" + c
        is_raw_byte = "\udc80" <= c <= "\udcff"
        return ESCAPES.get(c) or (f"\\x{ord(c) & 255:02x}" if c < " " or c == "\x7f" or is_raw_byte else c)

    return quote + "".join(map(escaped, data.decode("utf-8", "surrogateescape"))) + quote


def float_text(data: bytes) -> str:
    form = "f" if len(data) == 4 else "d"
    (value,) = struct.unpack(form, data)
    # Fewer digits may tell an `f32` from its neighbours.
    roundings = (float(f"{value:.{digits}g}") for digits in range(1, 10) if form == "f" and abs(value) < 3e38)
    shortest = next((it for it in roundings if struct.pack(form, it) == data), value)
    return repr(shortest)


class Reader:
    """Reads values from memory by the layouts in `src/backend/debug.rs`, up to gdb's limit on elements."""

    def __init__(self, layouts: list) -> None:
        self.layouts = layouts
        self.word = gdb.lookup_type("char").pointer().sizeof
        self.limit = self.left = gdb.parameter("print elements") or 1 << 62

    def bytes_at(self, address: int, size: int) -> bytes:
        return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""

    def number(self, address: int, size: int, is_signed: bool = False) -> int:
        return int.from_bytes(self.bytes_at(address, size), "little", signed=is_signed)

    def sequence(self, address: int) -> tuple:
        return self.number(address, self.word), self.number(address + self.word, self.word)

    def joined(self, texts: Iterator[str]) -> str:
        shown = []
        for text in texts:
            self.left -= 1
            shown.append(text if self.left >= 0 else "...")
            if self.left < 0:
                break
        return ", ".join(shown)

    def elements(self, element: dict, first: int, count: int, depth: int) -> str:
        return "[" + self.joined(self.text(element, first + i * element["size"], depth) for i in range(count)) + "]"

    def fields(self, fields: list, address: int, depth: int) -> str:
        texts = ((name, self.text(self.layouts[ty], address + offset, depth)) for name, offset, ty in fields)
        return ", ".join(f"{name}: {text}" if name else text for name, text in texts)

    def places(self, element: dict, address: int) -> list:
        first, count = self.sequence(address)
        return [(element, first + i * element["size"]) for i in range(min(count, self.limit + 1))]

    def entries(self, entry: dict, address: int) -> Iterator[tuple]:
        first, count = self.sequence(address)
        for at in range(first, first + count * entry["size"], entry["size"]):
            hashed, key, value = ((self.layouts[ty], at + offset) for _, offset, ty in entry["fields"])
            if self.number(hashed[1], hashed[0]["size"]) != 0:
                yield key, value

    def queued(self, slot: dict, address: int, depth: int) -> Iterator[str]:
        ring, size = self.sequence(address)
        front, count = self.sequence(address + 3 * self.word)
        for i in range(count):
            yield self.text(slot, ring + (front + i) % size * slot["size"], depth)[len("Some(") :].removesuffix(")")

    def sorted_entries(self, node: dict, address: int, depth: int) -> Iterator[str]:
        lists = ((self.layouts[self.layouts[ty]["of"]], address + offset) for _, offset, ty in node["fields"])
        keys, values, children = (self.places(*it) for it in lists)
        for key, value in zip(keys, values):
            yield f"({self.text(*key, depth)}, {self.text(*value, depth)})"
        for child in children if depth < DEEPEST else []:
            yield from self.sorted_entries(*child, depth + 1)

    def held(self, address: int, depth: int) -> str:
        table, box = self.sequence(address)
        symbol = gdb.execute(f"info symbol {table}", to_string=True).split(" in section")[0]
        ty = HELD_WITH.get(symbol.replace("(anonymous namespace)::", ""))
        return "<proto>" if ty is None else self.text(self.layouts[ty], box + 8 + self.word, depth)

    def variant(self, layout: dict, address: int, depth: int) -> str:
        tag = int(self.text(self.layouts[layout["tag"]], address, depth))
        for name, own_tag, ty, names in layout["variants"]:
            if own_tag != tag:
                continue
            if ty is None:
                return name
            address += layout["offset"]
            if self.layouts[ty]["kind"] == "box":
                ty, address = self.layouts[ty]["of"], self.number(address, self.word) + 8
            parts = [[None, 0, ty]] if len(names) == 1 else self.layouts[ty]["fields"]
            named = [[part_name, offset, part] for part_name, (_, offset, part) in zip(names, parts)]
            return f"{name}({self.fields(named, address, depth)})"
        return f"<tag {tag}>"

    def text(self, layout: dict, address: int, depth: int) -> str:
        kind, size, depth = layout["kind"], layout["size"], depth + 1
        inner = self.layouts[layout["of"]] if isinstance(layout.get("of"), int) else layout.get("of")
        if depth > DEEPEST or self.left < 0:
            return "..."
        if kind in ("signed", "unsigned"):
            return str(self.number(address, size, kind == "signed"))
        if kind == "bool":
            return "true" if self.number(address, 1) else "false"
        if kind == "char":
            return quoted(self.bytes_at(address, 1), "'")
        if kind == "float":
            return float_text(self.bytes_at(address, size))
        if kind == "pointer":
            target = self.number(address, size)
            return hex(target) if target else "null"
        if kind == "str":
            first, count = self.sequence(address)
            return quoted(self.bytes_at(first, min(count, self.limit)), '"') + ("..." if count > self.limit else "")
        if kind == "list":
            return self.elements(inner, *self.sequence(address), depth)
        if kind == "array":
            return self.elements(inner, address, layout["count"], depth)
        if kind == "map":
            entries = self.entries(inner, address)
            return "{" + self.joined(f"{self.text(*k, depth)}: {self.text(*v, depth)}" for k, v in entries) + "}"
        if kind == "set":
            entries = self.entries(self.layouts[inner["of"]], address)
            return "[" + self.joined(self.text(*key, depth) for key, _ in entries) + "]"
        if kind == "deque":
            return "[" + self.joined(self.queued(inner, address, depth)) + "]"
        if kind == "sorted_map":
            return "[" + self.joined(self.sorted_entries(inner, address, depth)) + "]"
        if kind == "proto":
            return self.held(address, depth)
        if kind == "wrapper":
            return self.text(inner, address, depth)
        if kind == "enum":
            return self.variant(layout, address, depth)
        if kind == "struct":
            fields = self.fields(layout["fields"], address, depth)
            return f"{layout['name']}{{{fields}}}" if layout["name"] else f"({fields})"
        return "" if kind == "void" else f"<{kind}>"


class Printer:
    def __init__(self, layouts: list, layout: dict, address: int) -> None:
        self.layouts, self.layout, self.address = layouts, layout, address

    def to_string(self) -> str:
        try:
            return Reader(self.layouts).text(self.layout, self.address, 0)
        except gdb.MemoryError:
            return "<no value>"


class Types:
    """Finds the layout of a value. C++ has one type for `str`, `[char]` and `[u8]`, so an alias marks the last two."""

    MARKS = {"OfChars": "char", "OfBytes": "unsigned"}
    NUMBERS = {"u8": "unsigned", "i8": "signed", "f32": "float", "f64": "float"}

    def __init__(self, layouts: list) -> None:
        self.layouts = layouts
        self.by_name = {layout["symbol"]: layout for layout in layouts if layout["symbol"]}
        # An element has no alias, so its layout is kept from when it was looked up.
        self.elements: dict = {}

    def of_value(self, value: gdb.Value) -> Optional[dict]:
        known = value.address is not None and self.elements.get((int(value.address), str(bare(value.type))))
        if known:
            return known
        name = value.type.unqualified().name or ""
        mark = re.search(r"\b(OfChars|OfBytes)\b", name)
        number = self.NUMBERS.get(name.rsplit("::", 1)[-1])
        if number:
            return {"kind": number, "size": value.type.sizeof}
        return self.of_type(value.type, mark and self.MARKS[mark[1]], bool(mark))

    def of_type(self, ty: gdb.Type, byte_kind: Optional[str], takes_scalars: bool) -> Optional[dict]:
        ty = bare(ty)
        template = re.match(r"crow_\w+::crow::(List|Array|ResourceArray|Global)<", ty.name or "")
        if template:
            inner = self.of_type(ty.template_argument(0), byte_kind, True)
            if not inner or template[1] == "Global":
                return inner
            if template[1] != "List":
                return {"kind": "array", "size": ty.sizeof, "of": inner, "count": int(ty.template_argument(1))}
            is_text = inner == {"kind": "unsigned", "size": 1} and not byte_kind
            return {"kind": "str" if is_text else "list", "size": ty.sizeof, "of": inner}
        kinds = {gdb.TYPE_CODE_BOOL: "bool", gdb.TYPE_CODE_FLT: "float", gdb.TYPE_CODE_PTR: "pointer"}
        if takes_scalars and ty.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR):
            return {"kind": byte_kind or ("unsigned" if "unsigned" in str(ty) else "signed"), "size": ty.sizeof}
        if takes_scalars and ty.code in kinds:
            return {"kind": kinds[ty.code], "size": ty.sizeof}
        return self.by_name.get(ty.name)

    def printer_for(self, value: gdb.Value) -> Optional[Printer]:
        is_reference = value.type.code == gdb.TYPE_CODE_REF
        if is_reference:
            value = value.referenced_value()
        layout = self.of_value(value)
        if not layout and is_reference and is_stopped() and is_crow(gdb.selected_frame()):
            layout = self.of_type(value.type, None, True)
        return Printer(self.layouts, layout, int(value.address)) if layout and value.address is not None else None

    def element(self, sequence: gdb.Value, index: int) -> gdb.Value:
        layout, address, ty = self.of_value(sequence), int(sequence.address), bare(sequence.type)
        first, count = (address, layout["count"]) if "count" in layout else Reader(self.layouts).sequence(address)
        if not 0 <= index < count:
            raise gdb.GdbError(f"index out of bounds: the index is {index} but the length is {count}")
        inner = {"kind": "char", "size": 1} if layout["kind"] == "str" else layout["of"]
        if isinstance(inner, int):
            inner = self.layouts[inner]
        if "::Global<" in ty.name:
            ty = bare(ty.template_argument(0))
        try:
            ty = ty.template_argument(0) if "<" in ty.name else gdb.lookup_type(inner.get("symbol", "unsigned char"))
        except gdb.error:
            # LLVM describes only the types that variables have, and any struct will do to carry a layout.
            pass
        address = first + index * inner["size"]
        self.elements[address, str(bare(ty))] = inner
        return gdb.Value(address).cast(ty.pointer()).dereference()


def bare(ty: gdb.Type) -> gdb.Type:
    return ty.strip_typedefs().unqualified()


class Indexing(gdb.xmethod.XMethodMatcher, gdb.xmethod.XMethodWorker):
    """Evaluates `xs[i]` without calling into the program."""

    def __init__(self, types: Types) -> None:
        super().__init__("crow-indexing")
        self.types = types

    def match(self, ty: gdb.Type, method: str) -> Optional["Indexing"]:
        layout = method == "operator[]" and self.types.of_type(ty, None, False)
        return self if layout and layout["kind"] in ("str", "list", "array") else None

    def get_arg_types(self) -> gdb.Type:
        return gdb.lookup_type("long")

    def __call__(self, sequence: gdb.Value, index: gdb.Value) -> gdb.Value:
        return self.types.element(sequence.dereference(), int(index))


def source_of(frame: gdb.Frame) -> str:
    table = frame.find_sal().symtab
    return table.filename if table else ""


def is_crow(frame: gdb.Frame) -> bool:
    return source_of(frame).endswith((".crow", ".cw"))


def locals_of(frame: gdb.Frame) -> list:
    """In Crow, only those of the source whose declarations have been passed."""
    found, block, line = [], frame.block(), frame.find_sal().line
    while block:
        found += [symbol for symbol in block if symbol.is_variable]
        block = None if block.function else block.superblock
    if not is_crow(frame):
        return found
    found = [it for it in found if not it.name.startswith("crow_") and it.line < line]
    # A local that hides another has a numbered name, and a reference with its own.
    aliases = {(it.name, it.line) for it in found if it.type.code == gdb.TYPE_CODE_REF}
    return [it for it in found if (re.sub(r"_\d+$", "", it.name), it.line) not in aliases - {(it.name, it.line)}]


class InfoLocals(gdb.Command):
    """All local variables of the selected frame. With an argument, those whose names match that pattern."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        frame = gdb.selected_frame()
        if not frame.function():
            return gdb.write("No symbol table info available.\n")
        pattern = argument[3:] if argument.startswith("-q") else argument
        shown = [symbol for symbol in locals_of(frame) if re.search(pattern, symbol.name)]
        for symbol in shown:
            try:
                text = str(symbol.value(frame))
            except gdb.error as error:
                text = f"<{error}>"
            gdb.write(f"{symbol.name} = {text}\n")
        if not shown and pattern == argument:
            gdb.write("No locals.\n")


class Frame(FrameDecorator):
    def function(self) -> str:
        return self.inferior_frame().name()

    def frame_locals(self) -> list:
        return [SymValueWrapper(symbol, None) for symbol in locals_of(self.inferior_frame())]


class Frames:
    """Gives `backtrace -full` and editors the same locals."""

    name, priority, enabled = "crow-locals", 100, True

    def filter(self, frames: Iterator[FrameDecorator]) -> Iterator[FrameDecorator]:
        return (Frame(it) if is_crow(it.inferior_frame()) else it for it in frames)


class Stepper(gdb.Command):
    """Makes `step` and `next` go on through the runtime, which `skip` does not do for a frame that is returned to."""

    def __init__(self) -> None:
        super().__init__("crow-step", gdb.COMMAND_NONE)
        self.start: Optional[gdb.Frame] = None
        self.stop: Optional[gdb.StopEvent] = None
        gdb.events.stop.connect(lambda event: setattr(self, "stop", event))
        gdb.events.before_prompt.connect(lambda: self.start and self.quieten(None))
        for command in ("step", "next"):
            gdb.execute(f"define hook-{command}\ncrow-step before\nend")
            gdb.execute(f"define hookpost-{command}\ncrow-step {command}\nend")

    def quieten(self, start: Optional[gdb.Frame]) -> None:
        self.start = start
        gdb.execute(f"set suppress-cli-notifications {'on' if start else 'off'}")

    def invoke(self, command: str, from_tty: bool) -> None:
        if command == "before":
            return self.quieten(gdb.selected_frame() if is_stopped() and is_crow(gdb.selected_frame()) else None)
        start = self.start
        if not start:
            return
        try:
            while is_stopped() and type(self.stop) is gdb.StopEvent and is_passed_through(gdb.newest_frame()):
                frame = gdb.newest_frame()
                may_call_crow = command == "step" and source_of(frame) and not is_in_libc(frame)
                gdb.execute("step" if may_call_crow else "finish", to_string=True)
        finally:
            self.quieten(None)
        if is_stopped():
            place = gdb.execute("frame", to_string=True)
            hit = isinstance(self.stop, gdb.BreakpointEvent) and self.stop.breakpoint
            is_same = gdb.selected_frame() == start and not hit
            gdb.write(f"\nBreakpoint {hit.number}, " if hit and hit.is_valid() else "")
            gdb.write(place.splitlines(True)[-1] if is_same else re.sub(r"^#\d+ +(0x\w+ in )?", "", place))
            gdb.execute("display")


def is_stopped() -> bool:
    return bool(gdb.selected_thread()) and gdb.selected_thread().is_stopped()


def is_in_libc(frame: gdb.Frame) -> bool:
    return "/libc.so" in (gdb.solib_name(frame.pc()) or "")


def is_thunk(frame: gdb.Frame) -> bool:
    """Such a function has a line of Crow, since `step` would otherwise skip what it calls."""
    is_named_so = frame.function() and re.search(r"_thunk(_\d+)?$", frame.name())
    return bool(is_named_so) and any(it.is_argument and it.name in ("payload", "env") for it in frame.block())


def is_passed_through(frame: gdb.Frame) -> bool:
    """Whether it is the runtime's or the library's, or has no source and returns to Crow."""
    name = source_of(frame).rsplit("/", 1)[-1]
    if any(fnmatch.fnmatch(name, pattern) for pattern in RUNTIME_FILES) or is_thunk(frame):
        return True
    if name and not is_in_libc(frame):
        return False
    while frame and not is_crow(frame):
        frame = frame.older()
    return bool(frame)


def load(table: str, held_with: str) -> None:
    HELD_WITH.update(json.loads(held_with))
    types, program = Types(json.loads(table)), gdb.current_objfile()
    program.pretty_printers.append(types.printer_for)
    program.frame_filters[Frames.name] = Frames()
    gdb.xmethod.register_xmethod_matcher(program, Indexing(types), replace=True)
    gdb.events.cont.connect(lambda event: types.elements.clear())
    gdb.events.stop.connect(select_panicking_frame)
    InfoLocals("info locals", gdb.COMMAND_STACK)
    if int(gdb.VERSION.split(".")[0]) >= 12:
        Stepper()
    for pattern in RUNTIME_FILES:
        gdb.execute(f"skip -gfile {pattern}", to_string=True)
    gdb.execute("skip -rfunction ^crow_[a-z0-9_]*::crow[_:]", to_string=True)


def select_panicking_frame(event: gdb.StopEvent) -> None:
    frame, is_panic = gdb.newest_frame(), False
    while frame and (is_panic or frame.level() < 6):
        is_panic |= (frame.name() or "").endswith("crow_debug_panic")
        if is_panic and is_crow(frame):
            frame.select()
            return gdb.execute("frame")
        frame = frame.older()
