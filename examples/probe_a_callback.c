/* Probes the subject of adamw.c in this process, through libtruestep. */

#include <stdio.h>

#include "truestep_subject.h"

int main(void) {
  char* report = NULL;
  const int code = truestep_probe(truestep_get_subject(), "torch.adamw", "float32", 0, &report);
  fputs(report, stdout);
  truestep_free(report);
  return code;
}
