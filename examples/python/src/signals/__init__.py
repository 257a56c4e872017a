"""Statistics of sampled signals, written in Crow."""

from ._native import *
