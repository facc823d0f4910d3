// A program that links the static library still gets the C library's maths. It needs glibc.

#define _GNU_SOURCE
#include "scene.h"
#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>

static void *libm;

// Compares the bits and the errno of a function as it was linked with those of libm's own, also outside its domain.
#define EXPECT_LIBMS(type, function, ...)                                                                              \
  do {                                                                                                                 \
    __typeof__(function) *volatile linked = function, *own;                                                            \
    EXPECT((*(void **)&own = dlsym(libm, #function)));                                                                 \
    for (int step = -1000; step <= 1000; step++) {                                                                     \
      type x = (type)step / 37;                                                                                        \
      errno = 0;                                                                                                       \
      type expected = own(__VA_ARGS__);                                                                                \
      int expected_errno = errno;                                                                                      \
      errno = 0;                                                                                                       \
      type found = linked(__VA_ARGS__);                                                                                \
      EXPECT(errno == expected_errno && memcmp(&found, &expected, sizeof found) == 0);                                 \
    }                                                                                                                  \
  } while (0)

static void maths_gives_libms_bits_and_errno(void) {
  EXPECT_LIBMS(double, cbrt, x);
  EXPECT_LIBMS(float, cbrtf, x);
  EXPECT_LIBMS(double, sqrt, x);
  EXPECT_LIBMS(float, sqrtf, x);
  EXPECT_LIBMS(double, fmod, 5, x);
  EXPECT_LIBMS(float, fmodf, 5, x);
  EXPECT_LIBMS(double, fdim, 1.7e308, x * 1e306);
  EXPECT_LIBMS(double, fma, x, x, 0.1);
  EXPECT_LIBMS(double, rint, x);
}

static void the_root_of_a_negative_number_is_a_domain_error(void) {
  volatile double negative = -1;
  errno = 0;
  EXPECT(isnan(sqrt(negative)) && errno == EDOM);
}

int main(void) {
  EXPECT((libm = dlopen(LIBM_SO, RTLD_NOW)));
  void (*const tests[])(void) = {maths_gives_libms_bits_and_errno, the_root_of_a_negative_number_is_a_domain_error};
  return run_tests(tests, COUNT(tests));
}
