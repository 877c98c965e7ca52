/* maskgauge for C99, and for every language that can call C. Link libmaskgauge_c.
 *
 * A call that can fail returns a status, and writes a message into `error` unless that is NULL. It
 * then leaves its handle as it was. No exception crosses this boundary. A handle is for one thread
 * at a time, and distinct handles are independent. Nothing that a view points to is kept. */
#ifndef MASKGAUGE_H
#define MASKGAUGE_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(MASKGAUGE_C_EXPORTS)
#define MASKGAUGE_API __declspec(dllexport)
#elif defined(__GNUC__)
#define MASKGAUGE_API __attribute__((visibility("default")))
#else
#define MASKGAUGE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(performance-enum-size): C has only int enums. */
typedef enum maskgauge_status {
  MASKGAUGE_OK,
  MASKGAUGE_BAD_INPUT,
  MASKGAUGE_OUT_OF_MEMORY,
  MASKGAUGE_FAILED
} maskgauge_status;

enum maskgauge_type {
  MASKGAUGE_UINT8,
  MASKGAUGE_UINT16,
  MASKGAUGE_UINT32,
  MASKGAUGE_UINT64,
  MASKGAUGE_INT8,
  MASKGAUGE_INT16,
  MASKGAUGE_INT32,
  MASKGAUGE_INT64,
  MASKGAUGE_FLOAT16,
  MASKGAUGE_FLOAT32,
  MASKGAUGE_FLOAT64,
  MASKGAUGE_BOOL
};
/* NOLINTEND(performance-enum-size) */

typedef struct maskgauge_error {
  char message[512];
} maskgauge_error;

/* An array in the caller's memory, outermost axis first. A colour image is (H, W, channels). */
typedef struct maskgauge_view {
  const void* data;
  int32_t type; /* a maskgauge_type */
  int32_t rank; /* 1 to 3 */
  int64_t shape[3];
  int64_t strides[3]; /* in bytes; all 0 for row-major without padding */
} maskgauge_view;

/* NULL, or all zeros, gives the defaults. A call reads only the members that concern it. */
typedef struct maskgauge_options {
  double spacing[3];     /* for each axis, or one for all; the rest 0 */
  const int64_t* ignore; /* the reference's values that are not scored */
  size_t ignore_count;
  int32_t threads; /* 0 is 1, and -1 is all usable CPUs */
} maskgauge_options;

/* Each `out` below is row-major without padding, and has room for the shape of the mask. */

/* The exact distance from each non-zero pixel to the nearest zero. */
MASKGAUGE_API maskgauge_status maskgauge_edt(const maskgauge_view* mask,
                                             const maskgauge_options* options, float* out,
                                             maskgauge_error* error);

/* Bhattacharyya's beta between an image's pixels inside a mask and those within `margin` pixels
 * outside it, or with a margin of 0 all the others. */
MASKGAUGE_API maskgauge_status maskgauge_contrast(const maskgauge_view* image,
                                                  const maskgauge_view* mask, double margin,
                                                  const maskgauge_options* options, double* beta,
                                                  maskgauge_error* error);

/* ---- Scores of a stream of frames ---- */

typedef struct maskgauge_scorer maskgauge_scorer;

/* A frame's scores. They belong to the scorer, and hold until its next update. */
typedef struct maskgauge_rows {
  size_t count;
  const int64_t* labels;
  const double* values; /* a row for each label, with a column for each score */
} maskgauge_rows;

/* `metrics` names families and their parameters, as in "overlap,surface:tolerance=2". NULL is
 * overlap and perceptual. With `labelled` 0 the masks are binary; else each value is an object. */
MASKGAUGE_API maskgauge_status maskgauge_scorer_new(const char* metrics, int labelled,
                                                    const maskgauge_options* options,
                                                    maskgauge_scorer** scorer,
                                                    maskgauge_error* error);
