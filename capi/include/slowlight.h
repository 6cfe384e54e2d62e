/* Appends the states of a running simulation to a slowlight archive, so that dense dumps never reach the disk. */
#ifndef SLOWLIGHT_H
#define SLOWLIGHT_H

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C */

/* A grid on Kerr-Schild coordinates that is uniform in (x1 = ln r, x2, x3 = phi), as KHARMA's and iharm's are. */
typedef struct slowlight_grid {
  const char* coordinates; /* "eks", "mks", "fmks" or "wks"; the parameters of the others are ignored */
  double spin;
  double hslope;                                           /* mks and fmks */
  double mks_smooth, poly_xt, poly_alpha, fmks_zero_point; /* fmks; the zero point is usually start[0] */
  double lin_frac, smoothness;                             /* wks */
  int cells[3];
  double start[3], step[3]; /* of the grid's edge, without ghost zones */
  double gamma;             /* the adiabatic index */
} slowlight_grid;

/* Zero, or NULL, gives the default of `slowlight encode`. */
typedef struct slowlight_options {
  const char* profile;
  int gop;
  double bound;
  int threads;
} slowlight_options;

typedef struct slowlight_writer slowlight_writer;

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

/* Begins an archive in the folder `path`, or continues one. `options` may be NULL. Returns NULL on failure. */
slowlight_writer* slowlight_open(const char* path, const slowlight_grid* grid, const slowlight_options* options);

/* `primitives` are rho, u, three velocities and three field components, as [8][x3][x2][x1]. They are copied. Times, in
 * GM/c^3, must rise. Each GOP is on disk when the call that fills it returns. Returns 0 on success. */
int slowlight_append(slowlight_writer* writer, double time, const float* primitives);

/* The time of the last state, or minus infinity. A restarted simulation leaves out the states up to it. */
double slowlight_last_time(const slowlight_writer* writer);

/* Writes the states that wait, and frees the writer even if that fails. Returns 0 if every state that was taken is on
 * disk; otherwise the error gives the times of those that were dropped. */
int slowlight_close(slowlight_writer* writer);

/* The problem, cause and remedy of this thread's last failure. */
const char* slowlight_error(void);

#ifdef __cplusplus
}
#endif

#endif
