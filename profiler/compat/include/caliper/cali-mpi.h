#ifndef SONDE_CALI_MPI_H
#define SONDE_CALI_MPI_H

#include <sonde/sonde.h>

/* Programs rely on this header for MPI's. */
#ifdef __has_include
#if __has_include(<mpi.h>)
#include <mpi.h>
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Has nothing to do: Sonde joins the job in MPI_Init. */
SONDE_API void cali_mpi_init(void);

#ifdef __cplusplus
}
#endif

#endif
