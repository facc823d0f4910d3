// Assertions for the C tests.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                                              \
  do {                                                                                                                 \
    if (!(condition)) {                                                                                                \
      fprintf(stderr, "%s:%d: %s: not true: %s (last error: %s)\n", __FILE__, __LINE__, __func__, #condition,          \
              backcast_last_error());                                                                                  \
      exit(EXIT_FAILURE);                                                                                              \
    }                                                                                                                  \
  } while (0)

// The call must leave a new message that holds these words.
#define EXPECT_MESSAGE(call, words)                                                                                    \
  do {                                                                                                                 \
    backcast_clear_last_error();                                                                                       \
    call;                                                                                                              \
    EXPECT(strstr(backcast_last_error(), words));                                                                      \
  } while (0)
