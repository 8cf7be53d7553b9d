// Must not compile for a target that links the oracle alone.
#include "truestep/fast/buffers.h"
