"""The mean connection within each network and between each two.

Among hundreds of regions, an effect that is spread over a network is too weak in any one connection.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from eigenmetric.arrays import Array


def network_of_each(channels: list[str], networks: Mapping[str, str]) -> list[str]:
    """Empty for a channel without one. "C3 (8 to 13 Hz)" lies in "motor (8 to 13 Hz)" if C3 is in "motor"."""
    found = []
    for channel in channels:
        name = channel
        while name and name not in networks:
            name = name.rpartition(" (")[0]
        found.append(networks[name] + channel.removeprefix(name) if name else "")
    return found


def network_means(
    channels: list[str], networks: Mapping[str, str], pairs: Array, entries: Array
) -> tuple[list[str], Array, Array]:
    """The networks, their pairs, and the mean of each pair's ``entries`` off the diagonal."""
    of_each = network_of_each(channels, networks)
    names = list(dict.fromkeys(filter(None, of_each)))
    codes = np.array([names.index(name) if name else -1 for name in of_each])
    used = np.flatnonzero((codes[pairs] >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1]))
    of_networks, places = np.unique(np.sort(codes[pairs[used]], axis=1), axis=0, return_inverse=True)
    shares = 1 / np.bincount(places.ravel())[places.ravel()]
    means = csr_array((shares, (used, places.ravel())), shape=(len(pairs), len(of_networks)))
    return names, of_networks, entries @ means
