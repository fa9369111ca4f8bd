"""Values in versioned ``.npz`` files, without pickle.

The member ``manifest`` is UTF-8 JSON that holds ``format_version``, ``kind`` and ``value``. In ``value``,
JSON's own types stand for themselves, and an object stands for what its key ``type`` says. A large array is a
member of its own. Small ones lie end to end in the member ``packed``: a zip member costs more than they do.
"""

import json
import os
import zipfile
from collections.abc import Callable, Mapping
from math import prod
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from numpy.lib import format as npy_format

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.storage.atomic import atomic_file
from eigenmetric.storage.class_table import RECORDS_OF_FORMAT_1
from eigenmetric.storage.classes import Unstorable, build, settings_and_state, stored_name
from eigenmetric.storage.npy import Archive, open_npz

FORMAT_VERSION = 2

_PACK_BELOW = 1 << 20
_ALIGNMENT = 16
_ARRAY_KINDS = "biufcSUMm"
_JSON_TYPES = (type(None), bool, int, float, str)


def write_object(path: str | os.PathLike[str], kind: str, value: Any, compress: bool = False) -> None:
    """Write ``value`` atomically. Equal values give equal bytes."""
    with atomic_file(path) as file:
        dump_object(file, kind, value, compress)


def dump_object(file: BinaryIO, kind: str, value: Any, compress: bool = False) -> None:
    """The same, into an open file."""
    encoder = _Encoder()
    manifest = {"format_version": FORMAT_VERSION, "kind": kind, "value": encoder.encode(value, kind)}
    text = json.dumps(manifest, separators=(",", ":")).encode()

    def entry(name: str) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(f"{name}.npy")
        info.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        return info

    with zipfile.ZipFile(file, "w") as archive:
        for name, array in {"manifest": np.frombuffer(text, np.uint8), **encoder.large}.items():
            with archive.open(entry(name), "w", force_zip64=True) as member:
                npy_format.write_array(member, array, allow_pickle=False)
        with archive.open(entry("packed"), "w", force_zip64=True) as member:
            header = {"descr": "|u1", "fortran_order": False, "shape": (encoder.packed_bytes,)}
            npy_format.write_array_header_1_0(member, header)
            for array in encoder.small:
                member.write(array.tobytes("A") + bytes(-array.nbytes % _ALIGNMENT))


def is_storable(value: Any) -> bool:
    """Whether ``write_object`` would take it."""
    try:
        _Encoder().encode(value, "")
    except Unstorable:
        return False
    return True


def read_object(
    path: str | os.PathLike[str], kind: str, migrations: Mapping[int, Callable[[Any], Any]] = {}
) -> Any:
    """The value that ``write_object`` wrote under the same ``kind``.

    ``migrations`` has, for an earlier format version, what brings its values into today's form.
    """
    with open_npz(path) as archive:
        if "manifest" not in archive.names:
            raise InputError(f"{path} is not an eigenmetric {kind} file: it has no manifest.")
        try:
            manifest = json.loads(archive.read("manifest").tobytes())
            if manifest["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {manifest['format_version']}, but this eigenmetric reads "
                    f"up to {FORMAT_VERSION}. Upgrade eigenmetric."
                )
            if manifest["kind"] != kind:
                raise InputError(f"{path} holds {manifest['kind']!r}, where {kind!r} is needed.")
            version = manifest["format_version"]
            value = _Decoder(archive, str(path), version).decode(manifest["value"])
            return migrations[version](value) if version in migrations else value
        except (LookupError, AttributeError, OverflowError) as error:
            raise InputError(f"{path} has a damaged manifest ({error!r}). Copy or save it again.") from None


