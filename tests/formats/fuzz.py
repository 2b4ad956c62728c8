"""Feed every reader damaged files: python -m tests.formats.fuzz FOLDER ROUNDS [SEED]

Each must give a sound graph or an InputError, in little memory. Run it with NUMBA_BOUNDSCHECK=1.
"""

import faulthandler
import sys
import tracemalloc
from collections import Counter
from pathlib import Path
from random import Random

import psutil
from numba import config

from scancore.formats import bvgraph, parser
from scancore.formats.read import read
from scancore.formats.write import write
from scancore.support.errors import InputError
from tests.formats.bvgraph_encoder import encode, weblike_lists
from tests.formats.checks import assert_graph
from tests.support.graphs import entries, make_graph

MOST_BYTES = 64 << 20
MOST_SECONDS = 60
TOKENS = [
    *(bytes([byte]) for byte in b'\n\r\t ,;|"#%-0.\0\xff'),
    *(str(number).encode() for number in (2**31 - 1, 2**32, 2**63, 2**64, 10**40)),
    *(b'""', b"\r\r\n", b"\xff\xff\xff\x7f", bytes(12), b"9" * 5000, "²".encode(), b"source,target\n"),
]
TEXTS = {
    "snap.txt": "# Nodes: 5 Edges: 4\n1\t2\n2\t30\r\n30 1\n-4 18446744073709551\n",
    "names.csv": 'Title\n\nsource,target,note\n"a, ""b""",é,"x\ny"\né, c ,\nc,7,1\n',
    "g.mtx": "%%MatrixMarket matrix coordinate real general\n%\n5 5 3\n1 2 0\n2 1 .5\n5 4 1\n",
    "plain.graph": "% note\n5 3\n2\n1 4 5\n\n2\n2\n",
    "weights.graph": "3 2 011 2\n1 1 2 5\n1 1 1 5 3 7\n1 1 2 7\n",
    "lists.txt": "1 2 3 4\n2 1\n3 1 4\n4 1 3\n",
    "matrix.csv": ",a,b,c\na,0,1,0\nb,1,0,2\nc,0,2,0\n",
    "sizes.txt": "4 3\n1 2 9\n2 3 9\n3 4 9\n",
    "g.net": '*Vertices 3\n1 "a b"\n2 c\n3 d\n*Edges\n1 2 1\n*Arcslist\n3 1 2\n',
    "g.dl": "dl n=3\nlabels embedded\ndata:\na b c\na 0 1 0\nb 1 0 0\nc 0 1 0\n",
    "g.col": "c x\np edge 3 2\ne 1 2\ne 2 3\n",
    "g.lg": "t 3 2\nv 0 1\nv 1 1\nv 2 1\ne 0 1\ne 1 2\n",
    "g.adj": "AdjacencyGraph\n3\n2\n0\n1\n2\n1\n0\n",
}
WRITTEN = ["g.csr", "g.parquet", "g.txt.gz", "g.txt.bz2", "g.txt.xz", "g.txt.zst", "g.txt.zip"]


def originals(folder):
    """Sound files of every format."""
    for name, content in TEXTS.items():
        (folder / name).write_bytes(content.encode())
    graph = make_graph([(u, u * u % 17) for u in range(20)])
    for name in WRITTEN:
        write(graph, folder / name)
    write(graph, folder / "ppscan", "ppscan")
    data, properties = encode(weblike_lists(Random(0), 40))
    (folder / "web.graph").write_bytes(data)
    (folder / "web.properties").write_text(properties)
    names = [*TEXTS, *WRITTEN, "ppscan/b_adj.bin", "ppscan/b_degree.bin", "web.graph", "web.properties"]
    return [folder / name for name in names]


def damage(data, random):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 2, 5])):
        at, token = random.randrange(len(data) + 1), random.choice(TOKENS)
        match random.randrange(6):
            case 0:
                del data[at : at + random.choice([1, 3, len(data)])]
            case 1:
                data[at:at] = token
            case 2:
                data[at : at + len(token)] = token
            case 3:
                data[at:at] = data[random.randrange(at + 1) : at]
            case _ if at < len(data):
                data[at] ^= 1 << random.randrange(8)
    return data


def survives(path):
    """Whether the file was read. Anything but an InputError that names the file is a failure."""
    tracemalloc.reset_peak()
    try:
        graph = read(path, threads=1)
    except InputError as error:
        assert str(path.parent) in str(error) and "\n" not in str(error), error
        return False
    finally:
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES, path
    assert_graph(graph, entries(graph), graph.ids.tolist())
    return True


def fuzz(folder, rounds, seed=0):
    assert config.BOUNDSCHECK
    random, outcomes, paths = Random(seed), Counter(), originals(folder)
    for path in paths:
        read(path, threads=1)  # compiling is not held to the limit on memory
    # Only once, since Python can crash if tracing starts or stops just as a thread begins or ends.
    tracemalloc.start()
    assert all(map(survives, paths))
    memory_at_start = psutil.Process().memory_info().rss
    for path in paths:
        original = path.read_bytes()
        # Small files are often damaged in the same way twice.
        cases = dict.fromkeys(
            (random.choice([7, 4096]), bytes(damage(original, random))) for _ in range(rounds)
        )
        for block, content in cases:
            parser.BLOCK_BYTES = bvgraph.BATCH_ARCS = block
            path.unlink()  # ext4 flushes a file that is overwritten
            path.write_bytes(content)
            faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
            outcomes[path.name, survives(path)] += 1
        path.write_bytes(original)
    faulthandler.cancel_dump_traceback_later()
    assert psutil.Process().memory_info().rss - memory_at_start < MOST_BYTES, "memory grows from read to read"
    for path in paths:
        print(path.name, "read", outcomes[path.name, True], "refused", outcomes[path.name, False])


if __name__ == "__main__":
    fuzz(Path(sys.argv[1]), *map(int, sys.argv[2:]))
