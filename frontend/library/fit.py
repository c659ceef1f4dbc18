"""Prints the polynomial coefficients of this folder, lowest power first.

Each is a weighted minimax fit by Lawson's iteration. Coefficients are rounded to f32 one at a time, and the
rest fitted again, so that they make up for the rounding.
"""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]


def grid(low: float, high: float) -> Array:
    """Chebyshev nodes, which leave out the ends."""
    nodes: Array = (low + high) / 2 + (high - low) / 2 * np.cos((np.arange(1000) + 0.5) * np.pi / 1000)
    return nodes


def minimax(basis: Array, target: Array) -> Array:
    weight = np.ones(len(target))
    solution: Array = np.zeros(basis.shape[1])
    for _ in range(200):
        root = np.sqrt(weight)
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        weight *= np.abs(basis @ solution - target) + 1e-30
        weight /= weight.sum()
    return solution


def fit(name: str, terms: list[Array], target: Array, unit: Array) -> None:
    """Fits a sum of the terms to the target, with the error measured in `unit`."""
    basis = np.stack(terms, axis=1) / unit[:, None]
    rest = target / unit
    found = []
    for k in range(len(terms)):
        found.append(np.float32(minimax(basis[:, k:], rest)[0]))
        rest = rest - basis[:, k] * float(found[-1])
    print(f"{name}: {', '.join(str(c) for c in found)} (error {np.abs(rest).max():.2g})")


def fit_odd(name: str, x: Array, y: Array, count: int) -> None:
    """x + c0 x^3 + c1 x^5 + ..., by relative error."""
    fit(name, [x ** (2 * k + 3) for k in range(count)], y - x, y)


def fit_ratio(name: str, x: Array, y: Array, above: int, below: int) -> None:
    """x (1 + a0 x^2 + ...) / (1 + b0 x^2 + ...); prints the a, then the b."""
    terms = [x ** (2 * k + 3) for k in range(above)] + [-y * x ** (2 * k + 2) for k in range(below)]
    unit = y
    for _ in range(5):
        lower = minimax(np.stack(terms, axis=1) / unit[:, None], (y - x) / unit)[above:]
        unit = y * np.polyval([*lower[::-1], 1.0], x * x)
    fit(name, terms, y - x, unit)


def main() -> None:
    x = grid(0, 1)
    # The weight at the far end keeps the pieces of exp2 joined, and makes atan(1) a quarter of pi.
    pinned = np.where(x > 0.99999, 0.01, 1.0)
    fit("exp2", [x**k for k in range(1, 6)], 2**x - 1, pinned)
    arc = np.arctan(x) * float(np.float32(np.pi)) / np.pi
    fit("atan", [x ** (2 * k + 3) for k in range(7)], arc - x, arc * pinned)
    ratio = np.arccos(x) / np.sqrt(1 - x)
    fit("acos", [x**k for k in range(1, 8)], ratio - float(np.float32(np.pi / 2)), ratio)
    fit_odd("sinh", x, np.sinh(x), 3)
    x = grid(np.sqrt(0.5) - 1, np.sqrt(2) - 1)
    fit("log", [x**k for k in range(2, 9)], np.log1p(x) - x, np.abs(x) ** 0.5)
    fit("log2", [x**k for k in range(1, 9)], np.log2(1 + x), np.abs(x) ** 0.5)
    x = grid(0, 0.5)
    fit_odd("asin", x, np.arcsin(x), 5)
    fit_odd("asinh", x, np.arcsinh(x), 4)
    fit_odd("atanh", x, np.arctanh(x), 5)
    x = grid(0, 1.58)
    fit_odd("sin", x, np.sin(x), 4)
    fit("cos", [x ** (2 * k + 2) for k in range(4)], np.cos(x) - 1, np.ones_like(x))
    x = grid(0, 0.79)
    fit_ratio("tan", x, np.tan(x), 1, 2)
    x = grid(0.04, 1)
    linear = ((x + 0.055) / 1.055) ** 2.4
    fit("sRGB", [x**k for k in range(9)], linear, linear**0.5 * np.where(x > 0.99999, 0.01, 1.0))
    x = grid(0, 9.1)
    fit_ratio("tanh", x, np.tanh(x), 4, 4)


if __name__ == "__main__":
    main()
