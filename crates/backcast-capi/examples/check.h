// How the C examples deal with errors.

#include <backcast/backcast.h>
#include <stdio.h>
#include <stdlib.h>

// Ends the program at an error, and passes any other status on.
static BackcastStatus check(BackcastStatus status) {
  if (status < 0) {
    fprintf(stderr, "backcast: %s\n", backcast_last_error());
    exit(EXIT_FAILURE);
  }
  return status;
}
