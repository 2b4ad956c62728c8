"""A naive BVGraph writer, for the settings and the damage that no public sample has."""

from itertools import groupby


def unary(value):
    return "0" * value + "1"


def gamma(value):
    digits = f"{value + 1:b}"
    return "0" * (len(digits) - 1) + digits


def zeta(value, k):
    level = ((value + 1).bit_length() - 1) // k
    least, width = 1 << level * k, level * k + k - 1
    if value + 1 < 2 * least:
        return unary(level) + (f"{value + 1 - least:0{width}b}" if width else "")
    return unary(level) + f"{value + 1:0{width + 1}b}"


def natural(value):
    return 2 * value if value >= 0 else -2 * value - 1


def encode_blocks(earlier, successors):
    runs = [(kept, len(list(run))) for kept, run in groupby(earlier, successors.__contains__)]
    lengths = ([] if runs[0][0] else [0]) + [length for _, length in runs][:-1]
    return gamma(len(lengths)) + "".join(gamma(size - (index > 0)) for index, size in enumerate(lengths))


def encode_list(vertex, lists, window, shortest, k):
    rest, bits = lists[vertex], gamma(len(lists[vertex]))
    if rest and window:
        shared = {
            back: len(set(rest) & set(lists[vertex - back])) for back in range(1, min(window, vertex) + 1)
        }
        back = max(shared, key=shared.get) if any(shared.values()) else 0
        bits += unary(back)
        if back:
            bits += encode_blocks(lists[vertex - back], rest)
            rest = [v for v in rest if v not in lists[vertex - back]]
    if rest and shortest:
        runs = [[v for _, v in run] for _, run in groupby(enumerate(rest), lambda pair: pair[1] - pair[0])]
        intervals = [run for run in runs if len(run) >= shortest]
        bits += gamma(len(intervals))
        for index, run in enumerate(intervals):
            bits += gamma(run[0] - intervals[index - 1][-1] - 2 if index else natural(run[0] - vertex))
            bits += gamma(len(run) - shortest)
        rest = [v for run in runs if len(run) < shortest for v in run]
    for index, successor in enumerate(rest):
        bits += zeta(successor - rest[index - 1] - 1 if index else natural(successor - vertex), k)
    return bits


def encode(lists, window=7, shortest=4, k=3):
    """The contents of the .graph and the .properties file for sorted successor lists."""
    bits = "".join(encode_list(vertex, lists, window, shortest, k) for vertex in range(len(lists)))
    data = bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))
    properties = (
        f"#BVGraph properties\nversion=0\nnodes={len(lists)}\narcs={sum(map(len, lists))}\n"
        f"windowsize={window}\n"
        f"minintervallength={shortest}\nzetak={k}\ncompressionflags=\n"
        "graphclass=it.unimi.dsi.webgraph.BVGraph\n"
    )
    return data, properties


def weblike_lists(random, size):
    """Lists with runs, and with much in common with earlier ones."""
    lists = []
    for _ in range(size):
        start = random.randrange(size)
        successors = {random.randrange(size) for _ in range(random.randrange(4))}
        successors.update(range(start, min(start + random.randrange(9), size)))
        successors.update(v for v in random.choice(lists or [[]]) if random.random() < 0.7)
        lists.append(sorted(successors) if random.random() < 0.9 else [])
    return lists
