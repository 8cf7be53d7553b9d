/* The C interface between truestep and an optimizer. This one header is all that a subject needs:
 *
 *     cc -shared -fPIC mine.c -o mine.so && truestep probe --rule torch.adamw --library ./mine.so
 *
 * The ABI is stable. Fields and constants are only ever added at the end, and every struct that
 * may grow is reached through a pointer. Only truestep_array never changes. */

#ifndef TRUESTEP_SUBJECT_H
#define TRUESTEP_SUBJECT_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* 2 added the fields that give settings and state by name. A subject of ABI 1 still runs. */
#define TRUESTEP_ABI 2

/* Each is one bit, so that a subject can name several. */
#ifndef TRUESTEP_DTYPES /* truestep_kernels.h has the same */
#define TRUESTEP_DTYPES
enum {
  TRUESTEP_FLOAT64 = 1 << 0,
  TRUESTEP_FLOAT32 = 1 << 1,
  TRUESTEP_BFLOAT16 = 1 << 2,
  TRUESTEP_FLOAT16 = 1 << 3
};
#endif

/* What a subject may opt in to. Without any, a request has one contiguous tensor, aligned to 64
 * bytes, with a gradient that is not scaled. */
enum {
  TRUESTEP_GROUPS = 1 << 0,            /* each tensor has its own settings */
  TRUESTEP_MIXED_DTYPES = 1 << 1,      /* and its own dtype */
  TRUESTEP_MISSING_GRADIENTS = 1 << 2, /* it leaves alone a tensor whose grad.data is NULL */
  TRUESTEP_LOSS_SCALING = 1 << 3,      /* it reads grad_scale and overflow */
  TRUESTEP_STRIDES = 1 << 4,           /* it reads each array's strides */
  TRUESTEP_MISALIGNED = 1 << 5,        /* its arrays may be aligned to one element only */
  TRUESTEP_OPTIONS = 1 << 6,           /* it has every option of its rule */
  TRUESTEP_WRITES_GRADIENT = 1 << 7,   /* it may change the gradient, by design */
  TRUESTEP_TENSOR_LISTS = 1 << 8,      /* several tensors, some of them empty */
  TRUESTEP_SHOWS_STATE = 1 << 9,       /* the state arrays hold the rule's state: check them */
  TRUESTEP_LOADS_STATE = 1 << 10       /* and all of it: it can go on from `loaded` ones */
};

typedef struct truestep_array {
  void* data;
  const int64_t* strides; /* in elements, one for each axis */
  int32_t dtype;
} truestep_array;

/* A setting that the rule does not have is 0, except gamma, which is then 1. */
typedef struct truestep_settings {
  double lr, beta1, beta2, eps, eps_root, gamma, weight_decay, momentum, dampening, lr_decay;
  double initial_accumulator, post_decay, beta2_power, min_scale, clip_threshold, min_factored;
  int32_t amsgrad, nesterov, centered, maximize;
  /* Every setting and option by name, a formula's own too. An option is 0 or 1. */
  int32_t count;
  const char* const* names;
  const double* values;
} truestep_settings;

typedef struct truestep_tensor {
  int64_t step; /* the number of this tensor's step; the first is 1 */
  int64_t size; /* the product of its shape */
  int32_t rank;
  const int64_t* shape;
  const truestep_settings* settings;
  truestep_array param, grad;
  /* State, which truestep allocates, starts as the rule says, and keeps between steps. A subject
   * may keep its own instead. row and col are Adafactor's, and NULL where nothing is factored. */
  truestep_array m, v, vmax, buffer, mean, row, col;
  /* All of the rule's state for this tensor by name, a formula's own too, with each one's length.
   */
  int32_t state_count;
  const char* const* state_names;
  const truestep_array* state;
  const int64_t* state_sizes;
} truestep_tensor;

/* 0 if there is no such setting. */
static inline double truestep_setting(const truestep_settings* settings, const char* name) {
  for (int32_t k = 0; k < settings->count; ++k) {
    if (strcmp(settings->names[k], name) == 0) return settings->values[k];
  }
  return 0;
}

/* The state's data, or NULL if the tensor has no such state. */
static inline void* truestep_state(const truestep_tensor* tensor, const char* name) {
  for (int32_t k = 0; k < tensor->state_count; ++k) {
    if (strcmp(tensor->state_names[k], name) == 0) return tensor->state[k].data;
  }
  return NULL;
}

typedef struct truestep_request {
  const char* rule; /* the whole rule string */
  int32_t reset;    /* this is the first request of a fresh optimizer */
  int32_t loaded;   /* the state arrays, and each `step`, come from a checkpoint */
  int32_t overflow; /* change nothing, and do not count this step */
  int32_t count;
  const truestep_tensor* const* tensors;
  double grad_scale;   /* the gradients are this many times too large */
  const char* formula; /* the text of a typed rule, and NULL for a named one */
} truestep_request;

typedef struct truestep_subject {
  uint32_t abi; /* TRUESTEP_ABI */
  const char* name;
  uint32_t dtypes;
  uint32_t features;
  void* context;
  /* Takes one step in place and returns NULL, or says why it does not support the request. */
  const char* (*step)(void* context, const truestep_request* request);
} truestep_subject;

/* A library for --library defines this. */
const truestep_subject* truestep_get_subject(void);

/* Or link libtruestep, and probe a callback in your own process. Returns the command's exit code:
 * 0 pass, 1 fail, 2 bad input, 3 inconclusive, 4 truestep's own failure. `dtype` is a name such as
 * "float32". Unless `report` is NULL it gets text, or JSON if `json` is not 0, for truestep_free.
 */
int truestep_probe(const truestep_subject* subject, const char* rule, const char* dtype, int json,
                   char** report);
void truestep_free(char* report);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
