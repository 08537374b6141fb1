! Caliper's Fortran interface (Fortran 2008), over its C interface. See docs/caliper.md.
! Trailing blanks are no part of a name or a value.
module caliper_mod
  use caliper_functions
  use caliper_types
  implicit none
  private :: to_c
end module
