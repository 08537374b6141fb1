! The derived types of caliper_mod; the C++ headers of the same names describe them.
module caliper_types
  use, intrinsic :: iso_c_binding
  use caliper_functions
  implicit none
  private
  public :: ConfigManager, ConfigManager_new, ConfigManager_delete
  public :: ScopeAnnotation, ScopeAnnotation_begin, ScopeAnnotation_end
  public :: Annotation, Annotation_new, Annotation_new_with_properties, Annotation_delete
  public :: Annotation_end
  public :: BufferedRegionProfile, BufferedRegionProfile_new, BufferedRegionProfile_delete

  ! A cali_ConfigManager is one pointer, so the address of `handle` stands for one.
  type :: ConfigManager
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: delete => ConfigManager_delete
    procedure :: add => manager_add
    procedure :: add_config_spec => manager_add_config_spec
    procedure :: add_option_spec => manager_add_option_spec
    procedure :: set_default_parameter => manager_set_default
    procedure :: set_default_parameter_for_config => manager_set_default_for
    procedure :: error => manager_error
    procedure :: error_msg => manager_error_msg
    procedure :: start => manager_start
    procedure :: stop => manager_stop
    procedure :: flush => manager_flush
  end type

  type :: ScopeAnnotation
    private
    character(:), allocatable :: name
  contains
    procedure :: end => ScopeAnnotation_end
  end type

  type :: Annotation
    private
    character(:), allocatable :: name
    integer(c_int) :: properties = cali_attr_default
  contains
    procedure :: delete => Annotation_delete
    procedure :: begin_int, begin_string, set_int, set_string
    procedure :: end => Annotation_end
    generic :: begin => begin_int, begin_string
    generic :: set => set_int, set_string
  end type

  type :: BufferedRegionProfile
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: delete => BufferedRegionProfile_delete
    procedure :: start => profile_start
    procedure :: stop => profile_stop
    procedure :: clear => profile_clear
    procedure :: fetch_exclusive_region_times, fetch_inclusive_region_times
    procedure :: total_profiling_time, total_region_time, region_time
  end type

  enum, bind(c)
    enumerator :: do_destroy, do_start, do_stop, do_clear, do_fetch_exclusive, do_fetch_inclusive
  end enum

  type, bind(c) :: owned_text
    type(c_ptr) :: owner, characters
    integer(c_size_t) :: length
  end type

  interface ConfigManager
    module procedure ConfigManager_new
  end interface
  interface ScopeAnnotation
    module procedure ScopeAnnotation_begin
  end interface
  interface Annotation
    module procedure Annotation_new, Annotation_new_with_properties
  end interface
  interface BufferedRegionProfile
    module procedure BufferedRegionProfile_new
  end interface

  abstract interface
    subroutine with_handle(handle) bind(c)
      import
      type(c_ptr) :: handle
    end subroutine
    subroutine with_handle_and_text(handle, text) bind(c)
      import
      type(c_ptr) :: handle
      character(kind=c_char), intent(in) :: text(*)
    end subroutine
  end interface

  procedure(with_handle), bind(c, name="cali_ConfigManager_delete") :: c_delete
  procedure(with_handle), bind(c, name="cali_ConfigManager_start") :: c_start
  procedure(with_handle), bind(c, name="cali_ConfigManager_stop") :: c_stop
  procedure(with_handle), bind(c, name="cali_ConfigManager_flush") :: c_flush
  procedure(with_handle), bind(c, name="cali_SHROUD_memory_destructor") :: c_free
  procedure(with_handle_and_text), bind(c, name="cali_ConfigManager_add") :: c_add
  procedure(with_handle_and_text), bind(c, name="cali_ConfigManager_add_config_spec") :: c_config
  procedure(with_handle_and_text), bind(c, name="cali_ConfigManager_add_option_spec") :: c_option

  interface
    type(c_ptr) function c_new(handle) bind(c, name="cali_ConfigManager_new")
      import
      type(c_ptr) :: handle
    end function
    logical(c_bool) function c_error(handle) bind(c, name="cali_ConfigManager_error")
      import
      type(c_ptr) :: handle
    end function
    subroutine c_message(handle, text) bind(c, name="cali_ConfigManager_error_msg_bufferify")
      import
      type(c_ptr) :: handle
      type(owned_text), intent(out) :: text
    end subroutine
    subroutine c_default(handle, recipe, option, val) &
        bind(c, name="cali_ConfigManager_set_default_parameter_for_config")
      import
      type(c_ptr) :: handle
      character(kind=c_char), intent(in) :: recipe(*), option(*), val(*)
    end subroutine
    type(c_ptr) function c_profile_new() bind(c, name="cali_detail_buffered_new")
      import
    end function
    subroutine c_profile_do(handle, action) bind(c, name="cali_detail_buffered_do")
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: action
    end subroutine
    real(c_double) function c_total(handle, is_of_regions) bind(c, name="cali_detail_buffered_total")
      import
      type(c_ptr), value :: handle
      logical(c_bool), value :: is_of_regions
    end function
    real(c_double) function c_time(handle, region) bind(c, name="cali_detail_buffered_time")
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: region(*)
    end function
  end interface

