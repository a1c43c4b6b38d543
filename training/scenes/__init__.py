"""The kinds of scene, and the share of each. To mend a fault of `foreground`, add one that shows it.

Things are always brighter than their surroundings here. The trainer shows the network the negative too.
"""

from . import bodies, cells, colour, empty, lines, plain

SHARES = bodies.SHARES | plain.SHARES | lines.SHARES | cells.SHARES | colour.SHARES | empty.SHARES
