/* Calls all of the C interface on a made-up clip. It checks the errors itself, and prints the
 * numbers in hexadecimal, for tests/test_embedding.py to compare with Python's. */
#include <maskgauge/maskgauge.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 6, HEIGHT = 48, WIDTH = 70, PADDED = 80, CLASSES = 3 };

static maskgauge_error error;
static uint8_t truth[HEIGHT][PADDED], found[HEIGHT][WIDTH], image[HEIGHT][WIDTH][3];
static int32_t classes[2][HEIGHT][WIDTH];
static float flow[HEIGHT][WIDTH][2];

static const maskgauge_view reference = {truth, MASKGAUGE_UINT8, 2, {HEIGHT, WIDTH}, {PADDED, 1}};
static const maskgauge_view prediction = {found, MASKGAUGE_BOOL, 2, {HEIGHT, WIDTH}, {0}};
static const maskgauge_view picture = {image, MASKGAUGE_UINT8, 3, {HEIGHT, WIDTH, 3}, {0}};
static const maskgauge_view motion = {flow, MASKGAUGE_FLOAT32, 3, {HEIGHT, WIDTH, 2}, {0}};
static const maskgauge_view labels[2] = {{classes[0], MASKGAUGE_INT32, 2, {HEIGHT, WIDTH}, {0}},
                                         {classes[1], MASKGAUGE_INT32, 2, {HEIGHT, WIDTH}, {0}}};

static void expect(int holds, int line) {
  if (!holds) {
    fprintf(stderr, "line %d: %s\n", line, error.message);
    abort();
  }
}

#define CHECK(condition) expect(condition, __LINE__)
#define OK(call) CHECK((call) == MASKGAUGE_OK)
#define REFUSED(words, call)                                                                       \
  CHECK((call) == MASKGAUGE_BAD_INPUT && strstr(error.message, words) != NULL)

static void show(const char* name, double value) { printf("%s %a\n", name, value); }

static int in_disc(int y, int x, int radius) { return y * y + x * x < radius * radius; }

static void draw(int t) {
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      truth[y][x] = in_disc(y - 22, x - 25 - 2 * t, 14) ? 255 : 0;
      found[y][x] = (uint8_t)in_disc(y - 21, x - 24 - 2 * t, 11 + 5 * (t % 2));
      for (int channel = 0; channel < 3; ++channel) {
        const int texture = ((x + 20 - 2 * t) * (7 + channel) + y * 13) % 100;
        image[y][x][channel] = (uint8_t)(texture + (truth[y][x] ? 40 * channel : 0));
      }
      flow[y][x][0] = 2;
      classes[0][y][x] = y < 4 ? 255 : truth[y][x] ? 1 + (x > 30) : 0;
      classes[1][y][x] = found[y][x] ? 1 + (x > 33) : 0;
    }
  }
}

static void score(const char* metrics, int labelled, const maskgauge_options* options) {
  maskgauge_scorer* scorer = NULL;
  maskgauge_rows rows;
  double means[64];
  OK(maskgauge_scorer_new(metrics, labelled, options, &scorer, &error));
  const size_t columns = maskgauge_scorer_columns(scorer);
  CHECK(columns <= 64 && maskgauge_scorer_name(scorer, columns) == NULL);
  for (int t = 0; t < FRAMES; ++t) {
    draw(t);
    REFUSED("shape", maskgauge_scorer_update(scorer, &reference, &picture, NULL, &rows, &error));
    OK(maskgauge_scorer_update(scorer, labelled ? &labels[0] : &reference,
                               labelled ? &labels[1] : &prediction, NULL, &rows, &error));
    CHECK(rows.count == (labelled ? 2U : 1U) && rows.labels[0] == 1);
    for (size_t column = 0; column < columns && !labelled; ++column) {
      show(maskgauge_scorer_name(scorer, column), rows.values[column]);
    }
  }
  OK(maskgauge_scorer_end_sequence(scorer, &error));
  OK(maskgauge_scorer_summary(scorer, means, &error));
  for (size_t column = 0; column < columns; ++column) {
    show("mean", means[column]);
  }
  maskgauge_scorer_free(scorer);
}

