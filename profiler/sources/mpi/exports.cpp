// libsonde-mpi: MPI's own names for the entry points, which give a linker its reason to keep Sonde
// in a program. It has no name that some MPI library lacks, since programs test for names.
#include "sources/mpi/entry.hpp"

#define ONLY_EXPORTED
#define CALL(name, action) \
  SONDE_ASSEMBLY_FUNCTION("MPI_" #name, SONDE_JUMP_VIA("sonde_entry_MPI_" #name));
#include "sources/mpi/calls.inc"
