program guest
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use sonde
  implicit none
  type(sonde_manager) :: profiler
  character(32) :: padded = "update"
  integer :: step, status

  call sonde_begin("before measuring")
  status = profiler%add("runtime-report,bogus")
  print "(l1,1x,a)", status == SONDE_BAD_CONFIG, profiler%message()
  if (profiler%set_default("output", "from_fortran", recipe="sonde-profile") /= SONDE_OK) error stop
  if (profiler%add("sonde-profile") /= SONDE_OK) error stop
  print "(i0,1x,a)", len(profiler%message()), sonde_version()
  call profiler%start()

  call sonde_set_metadata("scheme", padded)
  call sonde_set_metadata("cells", -5)
  call sonde_set_metadata("particles", 5000000000_int64)
  call sonde_set_metadata("dt", 0.1_real64)
  call sonde_set_metadata("courant", 0.5)
  call sonde_begin_loop("steps")
  do step = 1, 3
    call sonde_iteration()
    call sonde_add_work(8d0, 2d0, SONDE_FP32)
    call sonde_add_count("cells", 3)
    call sonde_add_count("cells", 1d0)
    call sonde_record_value("dt", 0.5d0)
    call sonde_begin(padded)
    call sonde_end("update")
  end do
  call sonde_end("steps")

  call profiler%stop()
  call sonde_begin("stopped")
  call sonde_end("stopped")
  call sonde_end("before measuring")
  call profiler%flush()
  call profiler%destroy()
end program
