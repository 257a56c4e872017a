"""Prints a row for each call: the least nanoseconds that each module takes, in turns, and their ratio."""

import timeit
from array import array
from importlib import import_module
from typing import Any

CALLS = {
    "two integers": "add(3, 4)",
    "a string in and out": "greet('Ada')",
    "two structs in, one out": "middle(a, b)",
    "a changing method of a handle": "tally.next()",
    "a buffer of 100 floats": "sum_array(packed)",
    "a list of 100 floats in": "sum_list(listed)",
    "a list of 100 integers out": "squares(100)",
}
# Rounds are short, so that some escape the scheduler.
COUNT, ROUNDS = 500, 200


def names_of(module: Any) -> dict[str, Any]:
    listed = [float(i) for i in range(100)]
    points = {"a": module.Point(1.0, 2.0), "b": module.Point(3.0, 4.0)}
    return vars(module) | points | {"tally": module.counter(), "listed": listed, "packed": array("d", listed)}


sides = [names_of(import_module(name)) for name in ("ours", "theirs")]
for label, call in CALLS.items():
    first, second = (getattr(result, "x", result) for result in (eval(call, side) for side in sides))
    assert first == second, call
    timers = [timeit.Timer(call, globals=side) for side in sides]
    rounds = [[timer.timeit(COUNT) for timer in timers] for _ in range(ROUNDS)]
    ours, theirs = (min(times) / COUNT * 1e9 for times in zip(*rounds))
    print(f"| {label} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} |")
