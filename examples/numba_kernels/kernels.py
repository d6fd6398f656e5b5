"""Numba compiles a few kernels, and the NumPy functions that they call.

passtime run -- python kernels.py
"""

import numpy as np
from numba import njit


@njit
def escape_time(point, limit):
    z = 0j
    for step in range(limit):
        z = z * z + point
        if abs(z) > 2.0:
            return step
    return limit


@njit
def mandelbrot(size):
    image = np.zeros((size, size), np.int64)
    for row in range(size):
        for column in range(size):
            image[row, column] = escape_time(complex(3.0 * row / size - 2, 2.0 * column / size - 1), 30)
    return image


@njit
def statistics(values):
    scaled = (values - values.mean()) / (values.std() + 1e-9)
    return np.cumsum(scaled)[-1] + np.median(scaled) + np.argsort(scaled)[0]


@njit
def summarise(size):
    return statistics(mandelbrot(size).ravel().astype(np.float64))


if __name__ == "__main__":
    print(summarise(50))
