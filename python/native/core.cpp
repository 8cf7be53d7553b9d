#include "truestep/python/native/errors.h"

NB_MODULE(core, module) {
  module.doc() = "";
  truestep::python::translate_errors();
}
