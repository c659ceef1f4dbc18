"""Writes small .npy files of each version, byte order and axis order into the folder given."""

import itertools
import pathlib
import sys

import numpy as np

forms = itertools.product([(1, 0), (2, 0), (3, 0)], ["<f4", ">u2", "|u1", ">f8"], [False, True])
for number, (version, kind, fortran) in enumerate(forms):
    array = np.arange(6).astype(kind).reshape(2, 3)
    with (pathlib.Path(sys.argv[1]) / f"{number}.npy").open("wb") as file:
        np.lib.format.write_array(file, array.T if fortran else array, version)  # type: ignore[no-untyped-call]
