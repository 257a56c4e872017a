"""How each kind of value crosses. This is also the code that the stub is checked against."""

import array
import copy
import inspect
import pickle
import unittest
from typing import Any

import kit
from kit import Level, Point, Shape

untyped: Any = kit


class Values(unittest.TestCase):
    def test_numbers_cross_whole_or_raise(self) -> None:
        lowest = (-128, 0, -(2**15), 0, -(2**63), 0)
        highest = (127, 255, 2**15 - 1, 2**32 - 1, 2**63 - 1, 2**64 - 1)
        for limits, step in (lowest, -1), (highest, 1), (highest, 2**70):
            self.assertEqual(kit.widths(*limits), limits)
            for at, name in enumerate("abcdef"):
                with self.assertRaisesRegex(OverflowError, f"argument '{name}'"):
                    untyped.widths(*limits[:at], limits[at] + step, *limits[at + 1 :])
        self.assertEqual((kit.add(-1, 0), kit.single(2), kit.single(float("inf"))), (-1, 2.0, float("inf")))
        self.assertRaises(OverflowError, kit.single, 1e39)
        self.assertRaises(OverflowError, kit.total, [10**400])
        self.assertRaisesRegex(TypeError, r"add\(\) argument 'b': expected int, not float", untyped.add, 1, 2.0)
        self.assertRaises(TypeError, untyped.single, "1")
        self.assertIs(kit.flip(False), True)
        self.assertRaises(TypeError, untyped.flip, 1)

    def test_arguments_may_be_named(self) -> None:
        self.assertEqual(kit.lambda_(list=(1,), from_=2), [1, 2])
        self.assertRaisesRegex(TypeError, "missing required argument 'b'", untyped.add, 1)
        self.assertRaisesRegex(TypeError, "takes 2 arguments", untyped.add, 1, 2, 3)
        self.assertRaisesRegex(TypeError, "multiple values", untyped.add, 1, a=2)
        self.assertRaisesRegex(TypeError, "unexpected keyword", untyped.add, 1, c=2)

    def test_documentation_and_constants(self) -> None:
        self.assertEqual(kit.add.__doc__, 'Adds two numbers.\n\nIt may "overflow" \\ panic.')
        self.assertEqual((Point.__doc__, Point.length.__doc__), ("A place in the plane.", "How far it is from the origin."))
        self.assertEqual(str(inspect.signature(kit.add)), "(a, b)")
        self.assertEqual((kit.LIMIT, kit.GREETING, kit.HALF, kit.YES, kit.LETTER), (40, 'hé "you"\n', 0.5, True, "x"))
        self.assertEqual(kit.PRIMES(), [2, 3, 5])

    def test_text_loses_no_byte(self) -> None:
        self.assertEqual(kit.shout("é\0𝄞"), "é\0𝄞!")
        self.assertEqual(kit.join([kit.cut("é", 1), "\udca9"]), "é")
        self.assertEqual((kit.initial("", "q"), kit.initial("é", "q")), ("q", "\udcc3"))
        self.assertRaises(ValueError, kit.initial, "", "é")
        self.assertRaises(UnicodeEncodeError, kit.shout, "\ud800")
        self.assertRaises(TypeError, untyped.shout, b"bytes")
        self.assertRaises(TypeError, kit.join, "letters")

    def test_sequences_and_buffers(self) -> None:
        self.assertEqual(kit.ragged([[1], (), range(2), array.array("i", [5])]), [[5], [0, 1], [], [1]])
        self.assertEqual(kit.total(array.array("d", [1, 2])), 3.0)
        self.assertEqual(kit.total(memoryview(array.array("d", [1, 2, 4]))[::2]), 5.0)
        self.assertEqual(kit.total(memoryview(b"\0" + bytes(array.array("d", [7])))[1:].cast("d")), 7.0)
        self.assertEqual(kit.count_true(memoryview(b"\0\2\1").cast("?")), 2)
        self.assertEqual((kit.reverse_bytes(b"ab"), kit.reverse_bytes([1, 2]), kit.reverse_bytes(b"")), (b"ba", b"\2\1", b""))
        self.assertEqual(kit.rotate((1, 2, 3)), [2, 3, 1])
        self.assertRaises(ValueError, kit.rotate, [1, 2])
        self.assertRaises(TypeError, untyped.total, {1.0})

    def test_a_list_that_changes_while_it_is_read(self) -> None:
        rows: list[Any] = []

        class Clears:
            def __index__(self) -> int:
                rows.clear()
                return 1

        rows += [[Clears(), 2], [3]]
        self.assertRaises(IndexError, kit.ragged, rows)

    def test_structs_are_dataclasses(self) -> None:
        point = Point(3, y=4)
        self.assertEqual((point.length(), point + point, Point.origin()), (5.0, Point(6, 8), Point(0, 0)))
        self.assertEqual(pickle.loads(pickle.dumps(point)), point)
        self.assertEqual(repr(Point.origin()), "Point(x=0.0, y=0.0)")
        self.assertRaisesRegex(TypeError, "unsupported operand", lambda: point + untyped.LIMIT)
        self.assertEqual((Point(y=2), kit.Path()), (Point(0, 2), kit.Path("unnamed", [])))
        del point.x
        self.assertRaises(AttributeError, point.length)

    def test_comparisons_and_printing_are_crows(self) -> None:
        half, other, third = kit.Ratio(1, 2), kit.Ratio(2, 4), kit.Ratio(1, 3)
        self.assertTrue(half == other and half != third and half != untyped.HALF)
        self.assertTrue(third < half and half > third and half <= other and half >= other and not half <= third)
        self.assertEqual(str(half), "1/2")
        self.assertRaises(TypeError, hash, half)

    def test_enums(self) -> None:
        self.assertEqual([(level.name_(), level.value) for level in Level], [("Low", -1), ("None", 0), ("High", 7)])
        self.assertIs(Level.None_.raise_(), Level.High)
        shapes = [Shape.Point(Point(1, 2)), Shape.Circle(2), Shape.Box(1, 2), Shape.Empty()]
        self.assertEqual(pickle.loads(pickle.dumps(kit.same_shapes(shapes))), shapes)
        self.assertEqual((shapes[0].centre().y, shapes[1].radius()), (2, 2))
        match kit.chain(2):
            case kit.Chain.Link(1, kit.Chain.Link(0, kit.Chain.End())) as chain:
                self.assertEqual(kit.same_chain(chain), chain)
            case other:
                self.fail(other)

    def test_depth_and_cycles_raise(self) -> None:
        ring = kit.Chain.Link(1, kit.Chain.End())
        ring._1 = ring
        self.assertRaises(RecursionError, kit.same_chain, ring)
        self.assertRaises(RecursionError, kit.chain, 200_000)

    def test_options_results_and_panics(self) -> None:
        self.assertEqual((kit.half(None), kit.half(8)), (None, 4))
        options: list[kit.Some[str | None] | None] = [None, kit.Some(None), kit.Some("a")]
        self.assertEqual(kit.nested(options), options)
        self.assertEqual(kit.outcomes([kit.Ok(None), kit.Err("no")]), [kit.Ok(None), kit.Err("no")])
        self.assertEqual(kit.ratio(1, 2).bottom, 2)
        kit.demand(True)
        with self.assertRaisesRegex(kit.CrowError, "^1/0$") as error:
            kit.ratio(1, 0)
        self.assertEqual(error.exception.value.top, 1)
        with self.assertRaisesRegex(kit.CrowPanic, "overflow") as panic:
            kit.add(2**31 - 1, 1)
        self.assertRegex(panic.exception.position, r"kit.crow:\d+:\d+$")

    def test_maps_are_dicts(self) -> None:
        self.assertEqual(list(kit.tally(["b", "a", "b"]).items()), [("b", 2), ("a", 1)])
        groups = {(1, Level.Low): {"a": ["b"], "": []}, (2, Level.High): {}}
        self.assertEqual(kit.same_groups(groups), groups)
        self.assertEqual(kit.same_cells({kit.Cell(1): True}), {kit.Cell(1): True})
        self.assertRaises(TypeError, untyped.same_cells, [(kit.Cell(1), True)])
        by_list = kit.Map_list_int_int()
        by_list.insert([1], 2)
        self.assertEqual(kit.routes(by_list), 1)

    def test_places_are_changed_or_returned(self) -> None:
        self.assertEqual(kit.divide(7, 2), (1, 3))
        point, path, counts, data = Point(1, 2), kit.Path("p", []), {"a": 1}, bytearray(b"x")
        point.shift(2)
        path.extend(point)
        kit.note(counts, "a")
        kit.pad(data)
        self.assertEqual((path.points, counts, data), ([Point(3, 2)], {"a": 2}, b"x\0"))
        first, second = ["a"], ["b"]
        self.assertRaises(kit.CrowError, kit.append, first, second, "")
        self.assertEqual((first, second), (["a", ""], ["b", ""]))
        self.assertRaisesRegex(kit.CrowPanic, "overlap", kit.append, first, first, "c")
        self.assertRaises(TypeError, untyped.append, ("a",), second, "c")
        listed, packed = [1, 2, 3], array.array("i", [1, 2, 3])
        kit.clear_first(listed)
        kit.clear_first(packed)
        self.assertEqual((listed, packed.tolist()), ([0, 2, 3], [0, 2, 3]))

    def test_elements_are_changed_in_place(self) -> None:
        listed, packed, data = [1.0, 2.0], array.array("d", [1, 2, 3]), memoryview(bytearray(b"abc"))
        kit.scale(listed, 2)
        kit.scale(memoryview(packed)[1:], 2)
        kit.trade(data[:1], data[1:])
        self.assertEqual((listed, packed.tolist(), bytes(data)), ([2, 4], [1, 4, 6], b"bac"))
        self.assertRaisesRegex(kit.CrowPanic, "overlap", kit.trade, data[:2], data[1:])
        for unfit in array.array("f", [1]), memoryview(packed)[::2], memoryview(packed).toreadonly(), (1.0,):
            self.assertRaisesRegex(TypeError, "writable", kit.scale, unfit, 2)

    def test_handles(self) -> None:
        counter = kit.Counter.named("laps")
        counter.step(2)
        earlier = copy.copy(counter)
        counter.merge(counter)
        self.assertEqual((counter.label, counter.count(), earlier.count()), ("laps", 4, 2))
        self.assertRaises(TypeError, kit.Counter)
        self.assertRaises(TypeError, pickle.dumps, counter)


