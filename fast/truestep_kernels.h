/* The C interface to the kernels. Link libtruestep_kernels (truestep::kernels in CMake).
 * docs/kernels.md says what a step does and what it refuses.
 *
 * The ABI is stable: these structs never change, and anything new gets a function of its own. */

#ifndef TRUESTEP_KERNELS_H
#define TRUESTEP_KERNELS_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef TRUESTEP_DTYPES /* truestep_subject.h has the same */
#define TRUESTEP_DTYPES
enum {
  TRUESTEP_FLOAT64 = 1 << 0,
  TRUESTEP_FLOAT32 = 1 << 1,
  TRUESTEP_BFLOAT16 = 1 << 2,
  TRUESTEP_FLOAT16 = 1 << 3
};
#endif

/* What each function that can fail returns. After TRUESTEP_BAD_INPUT nothing has been written. */
enum { TRUESTEP_OK = 0, TRUESTEP_BAD_INPUT = 2, TRUESTEP_FAILURE = 4 };

/* Why this thread's last failed call failed. It is valid until the next one fails. */
const char* truestep_last_error(void);

/* `size` contiguous values. All zeros stands for no array. */
typedef struct truestep_buffer {
  void* data;
  size_t size;
  int32_t dtype;
} truestep_buffer;

/* One tensor. `grad` is only read. `master`, if there is one, starts as a copy of `param`. */
typedef struct truestep_buffers {
  truestep_buffer param, grad, m, v, vmax, buffer, mean, master;
  uint64_t id; /* picks its noise for stochastic rounding; 0 takes its place in the list */
} truestep_buffers;

typedef struct truestep_step {
  int64_t t;             /* the first is 1 */
  double grad_scale;     /* the gradients are this many times too large; 1 for none */
  int32_t skip;          /* check everything, and write nothing */
  int32_t buffer_is_new; /* momentum was 0 in every earlier step */
} truestep_step;

/* A rule and its present settings. One thread at a time may use it. */
typedef struct truestep_stepper truestep_stepper;

/* `threads` is the most to use, or 0 for OpenMP's default. `seed` picks the noise. */
int truestep_cpu_stepper(const char* rule, uint64_t seed, int threads, truestep_stepper** made);
int truestep_cuda_stepper(const char* rule, uint64_t seed, truestep_stepper** made);
void truestep_free_stepper(truestep_stepper* stepper);

/* `setting` is a canonical name, such as "lr" or "gamma". */
int truestep_set(truestep_stepper* stepper, const char* setting, double value);

int truestep_cpu_step(truestep_stepper* stepper, const truestep_buffers* tensors, size_t count,
                      const truestep_step* step);

/* Every pointer but the stream is to device memory. The last four may be NULL; each that is not is
 * read when the step runs, in place of the host's value. */
typedef struct truestep_queue {
  void* stream;    /* a cudaStream_t */
  void* workspace; /* its first int32_t then says 0 for stepped, 1 for skipped, 2 for refused */
  size_t workspace_bytes;
  int64_t* steps_taken; /* t - 1; each call that steps adds 1, so calls cannot share it */
  const float* lr;
  const float* grad_scale;
  const float* skip;
} truestep_queue;

int truestep_cuda_workspace(truestep_stepper* stepper, const truestep_buffers* tensors,
                            size_t count, size_t* bytes);
int truestep_cuda_step(truestep_stepper* stepper, const truestep_buffers* tensors, size_t count,
                       const truestep_step* step, const truestep_queue* queue);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
