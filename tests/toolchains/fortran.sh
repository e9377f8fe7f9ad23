need gfortran
gfortran -shared -fPIC -o in/libbase.so -x f95 -ffree-form - <<'FORTRAN'
integer(4) function base() bind(c)
  character(8) :: text
  integer :: total
  common /shared/ total
  total = total + sum([1, 2, 3])
  write (text, '(i4)') total
  read (text, *) base
end function
FORTRAN
library top -lbase <<'C'
int base(void);
int top(void) {
  base();
  return base();
}
C
caller
both_ways
as_program --include-so libgfortran --include-so libquadmath
printed 'top: 12'
