#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Properties are seeded. A failure prints the RC_PARAMS that replay it; others try other cases.
  ::setenv("RC_PARAMS", "seed=1", 0);  // NOLINT(concurrency-mt-unsafe): no thread has started
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
