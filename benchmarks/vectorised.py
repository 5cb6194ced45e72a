"""Shows from the machine code that the engine's loops use vector instructions: python -m benchmarks.vectorised"""

import re

import numba
import numpy as np

from roadworthy.simulation.compiled import bicycle, contact, idm, lanes, mobil
from roadworthy.simulation.compiled.scene import HIGHWAY, Highway, blank_scenes

ROUTINES = (
    idm.follow_leaders,
    mobil.change_lanes,
    bicycle.move,
    lanes.sort_along_road,
    lanes.watch_leaders,
    contact.collide,
)


def main():
    highway = Highway(*np.zeros(1, HIGHWAY)[0].item())
    signature = (numba.typeof(blank_scenes(1, 52)).dtype, numba.typeof(highway))
    for routine in ROUTINES:
        routine.compile(signature)
        code = routine.inspect_asm(signature)
        packed, single = (
            len(re.findall(rf"^\s+v?(add|sub|mul|div|fn?m\w+|cmp\w*){kind}\s", code, re.M)) for kind in ("pd", "sd")
        )
        print(f"{routine.__name__:18}{packed:4} arithmetic instructions on vectors, {single:4} on single numbers")


if __name__ == "__main__":
    main()
