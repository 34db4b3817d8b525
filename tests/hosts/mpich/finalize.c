// Over TCP, MPICH 4.0 often hangs in MPI_Finalize: a rank that has closed its UCX endpoints waits
// in the launcher's barrier, where it does not answer those that still close theirs. Preloaded,
// this leaves the endpoints open until UCX itself ends, after that barrier.
#include <stddef.h>

void *ucp_disconnect_nb(void *endpoint)
{
    (void)endpoint;
    return NULL;
}
