"""Runs a module with PyOpenCL in workers that are forked after the layer was loaded, and then in their parent."""
import multiprocessing

import numpy
import pyopencl as cl


def run(_):
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    with open("scale.spv", "rb") as module:
        program = cl.Program(context, module.read()).build()
    result = numpy.zeros(1, numpy.int32)
    out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
    program.scale(queue, (1,), None, out)
    cl.enqueue_copy(queue, result, out)
    return int(result[0])


cl.get_platforms()
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(run, range(2)).get(240), run(0))
