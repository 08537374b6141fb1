program guest
  use caliper_mod
  implicit none
  type(ConfigManager) :: manager, wrong
  type(ScopeAnnotation) :: scope
  type(Annotation) :: stage, cells
  type(BufferedRegionProfile) :: times
  integer(cali_id_t) :: iteration
  character(40) :: padded = "update"
  integer :: step

  wrong = ConfigManager()
  call wrong%add("bogus")
  print "(l1,1x,a)", wrong%error(), wrong%error_msg()
  call wrong%delete()

  manager = ConfigManager_new()
  call manager%set_default_parameter("output", "from_fortran")
  call manager%add("sonde-profile   ")
  print "(l1,i2)", manager%error(), len(manager%error_msg())
  call manager%start()
  times = BufferedRegionProfile_new()
  call times%start()
  call cali_set_global_int_byname("ranks", -4)
  call cali_set_global_double_byname("dt", 0.1d0)
  call cali_set_global_string_byname("scheme", padded)

  scope = ScopeAnnotation_begin("main")
  stage = Annotation("stage", cali_attr_nested)
  cells = Annotation("cells")
  call stage%begin("read")
  call cells%begin(12)
  call cells%end()
  call stage%end()
  iteration = cali_make_loop_iteration_attribute("steps")
  call cali_begin_string_byname("loop", "steps")
  do step = 1, 3
    call cali_begin_int(iteration, step)
    call cali_begin_region(padded)
    call cali_end_region("update")
    call cali_end(iteration)
  end do
  call cali_end(cali_find_attribute("loop"))
  call scope%end()

  call times%fetch_inclusive_region_times()
  print "(4l1)", times%region_time("update") > 0, times%region_time("none") > 0, &
    times%region_time("main") > times%region_time("steps"), &
    times%total_profiling_time() > times%total_region_time()
  call times%delete()
  call manager%flush()
  call ConfigManager_delete(manager)
end program
