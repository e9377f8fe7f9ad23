# A module over OpenBLAS, whose Python symbols come from the host.
need /usr/bin/python3-config
[[ $("${CC[@]}" -print-file-name=libopenblas.so.0) == /* ]] || skip "OpenBLAS is not installed"
read -ra includes <<<"$(/usr/bin/python3-config --includes)"
compile c in/dots.so -shared -fPIC "${includes[@]}" -l:libopenblas.so.0 <<'C'
#include <Python.h>
double cblas_ddot(int, const double*, int, const double*, int);
static PyObject* dot(PyObject* self, PyObject* unused) {
  const double vector[] = {1, 2, 3};
  return PyFloat_FromDouble(cblas_ddot(3, vector, 1, vector, 1));
}
static PyMethodDef methods[] = {{"dot", dot, METH_NOARGS}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "dots", 0, -1, methods};
PyMODINIT_FUNC PyInit_dots(void) { return PyModule_Create(&module); }
C
use() { PYTHONPATH=$1 /usr/bin/python3 -B -c 'import dots; print(dots.dot())'; }
expect 14.0 "$(use in)"
for exports in all root; do
  merge in/dots.so -o out/dots.so --export=$exports --no-undefined --allow-undefined 'Py*' --allow-undefined '_Py*'
  expect 14.0 "$(use out)"
  never_loads openblas use out
done
