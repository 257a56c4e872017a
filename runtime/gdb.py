# Teaches gdb to show Crow's values as Crow prints them, and to keep out of the runtime. A debug build carries this
# script, with a last line that calls `load`.
import json
import re
import struct
from typing import Iterator, Optional

import gdb

RUNTIME_FILES = ["<generated>", "crow.runtime.?pp", "crow.core.cpp", "crow.entry.cpp", "*.crow.cpp"]
ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0", "\\": "\\\\"}
DEEPEST = 50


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
    return re.sub(r"e\+?(-?)0*", r"e\1", repr(shortest))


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

    def entries(self, entry: dict, address: int, depth: int) -> Iterator[str]:
        first, count = self.sequence(address)
        for at in range(first, first + count * entry["size"], entry["size"]):
            hashed, key, value = ((self.layouts[ty], at + offset) for _, offset, ty in entry["fields"])
            if self.number(hashed[1], hashed[0]["size"]) != 0:
                yield self.text(*key, depth) + ": " + self.text(*value, depth)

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
            return "{" + self.joined(self.entries(inner, address, depth)) + "}"
        if kind == "wrapper":
            return self.text(inner, address, depth)
        if kind == "enum":
            return self.variant(layout, address, depth)
        if kind == "struct":
            fields = self.fields(layout["fields"], address, depth)
            return f"{layout['name']}{{{fields}}}" if layout["name"] else f"({fields})"
        return f"<{kind}>"


class Printer:
    def __init__(self, layouts: list, layout: dict, address: int) -> None:
        self.layouts, self.layout, self.address = layouts, layout, address

    def to_string(self) -> str:
        try:
            return Reader(self.layouts).text(self.layout, self.address, 0)
        except gdb.MemoryError:
            return "<no value>"


def load(table: str) -> None:
    layouts = json.loads(table)
    by_name = {layout["symbol"]: layout for layout in layouts if layout["symbol"]}

    # C++ has one type for a `str` and a `[u8]`, and only outside a template does an alias tell them apart.
    def layout_of(ty: gdb.Type, is_nested: bool) -> Optional[dict]:
        alias, ty = ty.unqualified().name or "", ty.strip_typedefs().unqualified()
        template = re.match(r"crow_\w+::crow::(List|Array|ResourceArray)<", ty.name or "")
        if template:
            inner = layout_of(ty.template_argument(0), True)
            if not inner:
                return None
            if template[1] != "List":
                return {"kind": "array", "size": ty.sizeof, "of": inner, "count": int(ty.template_argument(1))}
            is_text = inner == {"kind": "unsigned", "size": 1} and (is_nested or alias.endswith("Str"))
            return {"kind": "str" if is_text else "list", "size": ty.sizeof, "of": inner}
        kinds = {gdb.TYPE_CODE_BOOL: "bool", gdb.TYPE_CODE_FLT: "float", gdb.TYPE_CODE_PTR: "pointer"}
        if is_nested and ty.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR):
            return {"kind": "unsigned" if "unsigned" in str(ty) else "signed", "size": ty.sizeof}
        if is_nested and ty.code in kinds:
            return {"kind": kinds[ty.code], "size": ty.sizeof}
        return by_name.get(ty.name)

    def printer_for(value: gdb.Value) -> Optional[Printer]:
        if value.type.code == gdb.TYPE_CODE_REF:
            value = value.referenced_value()
        layout = layout_of(value.type, False)
        return Printer(layouts, layout, int(value.address)) if layout and value.address is not None else None

    gdb.current_objfile().pretty_printers.append(printer_for)
    gdb.events.stop.connect(select_panicking_frame)
    for pattern in RUNTIME_FILES:
        gdb.execute(f"skip -gfile {pattern}", to_string=True)
    gdb.execute("skip -rfunction ^crow_[a-z0-9_]*::crow[_:]", to_string=True)


def select_panicking_frame(event: gdb.StopEvent) -> None:
    frame, is_panic = gdb.newest_frame(), False
    while frame and (is_panic or frame.level() < 6):
        is_panic |= frame.name() == "crow_debug_panic"
        table = frame.find_sal().symtab
        if is_panic and table and table.filename.endswith(".crow"):
            frame.select()
            return gdb.execute("frame")
        frame = frame.older()