MASKGAUGE_API void maskgauge_scorer_free(maskgauge_scorer* scorer);
MASKGAUGE_API size_t maskgauge_scorer_columns(const maskgauge_scorer* scorer);
/* A score's name, such as "iou"; NULL past the last column. */
MASKGAUGE_API const char* maskgauge_scorer_name(const maskgauge_scorer* scorer, size_t column);
/* Scores the next frame. `valid`, a mask of the pixels to score, and `rows` may be NULL. */
MASKGAUGE_API maskgauge_status maskgauge_scorer_update(
    maskgauge_scorer* scorer, const maskgauge_view* reference, const maskgauge_view* prediction,
    const maskgauge_view* valid, maskgauge_rows* rows, maskgauge_error* error);
/* The next frame starts a new sequence. Call it after each of a set of unrelated images. */
MASKGAUGE_API maskgauge_status maskgauge_scorer_end_sequence(maskgauge_scorer* scorer,
                                                             maskgauge_error* error);
/* Writes a mean for each column: over frames, and then over objects. */
MASKGAUGE_API maskgauge_status maskgauge_scorer_summary(const maskgauge_scorer* scorer,
                                                        double* means, maskgauge_error* error);

/* ---- The confusion matrix of a data set ---- */

typedef struct maskgauge_confusion maskgauge_confusion;

typedef struct maskgauge_class_means {
  double miou, mean_dice, mean_accuracy, pixel_accuracy, fwiou;
} maskgauge_class_means;

/* The classes are 0 to `classes` - 1. */
MASKGAUGE_API maskgauge_status maskgauge_confusion_new(int64_t classes,
                                                       const maskgauge_options* options,
                                                       maskgauge_confusion** confusion,
                                                       maskgauge_error* error);
MASKGAUGE_API void maskgauge_confusion_free(maskgauge_confusion* confusion);
MASKGAUGE_API maskgauge_status maskgauge_confusion_update(maskgauge_confusion* confusion,
                                                          const maskgauge_view* reference,
                                                          const maskgauge_view* prediction,
                                                          maskgauge_error* error);
/* `matrix` gets a row of `classes` counts for each class of the reference. Either may be NULL. */
MASKGAUGE_API maskgauge_status maskgauge_confusion_summary(const maskgauge_confusion* confusion,
                                                           int64_t* matrix,
                                                           maskgauge_class_means* means,
                                                           maskgauge_error* error);

/* ---- Steadying a mask, and its risk without a reference ----
 * `flow` is the optical flow from the frame before to this one: (H, W, 2) floats, x then y. It may
 * be NULL on a first frame. */

typedef struct maskgauge_filter maskgauge_filter;

/* With a negative `gain`, the default filter. Else the paper's, at that fixed gain, which needs no
 * image and no flow. */
MASKGAUGE_API maskgauge_status maskgauge_filter_new(double gain, maskgauge_filter** filter,
                                                    maskgauge_error* error);
MASKGAUGE_API void maskgauge_filter_free(maskgauge_filter* filter);
/* Writes the filtered mask as 0 and 1. */
MASKGAUGE_API maskgauge_status maskgauge_filter_update(maskgauge_filter* filter,
                                                       const maskgauge_view* mask,
                                                       const maskgauge_view* image,
                                                       const maskgauge_view* flow, uint8_t* out,
                                                       maskgauge_error* error);

typedef struct maskgauge_monitor maskgauge_monitor;

/* The risk and the parts that it is the mean of. Each is from 0 to 1, and higher is worse. */
typedef struct maskgauge_risk {
  double risk, unsteadiness, beta, drift, fragmentation;
} maskgauge_risk;

MASKGAUGE_API maskgauge_status maskgauge_monitor_new(maskgauge_monitor** monitor,
                                                     maskgauge_error* error);
MASKGAUGE_API void maskgauge_monitor_free(maskgauge_monitor* monitor);
MASKGAUGE_API maskgauge_status maskgauge_monitor_update(
    maskgauge_monitor* monitor, const maskgauge_view* mask, const maskgauge_view* image,
    const maskgauge_view* flow, maskgauge_risk* risk, maskgauge_error* error);

#ifdef __cplusplus
}
#endif

#endif
