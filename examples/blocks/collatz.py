"""The Collatz steps of the numbers up to a limit, in Numba, serially and in parallel.

passtime run --blocks -- python collatz.py
passtime blocks profile.passtime
"""

from numba import njit, prange


@njit
def step(n):
    if n & 1:
        return 3 * n + 1
    return n >> 1


@njit
def steps(limit):
    total = 0
    for start in range(1, limit + 1):
        n = start
        while n != 1:
            n = step(n)
            total += 1
    return total


@njit(parallel=True)
def parallel_steps(limit):
    total = 0
    for index in prange(limit):
        n = index + 1
        while n != 1:
            n = step(n)
            total += 1
    return total


if __name__ == "__main__":
    print(steps(10_000), parallel_steps(10_000))
