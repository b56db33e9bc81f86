"""Records tests/programs/scaled.c, whose times are known, at several sizes."""

import harness


def record(program, run, *seconds, threads=1, launch=(), status=0):
    result = harness.hookline("run", "--quiet", "--rate", "500", "-o", run, *launch, program,
                              *seconds, status, cwd=run.parent,
                              env={**harness.ENVIRONMENT, "OMP_NUM_THREADS": str(threads)})
    assert result.returncode == status, result.stderr
    return run


def threaded(build, **options):
    return build("scaled.c", "-fopenmp", *harness.LINKED, **options)