static void count_classes(const maskgauge_options* options) {
  maskgauge_confusion* confusion = NULL;
  int64_t matrix[CLASSES * CLASSES];
  maskgauge_class_means means;
  OK(maskgauge_confusion_new(CLASSES, options, &confusion, &error));
  for (int t = 0; t < FRAMES; ++t) {
    draw(t);
    OK(maskgauge_confusion_update(confusion, &labels[0], &labels[1], &error));
  }
  classes[1][9][9] = 17;
  REFUSED("17", maskgauge_confusion_update(confusion, &labels[0], &labels[1], &error));
  OK(maskgauge_confusion_summary(confusion, matrix, &means, &error));
  for (int cell = 0; cell < CLASSES * CLASSES; ++cell) {
    show("matrix", (double)matrix[cell]);
  }
  show("miou", means.miou);
  maskgauge_confusion_free(confusion);
}

static void track(double gain) {
  maskgauge_filter* filter = NULL;
  maskgauge_monitor* monitor = NULL;
  static uint8_t steadied[HEIGHT * WIDTH];
  static float distances[HEIGHT * WIDTH];
  OK(maskgauge_filter_new(gain, &filter, &error));
  OK(maskgauge_monitor_new(&monitor, &error));
  for (int t = 0; t < FRAMES; ++t) {
    maskgauge_risk risk;
    double beta = 0;
    draw(t);
    OK(maskgauge_filter_update(filter, &prediction, &picture, &motion, steadied, &error));
    OK(maskgauge_monitor_update(monitor, &prediction, &picture, &motion, &risk, &error));
    OK(maskgauge_contrast(&picture, &prediction, 5, NULL, &beta, &error));
    OK(maskgauge_edt(&reference, NULL, distances, &error));
    show("risk", risk.risk);
    show("beta", beta);
    for (int pixel = 0; pixel < HEIGHT * WIDTH; ++pixel) {
      show("filtered", steadied[pixel]);
      show("edt", distances[pixel]);
    }
  }
  maskgauge_filter_free(filter);
  maskgauge_monitor_free(monitor);
}

static void refuse(void) {
  maskgauge_scorer* scorer = NULL;
  maskgauge_filter* filter = NULL;
  maskgauge_view odd = reference;
  float out = 0;
  REFUSED("choose from", maskgauge_scorer_new("overlap,", 0, NULL, &scorer, &error));
  REFUSED("tolerance", maskgauge_scorer_new("surface:width=1", 0, NULL, &scorer, &error));
  REFUSED("1x", maskgauge_scorer_new("surface:tolerance=1x", 0, NULL, &scorer, &error));
  CHECK(scorer == NULL && maskgauge_scorer_new("", 0, NULL, &scorer, NULL) == MASKGAUGE_BAD_INPUT);
  REFUSED("NULL", maskgauge_scorer_new(NULL, 0, NULL, NULL, &error));
  REFUSED("scorer", maskgauge_scorer_update(NULL, &reference, &reference, NULL, NULL, &error));
  REFUSED("gain", maskgauge_filter_new(2, &filter, &error));
  REFUSED("out is NULL", maskgauge_edt(&reference, NULL, NULL, &error));
  odd.rank = 4;
  REFUSED("rank 4", maskgauge_edt(&odd, NULL, &out, &error));
  odd.rank = 2;
  odd.shape[0] = -1;
  REFUSED("mask", maskgauge_edt(&odd, NULL, &out, &error));
  odd.shape[0] = 1;
  odd.data = NULL;
  REFUSED("mask", maskgauge_edt(&odd, NULL, &out, &error));
  maskgauge_scorer_free(NULL);
}

int main(void) {
  const int64_t ignore = 255;
  const maskgauge_options options = {{1, 2.5}, &ignore, 1, 2};
  score("overlap, perceptual:normalization=paper,surface:tolerance=2:pooled=true", 0, NULL);
  score(NULL, 1, &options);
  count_classes(&options);
  track(-1);
  track(0.5);
  refuse();
  return 0;
}