class _Encoder:
    def __init__(self) -> None:
        self.large: dict[str, Array] = {}
        self.small: list[Array] = []
        self.packed_bytes = 0
        self._seen: dict[int, tuple[Array, dict[str, Any]]] = {}

    def encode(self, value: Any, where: str) -> Any:
        """``value`` as JSON. ``where`` names it in a refusal."""
        if type(value) in _JSON_TYPES:
            return value
        if isinstance(value, np.ndarray):
            return self._array(value, where)
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            return {"type": "scalar", "dtype": value.dtype.str, "value": value.item()}
        if type(value) is list:
            return [self.encode(item, where) for item in value]
        if type(value) is tuple:
            return {"type": "tuple", "items": self.encode(list(value), where)}
        if type(value) is dict:
            items = [[self.encode(key, where), self.encode(item, where)] for key, item in value.items()]
            return {"type": "dict", "items": items}
        if isinstance(value, Path):
            return {"type": "path", "value": str(value)}
        if isinstance(value, np.random.RandomState) and value.get_state(False)["bit_generator"] == "MT19937":
            return {"type": "random", "state": self.encode(value.get_state(legacy=False), where)}
        if isinstance(value, pd.DataFrame):
            return {"type": "table", "columns": {title: self._column(value[title], where) for title in value}}
        name = stored_name(value, where)
        settings, state = settings_and_state(value)
        return {
            "type": "instance",
            "name": name,
            "settings": {key: self.encode(item, f"{name}.{key}") for key, item in settings.items()},
            "state": {key: self.encode(item, f"{name}.{key}") for key, item in state.items()},
        }

    def _column(self, column: pd.Series, where: str) -> dict[str, Any]:
        """Numbers as they are; text as its distinct values, and each row's place among them."""
        if pd.api.types.is_numeric_dtype(column):
            return {"values": self._array(column.to_numpy(), where)}
        places, values = pd.factorize(column.to_numpy(object), use_na_sentinel=False)
        parts = {"values": self._array(values, where), "places": self._array(places.astype("int32"), where)}
        return parts | {"objects": column.dtype == object}

    def _array(self, array: Array, where: str) -> dict[str, Any]:
        if array.dtype.kind not in _ARRAY_KINDS:
            return {
                "type": "objects",
                "shape": array.shape,
                "items": self.encode(array.ravel().tolist(), where),
            }
        if id(array) in self._seen:
            return self._seen[id(array)][1]
        node: dict[str, Any]
        if array.nbytes >= _PACK_BELOW:
            node = {"type": "array", "member": f"array_{len(self.large)}"}
            self.large[node["member"]] = array
        else:
            # The order is kept because BLAS rounds differently on a transposed copy.
            order = "F" if np.isfortran(array) else "C"
            node = {"type": "packed", "dtype": array.dtype.str, "shape": array.shape, "order": order}
            node["offset"] = self.packed_bytes
            self.small.append(array)
            self.packed_bytes += array.nbytes + -array.nbytes % _ALIGNMENT
        # The array is kept, since another could get its id once it is freed.
        self._seen[id(array)] = array, node
        return node


class _Decoder:
    def __init__(self, archive: Archive, name: str, version: int) -> None:
        self._archive, self._name, self._version = archive, name, version
        self._members: dict[str, Array] = {}

    def decode(self, node: Any) -> Any:
        if type(node) is list:
            return [self.decode(item) for item in node]
        if type(node) is not dict:
            return node
        match node["type"]:
            case "array":
                return self._member(node["member"])
            case "packed":
                dtype, start = _dtype(node["dtype"]), node["offset"]
                data = self._member("packed")[start : start + prod(map(int, node["shape"])) * dtype.itemsize]
                return data.view(dtype).reshape(node["shape"], order=node["order"])
            case "objects":
                return np.fromiter(self.decode(node["items"]), dtype=object).reshape(node["shape"])
            case "scalar":
                return _dtype(node["dtype"]).type(node["value"])
            case "tuple":
                return tuple(self.decode(node["items"]))
            case "dict":
                return dict(self.decode(node["items"]))
            case "path":
                return Path(node["value"])
            case "random":
                random = np.random.RandomState()
                random.set_state(self.decode(node["state"]))
                return random
            case "table":
                return pd.DataFrame({title: self._column(one) for title, one in node["columns"].items()})
            case "instance":
                settings, state = (
                    {key: self.decode(item) for key, item in node[part].items()}
                    for part in ("settings", "state")
                )
                if self._version == 1 and node["name"] in RECORDS_OF_FORMAT_1:
                    return SimpleNamespace(**settings)
                return build(node["name"], settings, state, self._name)
        raise KeyError(node["type"])

    def _column(self, node: dict[str, Any]) -> pd.Series:
        values = self.decode(node["values"])
        if "places" not in node:
            return pd.Series(values)
        return pd.Series(values[self.decode(node["places"])], dtype=object if node["objects"] else None)

    def _member(self, name: str) -> Array:
        if name not in self._members:
            self._members[name] = self._archive.read(name)
        return self._members[name]


def _dtype(code: str) -> np.dtype[Any]:
    dtype = np.dtype(code)
    if dtype.kind not in _ARRAY_KINDS:
        raise KeyError(code)
    return dtype
