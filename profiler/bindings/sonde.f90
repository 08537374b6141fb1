! Sonde's C API for Fortran 2008; sonde.h describes each call. See docs/bindings.md.
! Trailing blanks are no part of a name or a value.
module sonde
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: sonde_begin, sonde_begin_loop, sonde_end, sonde_iteration, sonde_set_metadata
  public :: sonde_add_work, sonde_add_count, sonde_record_value, sonde_manager, sonde_version

  integer, parameter, public :: SONDE_OK = 0, SONDE_HELP = 1, SONDE_BAD_CONFIG = 2, &
                                SONDE_BAD_OUTPUT = 3, SONDE_NO_GPU = 4
  integer(c_int), parameter, public :: SONDE_FP32 = 32, SONDE_FP64 = 64

  ! It needs no call to create it.
  type :: sonde_manager
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: add => manager_add
    procedure :: set_default => manager_set_default
    procedure :: message => manager_message
    procedure :: start => manager_start
    procedure :: stop => manager_stop
    procedure :: flush => manager_flush
    procedure :: destroy => manager_destroy
  end type

  interface sonde_set_metadata
    module procedure set_text, set_int32, set_int64, set_real32, set_real64
  end interface

  interface sonde_add_count
    module procedure count_int32, count_int64, count_real64
  end interface

  abstract interface
    subroutine with_name(name, length) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine
    subroutine with_manager(manager) bind(c)
      import
      type(c_ptr), value :: manager
    end subroutine
  end interface

  procedure(with_name), bind(c, name="sonde_begin_n") :: c_begin
  procedure(with_name), bind(c, name="sonde_begin_loop_n") :: c_begin_loop
  procedure(with_name), bind(c, name="sonde_end_n") :: c_end
  procedure(with_manager), bind(c, name="sonde_manager_start") :: c_start
  procedure(with_manager), bind(c, name="sonde_manager_stop") :: c_stop
  procedure(with_manager), bind(c, name="sonde_manager_flush") :: c_flush
  procedure(with_manager), bind(c, name="sonde_manager_destroy") :: c_destroy

  interface
    subroutine sonde_iteration() bind(c, name="sonde_count_iteration")
    end subroutine
    subroutine sonde_add_work(bytes, flops, precision) bind(c)
      import
      real(c_double), value :: bytes, flops
      integer(c_int), value :: precision
    end subroutine
    subroutine c_add_count(name, number) bind(c, name="sonde_add_count")
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end subroutine
    subroutine c_record_value(name, number) bind(c, name="sonde_record_value")
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end subroutine
    subroutine c_set_text(key, value) bind(c, name="sonde_set_metadata")
      import
      character(kind=c_char), intent(in) :: key(*), value(*)
    end subroutine
    subroutine c_set_int(key, value) bind(c, name="sonde_set_metadata_int")
      import
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int64_t), value :: value
    end subroutine
    subroutine c_set_real(key, value) bind(c, name="sonde_set_metadata_double")
      import
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), value :: value
    end subroutine
    type(c_ptr) function c_create() bind(c, name="sonde_manager_create")
      import
    end function
    integer(c_int) function c_add(manager, config) bind(c, name="sonde_manager_add")
      import
      type(c_ptr), value :: manager
      character(kind=c_char), intent(in) :: config(*)
    end function
    integer(c_int) function c_set_default(manager, recipe, option, value) &
        bind(c, name="sonde_manager_set_default")
      import
      type(c_ptr), value :: manager
      character(kind=c_char), intent(in) :: recipe(*), option(*), value(*)
    end function
    type(c_ptr) function c_message(manager) bind(c, name="sonde_manager_message")
      import
      type(c_ptr), value :: manager
    end function
    type(c_ptr) function c_version() bind(c, name="sonde_version")
      import
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine sonde_begin(name)
    character(*), intent(in) :: name
    call c_begin(name, len_trim(name, c_size_t))
  end subroutine

  subroutine sonde_begin_loop(name)
    character(*), intent(in) :: name
    call c_begin_loop(name, len_trim(name, c_size_t))
  end subroutine

  subroutine sonde_end(name)
    character(*), intent(in) :: name
    call c_end(name, len_trim(name, c_size_t))
  end subroutine

  subroutine count_int32(name, amount)
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: amount
    call c_add_count(to_c(name), real(amount, c_double))
  end subroutine

  subroutine count_int64(name, amount)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: amount
    call c_add_count(to_c(name), real(amount, c_double))
  end subroutine

  subroutine count_real64(name, amount)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: amount
    call c_add_count(to_c(name), amount)
  end subroutine

  subroutine sonde_record_value(name, value)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    call c_record_value(to_c(name), value)
  end subroutine

  function sonde_version() result(version)
    character(:), allocatable :: version
    version = from_c(c_version())
  end function

  subroutine set_text(key, value)
    character(*), intent(in) :: key, value
    call c_set_text(to_c(key), to_c(value))
  end subroutine

  subroutine set_int32(key, value)
    character(*), intent(in) :: key
    integer(c_int32_t), intent(in) :: value
    call c_set_int(to_c(key), int(value, c_int64_t))
  end subroutine

  subroutine set_int64(key, value)
    character(*), intent(in) :: key
    integer(c_int64_t), intent(in) :: value
    call c_set_int(to_c(key), value)
  end subroutine

  subroutine set_real32(key, value)
    character(*), intent(in) :: key
    real(c_float), intent(in) :: value
    call c_set_real(to_c(key), real(value, c_double))
  end subroutine

  subroutine set_real64(key, value)
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value
    call c_set_real(to_c(key), value)
  end subroutine

  integer function manager_add(self, config) result(status)
    class(sonde_manager), intent(inout) :: self
    character(*), intent(in) :: config
    status = c_add(handle_of(self), to_c(config))
  end function

  integer function manager_set_default(self, option, value, recipe) result(status)
    class(sonde_manager), intent(inout) :: self
    character(*), intent(in) :: option, value
    character(*), intent(in), optional :: recipe
    if (present(recipe)) then
      status = c_set_default(handle_of(self), to_c(recipe), to_c(option), to_c(value))
    else
      status = c_set_default(handle_of(self), to_c(""), to_c(option), to_c(value))
    end if
  end function

  function manager_message(self) result(message)
    class(sonde_manager), intent(in) :: self
    character(:), allocatable :: message
    message = ""
    if (c_associated(self%handle)) message = from_c(c_message(self%handle))
  end function

  subroutine manager_start(self)
    class(sonde_manager), intent(inout) :: self
    call c_start(handle_of(self))
  end subroutine

  subroutine manager_stop(self)
    class(sonde_manager), intent(in) :: self
    call c_stop(self%handle)
  end subroutine

  subroutine manager_flush(self)
    class(sonde_manager), intent(in) :: self
    call c_flush(self%handle)
  end subroutine

  subroutine manager_destroy(self)
    class(sonde_manager), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  type(c_ptr) function handle_of(manager)
    class(sonde_manager), intent(inout) :: manager
    if (.not. c_associated(manager%handle)) manager%handle = c_create()
    handle_of = manager%handle
  end function

  pure function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: to_c
    to_c = trim(text)//c_null_char
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(address, characters, [c_length(address)])
    allocate (character(size(characters)) :: text)
    text = transfer(characters, text)
  end function

end module
