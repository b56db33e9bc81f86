! The usual kinds of weather codes, for those that have Dr.Hook calls but no fiat. JPRB is double
! precision unless PARKIND1_SINGLE is defined.
module parkind1
  implicit none
  save

  integer, parameter :: jpit = selected_int_kind(2)
  integer, parameter :: jpis = selected_int_kind(4)
  integer, parameter :: jpim = selected_int_kind(9)
  integer, parameter :: jpib = selected_int_kind(12)
  integer, parameter :: jpia = jpib ! holds an address

  integer, parameter :: jprt = selected_real_kind(2, 1)
  integer, parameter :: jprs = selected_real_kind(4, 2)
  integer, parameter :: jprm = selected_real_kind(6, 37)
  integer, parameter :: jprd = selected_real_kind(13, 300)
#ifdef PARKIND1_SINGLE
  integer, parameter :: jprb = jprm
#else
  integer, parameter :: jprb = jprd
#endif

  integer, parameter :: jplm = jpim
end module parkind1
