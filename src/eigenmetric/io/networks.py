"""The network, such as the default mode, to which each region or channel belongs."""

from fnmatch import fnmatchcase

from eigenmetric.errors import InputError, suggest
from eigenmetric.io.regions import Layout
from eigenmetric.io.settings import Reading


def networks_of(
    layout: Layout, titles: dict[str, str], of_atlas: dict[str, str], reading: Reading
) -> dict[str, str]:
    """By the name of each channel that has one. ``titles`` and ``of_atlas`` go by the codes of an atlas."""
    asked, names = reading.networks, {code: titles.get(code, code) for code in layout.names}
    if isinstance(asked, dict) and asked:
        by_code = _by_patterns(asked, names)
    elif asked and len(asked) not in (len(names), len(layout.kept)):
        raise InputError(
            f"reading.networks lists {len(asked)} networks, but there are {len(names)} channels. "
            "Give one for each channel, or map each network to its channels."
        )
    elif asked:
        codes = layout.names if len(asked) == len(names) else [layout.names[i] for i in layout.kept]
        by_code = dict(zip(codes, asked, strict=True))
    else:
        by_code = of_atlas
    return {names[code]: network for code, network in by_code.items() if network and code in names}


def _by_patterns(asked: dict[str, tuple[str, ...]], names: dict[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for network, pattern in ((network, one) for network, patterns in asked.items() for one in patterns):
        codes = [
            code for code, name in names.items() if pattern in (code, name) or fnmatchcase(name, pattern)
        ]
        if not codes:
            raise InputError(
                f"reading.networks puts {pattern!r} into {network}, but no channel has that name. "
                f"{suggest(pattern, names.values())}"
            )
        for code in codes:
            if found.setdefault(code, network) != network:
                raise InputError(
                    f"reading.networks puts {names[code]} into {found[code]} and into {network}. Keep one."
                )
    return found
