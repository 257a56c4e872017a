"""Python's callables and objects in Crow, and Crow's in Python."""

import traceback
import unittest
import weakref
from typing import Any

import kit

untyped: Any = kit


class Tally(kit.Meter):
    def __init__(self) -> None:
        self.seen: list[int] = []

    def reading(self) -> int:
        return len(self.seen)

    def record(self, amount: int) -> None:
        self.seen.append(amount)


class Callbacks(unittest.TestCase):
    def setUp(self) -> None:
        kit.take_dropped()

    def test_functions_cross_both_ways(self) -> None:
        self.assertEqual(kit.apply(lambda n: kit.apply(abs, n) + 1, -2), 3)
        self.assertEqual(kit.twice(kit.twice(kit.shout))("a"), "a!!!!")
        self.assertRaisesRegex(TypeError, "expected a callable", untyped.apply, 1, 1)
        self.assertRaisesRegex(TypeError, "callback gave: expected int", untyped.apply, str, 1)
        self.assertRaisesRegex(TypeError, "callback gave: expected str", untyped.twice(len), "a")
        self.assertRaises(OverflowError, kit.apply, lambda n: 2**40, 1)

    def test_an_exception_unwinds_through_crow_unchanged(self) -> None:
        raised = KeyboardInterrupt("stop")

        def interrupt(_: int) -> int:
            raise raised

        try:
            kit.apply(interrupt, 1)
        except KeyboardInterrupt as caught:
            self.assertIs(caught, raised)
        self.assertEqual(traceback.extract_tb(raised.__traceback__)[-1].name, "interrupt")
        self.assertEqual(kit.take_dropped(), ["applied"])

    def test_a_crow_error_is_an_err(self) -> None:
        def fail(payload: object) -> kit.Path:
            raise kit.CrowError(payload)

        self.assertRegex(kit.attempt(lambda xs, at: kit.Path(str(xs), [at])), r"Ok.*\[0.5\].*1.0")
        self.assertRegex(kit.attempt(lambda *_: fail("no")), "Err.*no")
        self.assertRaises(kit.CrowError, kit.attempt, lambda *_: fail(5))

    def test_places_are_changed_or_returned(self) -> None:
        kept: list[kit.Counter] = []

        def change(
            point: kit.Point, words: list[str], counts: dict[str, int], n: int, counter: kit.Counter, data: bytearray
        ) -> tuple[bool, int]:
            point.x, counts["two"] = 5, 2
            words.append("b")
            counter.step(3)
            data.append(2)
            kept.append(counter)
            return True, n + 1

        self.assertEqual(kit.edit(change), 'true 5.0 ["a", "b"] {"one": 1, "two": 2} 2 3 [1, 2]')
        self.assertEqual(kept[0].count(), 3)
        self.assertRaisesRegex(TypeError, "tuple of 2", untyped.edit, lambda *_: True)

    def test_a_resource_is_only_lent(self) -> None:
        kept: list[kit.Door] = []

        def look(door: kit.Door) -> None:
            self.assertEqual(door.name, "lent")
            self.assertRaisesRegex(ValueError, "only lent", door.rename, "")
            kept.append(door)

        def change(door: kit.Door) -> None:
            self.assertRaisesRegex(ValueError, "only lent", door.close)
            self.assertRaisesRegex(ValueError, "only lent", kit.slam, door, 1)
            door.rename("changed")

        kit.inspect(look, change, lambda: kit.Door.open("made"))
        self.assertEqual(kit.take_dropped(), ["made", "changed"])
        self.assertRaisesRegex(ValueError, "closed", lambda: kept[0].name)

    def test_crow_keeps_a_callable_for_as_long_as_it_needs_it(self) -> None:
        bus, tally = kit.Bus.create(), Tally()
        seen, is_alive = tally.seen, weakref.ref(tally)
        bus.subscribe(tally.record)
        del tally
        bus.emit(7)
        self.assertEqual(seen, [7])
        del bus
        self.assertIsNone(is_alive())

    def test_a_callback_may_change_a_handle_that_is_only_read(self) -> None:
        bus = kit.Bus.create()
        seen: list[int] = []
        bus.subscribe(lambda _: bus.subscribe(seen.append))
        bus.emit(1)
        bus.emit(2)
        self.assertEqual(seen, [2])
        self.assertRaisesRegex(RuntimeError, "in use", bus.drain)

    def test_objects_meet_protos(self) -> None:
        mine, crows = Tally(), kit.meter()
        kit.feed(mine)
        kit.feed(crows)
        crows.record(10)
        self.assertEqual((mine.seen, kit.readings([mine, crows])), ([1, 2, 3], [3, 16]))
        self.assertRaisesRegex(TypeError, "no method 'reading'", untyped.feed, object())
        self.assertRaisesRegex(TypeError, "expected AnyMeter", untyped.reset, mine)
        boxed = kit.AnyMeter(mine)
        kit.reset(boxed)
        self.assertEqual(boxed.reading(), 0)