contains

  type(ConfigManager) function ConfigManager_new() result(made)
    type(c_ptr) :: same
    same = c_new(made%handle)
  end function

  subroutine ConfigManager_delete(obj)
    class(ConfigManager) :: obj
    call c_delete(obj%handle)
  end subroutine

  subroutine manager_add(obj, config)
    class(ConfigManager) :: obj
    character(*), intent(in) :: config
    call c_add(obj%handle, to_c(config))
  end subroutine

  subroutine manager_add_config_spec(obj, spec)
    class(ConfigManager) :: obj
    character(*), intent(in) :: spec
    call c_config(obj%handle, to_c(spec))
  end subroutine

  subroutine manager_add_option_spec(obj, spec)
    class(ConfigManager) :: obj
    character(*), intent(in) :: spec
    call c_option(obj%handle, to_c(spec))
  end subroutine

  subroutine manager_set_default(obj, option, val)
    class(ConfigManager) :: obj
    character(*), intent(in) :: option, val
    call manager_set_default_for(obj, "", option, val)
  end subroutine

  subroutine manager_set_default_for(obj, config, option, val)
    class(ConfigManager) :: obj
    character(*), intent(in) :: config, option, val
    call c_default(obj%handle, to_c(config), to_c(option), to_c(val))
  end subroutine

  logical function manager_error(obj)
    class(ConfigManager) :: obj
    manager_error = c_error(obj%handle)
  end function

  function manager_error_msg(obj) result(message)
    class(ConfigManager) :: obj
    character(:), allocatable :: message
    character(kind=c_char), pointer :: characters(:)
    type(owned_text) :: text
    call c_message(obj%handle, text)
    call c_f_pointer(text%characters, characters, [text%length])
    allocate (character(size(characters)) :: message)
    if (size(characters) > 0) message = transfer(characters, message)
    call c_free(text%owner)
  end function

  subroutine manager_start(obj)
    class(ConfigManager) :: obj
    call c_start(obj%handle)
  end subroutine

  subroutine manager_stop(obj)
    class(ConfigManager) :: obj
    call c_stop(obj%handle)
  end subroutine

  subroutine manager_flush(obj)
    class(ConfigManager) :: obj
    call c_flush(obj%handle)
  end subroutine

  type(ScopeAnnotation) function ScopeAnnotation_begin(name) result(made)
    character(*), intent(in) :: name
    made%name = name
    call cali_begin_region(name)
  end function

  subroutine ScopeAnnotation_end(obj)
    class(ScopeAnnotation) :: obj
    if (.not. allocated(obj%name)) return
    call cali_end_region(obj%name)
    deallocate (obj%name)
  end subroutine

  type(Annotation) function Annotation_new(key) result(made)
    character(*), intent(in) :: key
    made%name = key
  end function

  type(Annotation) function Annotation_new_with_properties(key, properties) result(made)
    character(*), intent(in) :: key
    integer(c_int), intent(in) :: properties
    made%name = key
    made%properties = properties
  end function

  subroutine Annotation_delete(obj)
    class(Annotation) :: obj
    if (allocated(obj%name)) deallocate (obj%name)
  end subroutine

  integer(cali_id_t) function attribute_of(obj, type)
    class(Annotation), intent(in) :: obj
    integer(c_int), intent(in) :: type
    integer(c_int) :: storage
    storage = merge(cali_attr_default, cali_attr_asvalue, type == cali_type_string)
    attribute_of = cali_create_attribute(obj%name, type, ior(obj%properties, storage))
  end function

  subroutine begin_int(obj, val)
    class(Annotation) :: obj
    integer(c_int), intent(in) :: val
    call cali_begin_int(attribute_of(obj, cali_type_int), val)
  end subroutine

  subroutine begin_string(obj, val)
    class(Annotation) :: obj
    character(*), intent(in) :: val
    call cali_begin_string(attribute_of(obj, cali_type_string), val)
  end subroutine

  subroutine set_int(obj, val)
    class(Annotation) :: obj
    integer(c_int), intent(in) :: val
    call cali_set_int(attribute_of(obj, cali_type_int), val)
  end subroutine

  subroutine set_string(obj, val)
    class(Annotation) :: obj
    character(*), intent(in) :: val
    call cali_set_string(attribute_of(obj, cali_type_string), val)
  end subroutine

  subroutine Annotation_end(obj)
    class(Annotation) :: obj
    call cali_end_byname(obj%name)
  end subroutine

  type(BufferedRegionProfile) function BufferedRegionProfile_new() result(made)
    made%handle = c_profile_new()
  end function

  subroutine BufferedRegionProfile_delete(obj)
    class(BufferedRegionProfile) :: obj
    call c_profile_do(obj%handle, do_destroy)
    obj%handle = c_null_ptr
  end subroutine

  subroutine profile_start(obj)
    class(BufferedRegionProfile) :: obj
    call c_profile_do(obj%handle, do_start)
  end subroutine

  subroutine profile_stop(obj)
    class(BufferedRegionProfile) :: obj
    call c_profile_do(obj%handle, do_stop)
  end subroutine

  subroutine profile_clear(obj)
    class(BufferedRegionProfile) :: obj
    call c_profile_do(obj%handle, do_clear)
  end subroutine

  subroutine fetch_exclusive_region_times(obj)
    class(BufferedRegionProfile) :: obj
    call c_profile_do(obj%handle, do_fetch_exclusive)
  end subroutine

  subroutine fetch_inclusive_region_times(obj)
    class(BufferedRegionProfile) :: obj
    call c_profile_do(obj%handle, do_fetch_inclusive)
  end subroutine

  real(c_double) function total_profiling_time(obj)
    class(BufferedRegionProfile) :: obj
    total_profiling_time = c_total(obj%handle, .false._c_bool)
  end function

  real(c_double) function total_region_time(obj)
    class(BufferedRegionProfile) :: obj
    total_region_time = c_total(obj%handle, .true._c_bool)
  end function

  real(c_double) function region_time(obj, region)
    class(BufferedRegionProfile) :: obj
    character(*), intent(in) :: region
    region_time = c_time(obj%handle, to_c(region))
  end function

end module
