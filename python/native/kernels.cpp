#include "truestep/python/native/errors.h"

NB_MODULE(kernels, module) {
  module.doc() = "";
  truestep::python::translate_errors();
}
