/* bfloat16 SGD for the huge family. With -DINDEX=int32_t its size overflows. */

#include <stddef.h>
#include <string.h>

#include "truestep_subject.h"

static float widened(uint16_t half) {
  const uint32_t bits = (uint32_t)half << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint16_t rounded(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static const char* step(void* context, const truestep_request* request) {
  (void)context;
  const truestep_tensor* tensor = request->tensors[0];
  uint16_t* x = tensor->param.data;
  const uint16_t* g = tensor->grad.data;
  const float lr = (float)tensor->settings->lr;
  const INDEX size = (INDEX)tensor->size;
  for (INDEX i = 0; i < size; ++i) x[i] = rounded(widened(x[i]) - lr * widened(g[i]));
  return NULL;
}

const truestep_subject* truestep_get_subject(void) {
  static const truestep_subject subject = {
      .abi = TRUESTEP_ABI, .name = "bfloat16 SGD", .dtypes = TRUESTEP_BFLOAT16, .step = step};
  return &subject;
}
