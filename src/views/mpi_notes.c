/* What is missing from a run's MPI figures, and why. */
#include "arch/clock.h"
#include "views/mpi_totals.h"
#include "views/notes.h"

static void note_absence(json_t *notes, const struct report *report)
{
    bool started = false, alone = report->profile->run.expected_ranks > 1;
    ARRAY_EACH (process, &report->selection.processes) {
        started |= (*process)->flags & PROCESS_MPI_STARTED;
        alone &= (*process)->mpi.world_size == 1;
    }
    if (!started && report->selection.processes.count &&
        report->selection.processes.items[0]->flags & PROCESS_LAUNCHED)
        notes_add(notes, "no-mpi-calls", NOTE_QUIET,
                  "No MPI call was recorded, though a launcher started the job. The program may "
                  "use no MPI, have ended before MPI_Init, "
                  "have MPI linked in statically, or have been recorded without hookline run.");
    if (started && alone)
        notes_add(notes, "mismatched-launcher", NOTE_LOUD,
                  "Each rank ran as a job of its own, with an MPI_COMM_WORLD of one. The launcher "
                  "probably belongs to another MPI than the program.");
}

void notes_add_mpi(json_t *notes, const struct report *report)
{
    struct mpi_totals totals = mpi_totals_of(&report->selection);
    note_absence(notes, report);
    if (totals.flags & MPI_FLAG_UNKNOWN_LIBRARY)
        notes_add(notes, "unknown-mpi", NOTE_QUIET,
                  "MPI calls and waits are not measured: the library has neither Open MPI's binary "
                  "interface nor MPICH's, and no description (see hookline-site --help).");
    if (totals.flags & MPI_FLAG_HANDLES_DROPPED)
        notes_add(notes, "dropped", NOTE_LOUD,
                  "Too many MPI requests and objects were alive at once to follow them all, so "
                  "leaks and received bytes are too low.");
    if (totals.flags & (MPI_FLAG_PEERS_DROPPED | MPI_FLAG_CALLS_DROPPED))
        notes_add(notes, "dropped", NOTE_LOUD,
                  "Some MPI %s found no room in the recording. Raise --memory-limit.",
                  totals.flags & MPI_FLAG_CALLS_DROPPED ? "calls" : "peers");
    if (totals.unjudged_ns > totals.window_ns / 20 + 50 * NS_PER_MS * totals.rank_count)
        notes_add(notes, "unjudged-mpi", NOTE_QUIET,
                  "%s in MPI could not be divided into waiting and transfer. That is so for "
                  "one-sided calls, calls that never ended, and partners without a record.",
                  figure_time((double)totals.unjudged_ns).text);
}
