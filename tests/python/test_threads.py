"""Calls from several threads."""

import array
import os
import threading
import unittest
from collections.abc import Callable
from typing import Any

import kit


def on_threads(work: Callable[[], object]) -> None:
    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def is_read_in_place(numbers: Any) -> bool:
    """Changes the buffer while Crow has it, which Python can do only if the call has released the GIL."""
    (started, start), (waited_for, resume) = os.pipe(), os.pipe()
    seen: list[float] = []
    thread = threading.Thread(target=lambda: seen.append(kit.first_after(numbers, start, waited_for)))
    thread.start()
    os.read(started, 1)
    numbers[0] = 99
    os.write(resume, b".")
    thread.join()
    return seen == [99]


class Threads(unittest.TestCase):
    def test_a_long_call_releases_the_gil_and_reads_a_buffer_in_place(self) -> None:
        self.assertTrue(is_read_in_place(array.array("d", [1, 2])))

    def test_threads_take_turns_with_a_handle(self) -> None:
        counter = kit.Counter.named("")

        def work() -> None:
            for _ in range(200):
                counter.step(20)
                counter.count()

        on_threads(work)
        self.assertEqual(counter.count(), 4 * 200 * 20)

    def test_globals_are_locked(self) -> None:
        kit.take_dropped()
        on_threads(lambda: [kit.Door.open("a").name for _ in range(500)])
        self.assertEqual(len(kit.take_dropped()), 2000)

    def test_callbacks_run_while_others_wait_for_the_lock(self) -> None:
        results: list[int] = []
        on_threads(lambda: results.extend(kit.apply(lambda n: len(kit.doors(["a"])) + n, 1) for _ in range(300)))
        self.assertEqual(results, [2] * 1200)

    def test_crows_own_threads_call_back(self) -> None:
        self.assertEqual(kit.on_all_cores(range(2000), lambda n: n + 1), list(range(1, 2001)))
        self.assertRaises(ZeroDivisionError, kit.on_all_cores, range(2000), lambda n: n // 0)
