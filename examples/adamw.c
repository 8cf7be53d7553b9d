/* AdamW in plain C, as a subject. In the root of the checkout:
 *
 *     cc -O2 -shared -fPIC -I oracle/subjects examples/adamw.c -o adamw.so -lm
 *     ./run probe --rule torch.adamw --library adamw.so */

#include <math.h>
#include <stddef.h>

#include "truestep_subject.h"

static void adamw(const truestep_tensor* tensor) {
  const truestep_settings* s = tensor->settings;
  float *x = tensor->param.data, *m = tensor->m.data, *v = tensor->v.data;
  const float* g = tensor->grad.data;
  const float lr = (float)s->lr, eps = (float)s->eps, decay = (float)s->weight_decay;
  const float beta1 = (float)s->beta1, beta2 = (float)s->beta2;
  const float c1 = 1 - powf(beta1, (float)tensor->step);
  const float c2 = 1 - powf(beta2, (float)tensor->step);
  for (int64_t i = 0; i < tensor->size; ++i) {
    m[i] = beta1 * m[i] + (1 - beta1) * g[i];
    v[i] = beta2 * v[i] + (1 - beta2) * g[i] * g[i];
    x[i] -= lr * (m[i] / c1 / (sqrtf(v[i] / c2) + eps) + decay * x[i]);
  }
}

static const char* step(void* context, const truestep_request* request) {
  (void)context;
  for (int j = 0; j < request->count; ++j) {
    const truestep_tensor* tensor = request->tensors[j];
    if (tensor->settings->amsgrad || tensor->settings->maximize) return "it is plain AdamW";
    if (tensor->m.dtype != TRUESTEP_FLOAT32 || tensor->v.dtype != TRUESTEP_FLOAT32)
      return "its state is float32";
    adamw(tensor);
  }
  return NULL;
}

const truestep_subject* truestep_get_subject(void) {
  static const truestep_subject subject = {.abi = TRUESTEP_ABI,
                                           .name = "AdamW in C",
                                           .dtypes = TRUESTEP_FLOAT32,
                                           .features = TRUESTEP_TENSOR_LISTS | TRUESTEP_GROUPS |
                                                       TRUESTEP_MISALIGNED | TRUESTEP_LOADS_STATE,
                                           .step = step};
  return &subject;
}
