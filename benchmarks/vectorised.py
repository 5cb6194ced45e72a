"""Shows from the machine code that the engine's loops use vector instructions: python -m benchmarks.vectorised"""

import re

import numba

from roadworthy.simulation.compiled.records import record_type
from roadworthy.simulation.compiled.straight import neighbours, tick
from roadworthy.simulation.compiled.straight.scene import CAPACITIES, Highway, HighwayScene
from roadworthy.simulation.compiled.vehicles import bicycle, drivers

SCENE, HIGHWAY = numba.from_dtype(record_type(HighwayScene, CAPACITIES[0])), numba.from_dtype(record_type(Highway))
ROUTINES = {
    drivers.follow_leaders: (SCENE, HIGHWAY),
    tick.change_lanes: (SCENE, HIGHWAY),
    bicycle.move: (SCENE, HIGHWAY),
    neighbours.sort_along_road: (SCENE,),
    neighbours.watch_leaders: (SCENE, HIGHWAY),
    tick.collide: (SCENE,),
    tick.collide_with_agent: (SCENE,),
}


def main():
    for routine, signature in ROUTINES.items():
        routine.compile(signature)
        code = routine.inspect_asm(signature)
        packed, single = (
            len(re.findall(rf"^\s+v?(add|sub|mul|div|fn?m\w+|cmp\w*){kind}\s", code, re.M)) for kind in ("pd", "sd")
        )
        print(f"{routine.__name__:20}{packed:4} arithmetic instructions on vectors, {single:4} on single numbers")


if __name__ == "__main__":
    main()
