"""The kinds of scene, and the share of each. To mend a fault of `foreground`, add one that shows it.

Things are always brighter than their surroundings here. The trainer shows the network the negative too.
"""

from . import bodies, cells, colour, empty, lines, plain, stages

SHARES = bodies.SHARES | plain.SHARES | lines.SHARES | cells.SHARES | colour.SHARES | empty.SHARES
# Later rounds have more of what the network finds hard.
HARDER = SHARES | {
    bodies.array: 8,
    bodies.crystals: 5,
    bodies.faulty_sensor: 4,
    bodies.unlike_parts: 10,
    cells.dim_nuclei: 6,
    cells.speckled_nuclei: 10,
    empty.terraces: 3,
    lines.cracks: 4,
    lines.road: 7,
}
FINISHING = HARDER | {
    bodies.crystals: 4,
    bodies.unlike_parts: 13,
    bodies.well: 10,
    cells.balls: 7,
    cells.dim_nuclei: 8,
    colour.counters: 8,
    lines.page: 10,
    plain.mask: 4,
}
LAST = FINISHING | {
    bodies.crystals: 6,
    bodies.well: 7,
    cells.dim_nuclei: 0,
    cells.fading_nuclei: 14,
    colour.counters: 11,
    empty.level_terraces: 3,
    plain.bead: 4,
}
# What the network learns last, in two steps, while it keeps its answers to the rest. Beside each new kind are
# some that it could spoil.
MENDED = {
    stages.stage: 8,
    bodies.patterned: 2,
    bodies.boulders: 1,
    bodies.crystals: 1.5,
    bodies.stars: 1.5,
    bodies.unlike_parts: 2,
    cells.speckled_nuclei: 1,
    plain.bead: 0.5,
    plain.marks_in_a_ramp: 1,
}
MENDED_LAST = {
    lines.wires: 7,
    bodies.things: 1,
    bodies.dish: 0.5,
    bodies.stars: 1.5,
    stages.stage: 1.5,
    plain.marks_in_a_ramp: 1.5,
}
