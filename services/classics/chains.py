"""The order that two texts share."""

from bisect import bisect_left


def longest_chain(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest series of `pairs`, in their order, whose second members rise."""
    ends: list[int] = []
    lengths = []
    for _, there in pairs:
        lengths.append(length := bisect_left(ends, there))
        ends[length : length + 1] = [there]
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
