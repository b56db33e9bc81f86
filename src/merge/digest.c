#include "merge/digest.h"

#include "merge/mpi_rows.h"

static void pass_standing(struct standstill *standing, struct parcel *parcel)
{
    if (parcel->has_arrived)
        *standing = (struct standstill){.hang_after_ns = standing->hang_after_ns};
    PARCEL_ARRAY(parcel, &standing->ranks);
    ARRAY_EACH (rank, &standing->ranks) {
        PARCEL_ARRAY(parcel, &rank->peers);
        PARCEL_ARRAY(parcel, &rank->groups);
    }
    PARCEL_ARRAY(parcel, &standing->parties);
    ARRAY_EACH (party, &standing->parties)
        PARCEL_ARRAY(parcel, &party->messages);
    PARCEL_ARRAY(parcel, &standing->place_texts.texts);
    ARRAY_EACH (text, &standing->place_texts.texts)
        parcel_text(parcel, text);
}

static void pass_mpi(struct mpi_process *mpi, struct parcel *parcel)
{
    PARCEL_ARRAY(parcel, &mpi->callers);
    ARRAY_EACH (caller, &mpi->callers) {
        PARCEL_ARRAY(parcel, &caller->spans);
        PARCEL_ARRAY(parcel, &caller->partners);
        PARCEL_ARRAY(parcel, &caller->sites);
        PARCEL_ARRAY(parcel, &caller->seen);
    }
    PARCEL_ARRAY(parcel, &mpi->peers);
    PARCEL_ARRAY(parcel, &mpi->groups);
    PARCEL_ARRAY(parcel, &mpi->meetings);
}

void digest_pass(struct digest *digest, struct parcel *parcel)
{
    PARCEL_VALUE(parcel, *digest);
    for (int i = 0; i < ENDING_TEXT_COUNT; i++)
        parcel_text(parcel, &digest->ending.texts[i]);
    pass_standing(&digest->ending.standing, parcel);
    pass_mpi(&digest->mpi, parcel);
    PARCEL_ARRAY(parcel, &digest->trace.threads);
}

void digest_gather(struct gathering *gathering, struct digest *digest, int rank, const char *node)
{
    size_t id = gathering->process_count++;
    ending_rows_write(&gathering->endings, gathering->database, &digest->ending, id, rank);
    ARRAY_PUSH(&gathering->trace.processes, digest->trace);
    digest->trace = (struct traced_process){0};
    if (digest->mpi.is_present) {
        digest->mpi.id = id;
        mpi_rows_add(&gathering->job, &digest->mpi, node);
        digest->mpi = (struct mpi_process){0};
    }
    digest_free(digest);
}

void digest_free(struct digest *digest)
{
    process_ending_free(&digest->ending);
    mpi_process_free(&digest->mpi);
    free(digest->trace.threads.items);
    *digest = (struct digest){0};
}
