"""NumPy's arrays and scalars."""

import unittest

import numpy as np

import kit
from test_threads import is_read_in_place


class Arrays(unittest.TestCase):
    def test_an_array_is_not_copied(self) -> None:
        self.assertTrue(is_read_in_place(np.arange(4.0)))
        rows = np.ones((2, 2))
        kit.scale(rows[1], 3)
        self.assertEqual(rows.tolist(), [[1, 1], [3, 3]])

    def test_any_layout_and_type_gives_the_right_numbers(self) -> None:
        numbers = np.arange(6.0)
        for given in numbers, numbers[::-2], numbers.astype(">f8"), numbers.astype("f4"), numbers.astype("i2"), numbers[:0]:
            self.assertEqual(kit.total(given), given.sum())
        square = np.array([[1.0, 2.0], [4.0, 8.0]])
        self.assertEqual((kit.trace(square), kit.trace(square[::-1]), kit.trace(square.T)), (9, 6, 9))
        self.assertEqual(kit.ragged(list(np.eye(2, dtype="i4"))), [[0, 1], [1, 0]])
        self.assertRaises(TypeError, kit.total, square)
        self.assertRaises(TypeError, kit.rotate, numbers[:3])
        self.assertRaises(OverflowError, kit.rotate, np.array([0, 0, 2**40]))

    def test_scalars(self) -> None:
        self.assertEqual((kit.add(np.arange(3)[2], 1), kit.flip(np.ones(1, bool)[0])), (3, False))
