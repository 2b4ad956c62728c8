"""cuda-pivot: the pivot algorithm, and the whole of SCAN after it, on the device.

Rank vertices by (degree, id), and let N+(u) be the neighbours that outrank u; these lists are short in any
vertex order. A pivot y scans N+(u) for each neighbour u that it outranks. Whenever it finds a neighbour w
of its own there, it credits (y, u) and (y, w). That completes the counts of the edges that y outranks, which
it *owns*, with no write outside its own row. So a GPU needs every list, but only its own share of the rows.

`plan` cuts the rows into pieces, and `method` orders the steps. Each piece is oriented (`orient`), and the
GPUs exchange their lists. Each piece is then counted (`similarity`, `bins`, `counting`), and its counts are
either mirrored (`mirror`) or reduced at once to tallies and marks, which give the clusters (`forest`,
`roles`).
"""

from scancore.cuda.pivot.method import PivotMethod

count = PivotMethod()
scan = count.scan
