"""Two ranks exchange messages through mpi4py, and then rank 1 is late with one."""

import array
import time

from mpi4py import MPI

world = MPI.COMM_WORLD
peer = 1 - world.rank
outgoing, incoming = array.array("d", [world.rank] * 100), array.array("d", [-1] * 200)
for _ in range(10):
    request = world.Irecv(incoming, MPI.ANY_SOURCE)
    world.Send(outgoing, peer)
    request.Wait()
    assert incoming[99] == peer
world.Allreduce(MPI.IN_PLACE, outgoing)

if world.rank == 1:
    time.sleep(0.2)
entered = time.monotonic()
if world.rank == 1:
    world.Ssend(outgoing, 0)
else:
    world.Recv(incoming, 1)
left = time.monotonic()
with open(f"said.{world.rank}", "w") as said:
    print("late_sender", entered, left, file=said)
