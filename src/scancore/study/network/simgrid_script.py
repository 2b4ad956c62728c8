"""Run by the Python that has SimGrid, which may lack numpy and scancore: PLATFORM HOSTS < phases > times.

Each line of input is one phase, a JSON list of [source, target, bytes]. It starts when the last has ended.
"""

import json
import sys

import simgrid

SETTINGS = ("--cfg=network/model:CM02", "--cfg=network/crosstraffic:0", "--log=root.thres:error")

if __name__ == "__main__":
    engine = simgrid.Engine(["scancore", *SETTINGS])
    engine.load_platform(sys.argv[1])
    hosts = [engine.host_by_name(str(number)) for number in range(int(sys.argv[2]))]
    for line in sys.stdin:
        start = engine.clock
        flows = [simgrid.Comm.sendto_async(hosts[a], hosts[b], size) for a, b, size in json.loads(line)]
        engine.run()
        if any(flow.state_str != "FINISHED" for flow in flows):
            sys.exit("a message did not arrive")
        print(engine.clock - start)
