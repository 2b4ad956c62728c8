"""cuda-pivot: the pivot algorithm, with orientation, mirroring and core checking on the device.

Rank vertices by (degree, id), and let N+(u) be the neighbours that outrank u; these lists are short in any
vertex order. A pivot y scans N+(u) for each neighbour u that it outranks. Whenever it finds a neighbour w
of its own there, it credits (y, u) and (y, w). That completes the counts of the edges that y outranks, which
it *owns*, with no write outside its own row. The other entries are then mirrored from their owners.
"""

from scancore.cuda.pivot.host import Pivot

count = Pivot()