class Resources(unittest.TestCase):
    def setUp(self) -> None:
        kit.take_dropped()

    def test_each_is_dropped_once(self) -> None:
        with kit.Door.open("a") as door:
            door.rename("b")
            self.assertEqual(kit.take_dropped(), [])
        door.close()
        self.assertRaisesRegex(ValueError, "closed", door.rename, "c")
        self.assertRaises(ValueError, door.__enter__)
        kit.Door.open("d")
        self.assertEqual(kit.take_dropped(), ["b", "d"])
        self.assertRaises(TypeError, copy.copy, door)

    def test_what_is_taken_is_closed_even_by_a_panic(self) -> None:
        a, b, c, d = kit.doors(list("abcd"))
        self.assertRaises(TypeError, untyped.slam, a, None)
        self.assertRaisesRegex(kit.CrowPanic, "twice", kit.slam_all, [a, b, a])
        self.assertRaisesRegex(kit.CrowPanic, "twice", kit.exchange, a, a)
        kit.exchange(a, b)
        self.assertEqual((kit.take_dropped(), kit.slam(a, 1)), ([], 1))
        self.assertRaises(kit.CrowPanic, kit.slam, b, 0)
        kit.slam_all([c, d])
        for door in a, b, c, d:
            self.assertRaises(ValueError, door.rename, "")
            door.close()
        self.assertEqual(kit.take_dropped(), list("bacd"))

    def test_closing_may_fail(self) -> None:
        self.assertRaisesRegex(kit.CrowPanic, "will not shut", kit.Door.open("stuck").close)
        with self.assertRaisesRegex(kit.CrowError, "not fine"), kit.Journal.open(True) as journal:
            pass
        journal.close()
