! The constants and procedures of caliper_mod; cali.h describes each call.
module caliper_functions
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: cali_begin_region, cali_end_region, cali_begin_phase, cali_end_phase
  public :: cali_create_attribute, cali_find_attribute, cali_make_loop_iteration_attribute
  public :: cali_begin, cali_begin_int, cali_begin_double, cali_begin_string, cali_end
  public :: cali_set_int, cali_set_double, cali_set_string
  public :: cali_begin_int_byname, cali_begin_string_byname, cali_end_byname
  public :: cali_set_global_int_byname, cali_set_global_double_byname, cali_set_global_string_byname
  public :: cali_config_set, cali_config_preset, cali_init, cali_flush, to_c

  integer, parameter, public :: cali_id_t = c_int64_t
  integer(c_int), parameter, public :: cali_attr_default = 0, cali_attr_asvalue = 1, &
    cali_attr_nomerge = 2, cali_attr_scope_process = 12, cali_attr_scope_thread = 20, &
    cali_attr_scope_task = 24, cali_attr_skip_events = 64, cali_attr_hidden = 128, &
    cali_attr_nested = 256, cali_attr_global = 512, cali_attr_unaligned = 1024, &
    cali_attr_aggregatable = 2048, cali_flush_clear_buffers = 1
  integer(c_int), parameter, public :: cali_type_inv = 0, cali_type_usr = 1, cali_type_int = 2, &
    cali_type_uint = 3, cali_type_string = 4, cali_type_addr = 5, cali_type_double = 6, &
    cali_type_bool = 7, cali_type_type = 8, cali_type_ptr = 9

  abstract interface
    subroutine with_region(name, length) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine
    subroutine with_id_and_text(attribute, val) bind(c)
      import
      integer(c_int64_t), value :: attribute
      character(kind=c_char), intent(in) :: val(*)
    end subroutine
    subroutine with_name_and_int(name, val) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: val
    end subroutine
    subroutine with_name_and_text(name, val) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*), val(*)
    end subroutine
    integer(c_int64_t) function id_of_name(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface

  procedure(with_region), bind(c, name="sonde_begin_n") :: c_begin_region
  procedure(with_region), bind(c, name="sonde_end_n") :: c_end_region
  procedure(with_id_and_text), bind(c, name="cali_begin_string") :: c_begin_string
  procedure(with_id_and_text), bind(c, name="cali_set_string") :: c_set_string
  procedure(with_name_and_int), bind(c, name="cali_begin_int_byname") :: c_begin_int_byname
  procedure(with_name_and_int), bind(c, name="cali_set_global_int_byname") :: c_global_int
  procedure(with_name_and_text), bind(c, name="cali_begin_string_byname") :: c_begin_string_byname
  procedure(with_name_and_text), bind(c, name="cali_set_global_string_byname") :: c_global_string
  procedure(with_name_and_text), bind(c, name="cali_config_set") :: c_config_set
  procedure(id_of_name), bind(c, name="cali_find_attribute") :: c_find
  procedure(id_of_name), bind(c, name="cali_make_loop_iteration_attribute") :: c_iteration

  ! gfortran 12 forgets `value` at the second call of a procedure that is declared as those above.
  interface
    subroutine cali_begin(attribute) bind(c)
      import
      integer(c_int64_t), value :: attribute
    end subroutine
    subroutine cali_end(attribute) bind(c)
      import
      integer(c_int64_t), value :: attribute
    end subroutine
    subroutine cali_begin_int(attribute, val) bind(c)
      import
      integer(c_int64_t), value :: attribute
      integer(c_int), value :: val
    end subroutine
    subroutine cali_set_int(attribute, val) bind(c)
      import
      integer(c_int64_t), value :: attribute
      integer(c_int), value :: val
    end subroutine
    subroutine cali_begin_double(attribute, val) bind(c)
      import
      integer(c_int64_t), value :: attribute
      real(c_double), value :: val
    end subroutine
    subroutine cali_set_double(attribute, val) bind(c)
      import
      integer(c_int64_t), value :: attribute
      real(c_double), value :: val
    end subroutine
    subroutine cali_init() bind(c)
    end subroutine
    subroutine cali_flush(options) bind(c)
      import
      integer(c_int), value :: options
    end subroutine
    integer(c_int64_t) function c_create(name, type, prop) bind(c, name="cali_create_attribute")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: type, prop
    end function
    subroutine c_global_double(name, val) bind(c, name="cali_set_global_double_byname")
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: val
    end subroutine
  end interface

contains

  subroutine cali_begin_region(name)
    character(*), intent(in) :: name
    call c_begin_region(name, len_trim(name, c_size_t))
  end subroutine

  subroutine cali_end_region(name)
    character(*), intent(in) :: name
    call c_end_region(name, len_trim(name, c_size_t))
  end subroutine

  subroutine cali_begin_phase(name)
    character(*), intent(in) :: name
    call cali_begin_region(name)
  end subroutine

  subroutine cali_end_phase(name)
    character(*), intent(in) :: name
    call cali_end_region(name)
  end subroutine

  integer(cali_id_t) function cali_create_attribute(name, type, prop)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: type, prop
    cali_create_attribute = c_create(to_c(name), type, prop)
  end function

  integer(cali_id_t) function cali_find_attribute(name)
    character(*), intent(in) :: name
    cali_find_attribute = c_find(to_c(name))
  end function

  integer(cali_id_t) function cali_make_loop_iteration_attribute(name)
    character(*), intent(in) :: name
    cali_make_loop_iteration_attribute = c_iteration(to_c(name))
  end function

  subroutine cali_begin_string(attr_id, val)
    integer(cali_id_t), intent(in) :: attr_id
    character(*), intent(in) :: val
    call c_begin_string(attr_id, to_c(val))
  end subroutine

  subroutine cali_set_string(attr_id, val)
    integer(cali_id_t), intent(in) :: attr_id
    character(*), intent(in) :: val
    call c_set_string(attr_id, to_c(val))
  end subroutine

  subroutine cali_begin_int_byname(attr_name, val)
    character(*), intent(in) :: attr_name
    integer(c_int), intent(in) :: val
    call c_begin_int_byname(to_c(attr_name), val)
  end subroutine

  subroutine cali_begin_string_byname(attr_name, val)
    character(*), intent(in) :: attr_name, val
    call c_begin_string_byname(to_c(attr_name), to_c(val))
  end subroutine

  subroutine cali_end_byname(attr_name)
    character(*), intent(in) :: attr_name
    call cali_end(cali_find_attribute(attr_name))
  end subroutine

  subroutine cali_set_global_int_byname(name, val)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: val
    call c_global_int(to_c(name), val)
  end subroutine

  subroutine cali_set_global_double_byname(name, val)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: val
    call c_global_double(to_c(name), val)
  end subroutine

  subroutine cali_set_global_string_byname(name, val)
    character(*), intent(in) :: name, val
    call c_global_string(to_c(name), to_c(val))
  end subroutine

  subroutine cali_config_set(key, value)
    character(*), intent(in) :: key, value
    call c_config_set(to_c(key), to_c(value))
  end subroutine

  subroutine cali_config_preset(key, value)
    character(*), intent(in) :: key, value
    call cali_config_set(key, value)
  end subroutine

  pure function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: to_c
    to_c = trim(text)//c_null_char
  end function

end module
