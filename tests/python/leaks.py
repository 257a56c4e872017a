"""A million calls of all kinds, failing ones too, leave no object and no byte of the C heap behind."""

import array
import ctypes
import gc
import sys
from collections.abc import Callable
from typing import Any

import kit

untyped: Any = kit


class HeapInfo(ctypes.Structure):
    _fields_ = [("before", ctypes.c_size_t * 4), ("mapped", ctypes.c_size_t), ("between", ctypes.c_size_t * 2),
                ("used", ctypes.c_size_t), ("after", ctypes.c_size_t * 2)]


libc = ctypes.CDLL(None)
libc.mallinfo2.restype = HeapInfo
text, numbers, counter, point = "word" * 9, array.array("d", [1, 2]), kit.Counter.named("n"), kit.Point(1, 2)
calls: list[Callable[[], object]] = [
    lambda: kit.add(a=1000, b=2000),
    lambda: kit.add(2**31 - 1, 1),
    lambda: kit.add(2**70, 1),
    lambda: kit.join([text, "\udcff"]),
    lambda: untyped.join([text, 1]),
    lambda: kit.total(numbers),
    lambda: kit.ragged([range(2), array.array("h", [1])]),
    lambda: kit.same_shapes([kit.Shape.Point(point), kit.Shape.Empty()]),
    lambda: kit.same_chain(kit.chain(2)),
    lambda: kit.ratio(1, 0),
    lambda: kit.same_groups({(1, kit.Level.Low): {text: [text]}}),
    lambda: untyped.note({text: 1, "bad": None}, text),
    lambda: kit.note({text: 1}, text),
    lambda: kit.divide(7000, 2),
    lambda: kit.append([text], [], ""),
    lambda: point.shift(0),
    lambda: kit.twice(lambda given: given + text)(text),
    lambda: kit.attempt(lambda xs, at: kit.Path(text, [at])),
    lambda: kit.attempt(lambda xs, at: untyped.demand(False)),
    lambda: kit.attempt(lambda xs, at: untyped.add(text)),
    lambda: kit.edit(lambda *places: (True, 1000)),
    lambda: counter.merge(kit.Counter.named(text)),
    lambda: (untyped.slam_all(kit.doors([text])), kit.take_dropped()),
    lambda: kit.Journal.open(True).close(),
    lambda: point == untyped.LIMIT or point + untyped.LIMIT,
]


def usage_after(count: int) -> list[int]:
    for _ in range(count // len(calls)):
        for call in calls:
            try:
                call()
            except (kit.CrowError, kit.CrowPanic, TypeError, OverflowError):
                pass
    gc.collect()
    heap = libc.mallinfo2()
    shared = [text, numbers, counter, point, None, kit.Level.Low, kit.Point, kit.Counter, kit.CrowError, NotImplemented]
    return [(heap.used + heap.mapped) // 16, sys.getallocatedblocks(), *map(sys.getrefcount, shared)]


before, after = usage_after(10_000), usage_after(1_000_000)
# One leak in any of the calls would show 40,000 times.
assert all(abs(late - early) < 5_000 for early, late in zip(before, after)), (before, after)
