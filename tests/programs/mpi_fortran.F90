! The same calls through mpif.h, `use mpi` (-DWITH_MODULE) and `use mpi_f08` (-DWITH_F08), on two ranks.
! It checks what it receives. tests/system/test_fortran_mpi.py has the bytes of each call.
program calls
#if defined(WITH_F08)
  use mpi_f08
#define HANDLE(kind) type(kind)
#define SOURCE_OF(status) status%MPI_SOURCE
  implicit none
  type(MPI_Status) :: status
#else
#if defined(WITH_MODULE)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
#define HANDLE(kind) integer
#define SOURCE_OF(status) status(MPI_SOURCE)
  integer :: status(MPI_STATUS_SIZE)
#endif
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Datatype) :: real8, triple, types(2)
  HANDLE(MPI_Comm) :: world
  HANDLE(MPI_Win) :: window
  HANDLE(MPI_File) :: file
  integer(MPI_ADDRESS_KIND) :: extent = 160, start = 0
  integer :: e, rank, other, level, which, round
  integer :: counts(2) = [2, 2], places(2) = [0, 2], offsets(2) = [0, 16]
  double precision, asynchronous :: mine(20), theirs(20)

  call MPI_Init_thread(MPI_THREAD_FUNNELED, level, e)
  call MPI_Comm_dup(MPI_COMM_WORLD, world, e)
  call MPI_Comm_rank(world, rank, e)
  other = 1 - rank
  real8 = MPI_DOUBLE_PRECISION
  mine = rank + 1
  call point_to_point
  call collectives
  call windows_and_files
  call MPI_Comm_free(world, e)
  call MPI_Finalize(e)

contains

  subroutine point_to_point
    do round = 0, 1
      if (rank == round) then
        call MPI_Send(mine, 5, real8, other, 0, world, e)
      else
        call MPI_Recv(theirs, 20, real8, other, 0, world, MPI_STATUS_IGNORE, e)
      end if
    end do
    if (theirs(5) /= other + 1) stop 1

    call MPI_Type_contiguous(3, real8, triple, e)
    call MPI_Type_commit(triple, e)
    call MPI_Sendrecv(mine, 2, triple, other, 1, theirs, 6, triple, MPI_ANY_SOURCE, 1, world, status, e)
    if (SOURCE_OF(status) /= other) stop 2

    call MPI_Irecv(theirs, 20, real8, other, 2, world, requests(1), e)
    call MPI_Isend(mine, 7, real8, other, 2, world, requests(2), e)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)

    call MPI_Recv_init(theirs, 20, real8, other, 3, world, requests(2), e)
    call MPI_Start(requests(2), e)
    call MPI_Ssend(mine, 9, real8, other, 3, world, e)
    call MPI_Waitany(2, requests, which, status, e)
    if (SOURCE_OF(status) /= other) stop 3
    call MPI_Request_free(requests(2), e)
  end subroutine

  subroutine collectives
    theirs = 1
    call MPI_Allreduce(MPI_IN_PLACE, theirs, 3, real8, MPI_SUM, world, e)
    if (theirs(3) /= 2) stop 4
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, theirs, 4, real8, world, e)
    call MPI_Alltoallv(mine, counts, places, real8, theirs, counts, places, real8, world, e)
    types = real8
    call MPI_Alltoallw(mine, counts, offsets, types, theirs, counts, offsets, types, world, e)
    call MPI_Ibcast(theirs, 11, real8, 0, world, requests(1), e)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
    call MPI_Barrier(world, e)
  end subroutine

  subroutine windows_and_files
    call MPI_Win_create(theirs, extent, 8, MPI_INFO_NULL, world, window, e)
    call MPI_Win_fence(0, window, e)
    call MPI_Put(mine, 12, real8, other, start, 12, real8, window, e)
    call MPI_Win_fence(0, window, e)
    call MPI_Win_free(window, e)

    call MPI_File_open(world, 'data', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, e)
    call MPI_File_write(file, mine, 13, real8, MPI_STATUS_IGNORE, e)
    call MPI_File_close(file, e)
  end subroutine
end program
