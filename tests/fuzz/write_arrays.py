"""Writes small .npy files of each version, byte order and axis order, and recordings that hold them.

usage: write_arrays.py NPY_FOLDER RECORDING_FOLDER
"""

import io
import itertools
import json
import pathlib
import sys
import zipfile

import numpy as np

arrays, recordings = map(pathlib.Path, sys.argv[1:])
index = json.dumps(
    {"version": 1, "job": "1f", "device": "d", "best_ms": 0.5, "outputs": [{"name": "a", "resource": 0}]}
)
forms = itertools.product([(1, 0), (2, 0), (3, 0)], ["<f4", ">u2", "|u1", ">f8"], [False, True])
for number, (version, kind, fortran) in enumerate(forms):
    array = np.arange(6).astype(kind).reshape(2, 3)
    file = io.BytesIO()
    np.lib.format.write_array(file, array.T if fortran else array, version)  # type: ignore[no-untyped-call]
    (arrays / f"{number}.npy").write_bytes(file.getvalue())
    (recordings / f"{number}.parts").write_bytes(index.encode() + b"\0" + file.getvalue())
    with zipfile.ZipFile(recordings / f"{number}.npz", "w") as archive:
        archive.writestr("recording.json", index)
        archive.writestr("a.npy", file.getvalue())
