/* A stand-in for a simulation: a disc with a spiral wave, archived every 0.1 M. Run it as `spiral ARCHIVE END_TIME`.
 * A second run with a later end continues the archive. */
#include <math.h>
#include <slowlight.h>
#include <stdio.h>
#include <stdlib.h>

enum { N1 = 32, N2 = 16, N3 = 16 };

static const slowlight_grid grid = {.coordinates = "mks",
                                    .spin = 0.5,
                                    .hslope = 0.3,
                                    .cells = {N1, N2, N3},
                                    .start = {0.5, 0, 0},
                                    .step = {3.0 / N1, 1.0 / N2, 2 * M_PI / N3},
                                    .gamma = 13.0 / 9};

static float primitives[8][N3][N2][N1];

static void advance_to(double time) {
  for (int k = 0; k < N3; ++k) {
    for (int j = 0; j < N2; ++j) {
      for (int i = 0; i < N1; ++i) {
        const double r = exp(grid.start[0] + (i + 0.5) * grid.step[0]);
        const double height = (j + 0.5) * grid.step[1] - 0.5;
        const double omega = pow(r, -1.5);
        const double rho = exp(-20 * height * height) / r * (1.5 + cos(2 * (k * grid.step[2] - omega * time)));
        const double values[8] = {rho, 0.2 * rho / r, -0.3 / (r * r), 0, omega, 0.02 * height / (r * r),
                                  0,   0.1 / (r * r)};
        for (int channel = 0; channel < 8; ++channel) {
          primitives[channel][k][j][i] = (float)values[channel];
        }
      }
    }
  }
}

static int fail(void) {
  fprintf(stderr, "error: %s\n", slowlight_error());
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: spiral ARCHIVE END_TIME\n");
    return 2;
  }
  slowlight_writer* writer = slowlight_open(argv[1], &grid, NULL);
  if (!writer) {
    return fail();
  }
  for (int step = 0; step / 10.0 <= strtod(argv[2], NULL); ++step) {
    const double time = step / 10.0;
    advance_to(time);
    if (time > slowlight_last_time(writer) && slowlight_append(writer, time, &primitives[0][0][0][0]) != 0) {
      return fail();
    }
  }
  return slowlight_close(writer) != 0 ? fail() : 0;
}
