/* Minimises |x - 1|^2/2 over two tensors with AdamW and bfloat16 state, through
 * libtruestep_kernels. */

#include <stdio.h>

#include "truestep/fast/truestep_kernels.h"

enum { TENSORS = 2, SIZE = 1000, STEPS = 500 };

static float x[TENSORS][SIZE], grad[TENSORS][SIZE];
static uint16_t m[TENSORS][SIZE], v[TENSORS][SIZE]; /* state starts at zero */

/* Fills in the gradient, and returns the loss. */
static double differentiate(void) {
  double loss = 0;
  for (int j = 0; j < TENSORS; ++j) {
    for (int i = 0; i < SIZE; ++i) {
      grad[j][i] = x[j][i] - 1;
      loss += grad[j][i] * grad[j][i] / 2;
    }
  }
  return loss;
}

int main(void) {
  truestep_buffers tensors[TENSORS];
  for (int j = 0; j < TENSORS; ++j) {
    tensors[j] = (truestep_buffers){.param = {x[j], SIZE, TRUESTEP_FLOAT32},
                                    .grad = {grad[j], SIZE, TRUESTEP_FLOAT32},
                                    .m = {m[j], SIZE, TRUESTEP_BFLOAT16},
                                    .v = {v[j], SIZE, TRUESTEP_BFLOAT16}};
  }
  const char* rule = "torch.adamw weight_decay=0 state=bfloat16 rounding=stochastic";
  truestep_stepper* stepper = NULL;
  int code = truestep_cpu_stepper(rule, /*seed=*/0, /*threads=*/0, &stepper);
  for (int t = 1; t <= STEPS && code == TRUESTEP_OK; ++t) {
    const double loss = differentiate();
    if (t == 1 || t == STEPS) printf("loss at step %d: %g\n", t, loss);
    code = truestep_set(stepper, "lr", 0.02 * (STEPS - t + 1) / STEPS);
    const truestep_step step = {.t = t, .grad_scale = 1};
    if (code == TRUESTEP_OK) code = truestep_cpu_step(stepper, tensors, TENSORS, &step);
  }
  if (code != TRUESTEP_OK) fprintf(stderr, "%s\n", truestep_last_error());
  truestep_free_stepper(stepper);
  return code;
}
