"""The benchmark's PyOpenCL host: host.py DEVICE_INDEX KERNELS.cl

bench/main.go describes what it reads and prints.
"""
import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl

index = int(sys.argv[1])
device = [d for p in cl.get_platforms() for d in p.get_devices()][index]
context = cl.Context([device])
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(sys.argv[2]).read_text()).build()
four, thirty = program.four, program.thirty
four.set_scalar_arg_dtypes([None] * 2 + [np.int32] * 2)
thirty.set_scalar_arg_dtypes([None] * 10 + [np.float32] * 10 + [np.int32] * 10)
GROUP = (256,)


def zeros() -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(2, np.int32))


def run(job: str, count: int) -> int:
    outs = [zeros(), zeros()]
    kernel, buffers, floats, ints = (thirty, 9, 10, 10) if job == "thirty" else (four, 1, 0, 2)
    args = [[outs[k]] + [zeros()] * buffers + [float(k)] * floats + [k + 1] * ints for k in (0, 1)]
    waits = job == "round-trip"
    start = time.perf_counter_ns()
    for i in range(count):
        kernel(queue, GROUP, GROUP, *args[i & 1])
        if waits:
            queue.finish()
    queue.finish()
    elapsed = time.perf_counter_ns() - start
    sums = np.zeros((2, 2), np.int32)
    for k in (0, 1):
        cl.enqueue_copy(queue, sums[k], outs[k])
    if sums[:, 0].sum() != count + count // 2:
        sys.exit(f"host.py: wrong result: {sums}")
    return elapsed


print(index, device.name, flush=True)
for line in sys.stdin:
    job, _, count = line.split()
    print(run(job, int(count)), flush=True)
