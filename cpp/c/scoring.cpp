// The distance transform, scores and the confusion matrix, for C.
#include "boundary.hpp"

#include <maskgauge/confusion.hpp>
#include <maskgauge/distance.hpp>
#include <maskgauge/scorer.hpp>

#include <numeric>

using namespace maskgauge;
using namespace maskgauge::c;

struct maskgauge_scorer {
  TableScorer core;
};

struct maskgauge_confusion {
  Confusion core;
};

maskgauge_status maskgauge_edt(const maskgauge_view* mask, const maskgauge_options* options,
                               float* out, maskgauge_error* error) {
  return guarded(error, [&] {
    const AnyView view = to_view(mask, "mask");
    const Options given = to_options(options);
    edt(view, View(&required(out, "out"), view.shape),
        {.spacing = given.spacing, .threads = given.threads});
  });
}

maskgauge_status maskgauge_scorer_new(const char* metrics, int labelled,
                                      const maskgauge_options* options, maskgauge_scorer** scorer,
                                      maskgauge_error* error) {
  return create(scorer, error, [&] {
    const Objects objects = labelled != 0 ? Objects::all() : Objects::binary();
    return TableScorer(Gauge(to_metrics(metrics), to_options(options), objects));
  });
}

void maskgauge_scorer_free(maskgauge_scorer* scorer) { delete scorer; }

size_t maskgauge_scorer_columns(const maskgauge_scorer* scorer) {
  return scorer == nullptr ? 0 : scorer->core.gauge().columns().size();
}

const char* maskgauge_scorer_name(const maskgauge_scorer* scorer, size_t column) {
  return column < maskgauge_scorer_columns(scorer)
             ? scorer->core.gauge().columns()[column].name.c_str()
             : nullptr;
}

maskgauge_status maskgauge_scorer_update(maskgauge_scorer* scorer, const maskgauge_view* reference,
                                         const maskgauge_view* prediction,
                                         const maskgauge_view* valid, maskgauge_rows* rows,
                                         maskgauge_error* error) {
  return guarded(error, [&] {
    const Table& table =
        required(scorer, "scorer")
            .core.push(to_view(reference, "reference"), to_view(prediction, "prediction"),
                       {.valid = to_optional_view(valid, "valid")});
    if (rows != nullptr) {
      *rows = {table.size(), table.labels.data(), table.values.data()};
    }
  });
}

maskgauge_status maskgauge_scorer_end_sequence(maskgauge_scorer* scorer, maskgauge_error* error) {
  return guarded(error, [&] { required(scorer, "scorer").core.end_sequence(); });
}

maskgauge_status maskgauge_scorer_summary(const maskgauge_scorer* scorer, double* means,
                                          maskgauge_error* error) {
  return guarded(error, [&] {
    std::ranges::copy(required(scorer, "scorer").core.summary().means, &required(means, "means"));
  });
}

maskgauge_status maskgauge_confusion_new(int64_t classes, const maskgauge_options* options,
                                         maskgauge_confusion** confusion, maskgauge_error* error) {
  return create(confusion, error, [&] {
    constexpr Index most = Index{1} << 24;
    if (classes < 1 || classes > most) {
      throw std::invalid_argument("classes is " + std::to_string(classes) + "; give 1 to 2^24");
    }
    std::vector<Label> labels(static_cast<std::size_t>(classes));
    std::iota(labels.begin(), labels.end(), 0);
    Options given = to_options(options);
    return Confusion(std::move(labels), std::move(given.ignore), given.threads);
  });
}

void maskgauge_confusion_free(maskgauge_confusion* confusion) { delete confusion; }

maskgauge_status maskgauge_confusion_update(maskgauge_confusion* confusion,
                                            const maskgauge_view* reference,
                                            const maskgauge_view* prediction,
                                            maskgauge_error* error) {
  return guarded(error, [&] {
    required(confusion, "confusion")
        .core.update(to_view(reference, "reference"), to_view(prediction, "prediction"));
  });
}

maskgauge_status maskgauge_confusion_summary(const maskgauge_confusion* confusion, int64_t* matrix,
                                             maskgauge_class_means* means, maskgauge_error* error) {
  return guarded(error, [&] {
    const Confusion& core = required(confusion, "confusion").core;
    if (matrix != nullptr) {
      const Index classes = std::ssize(core.classes());
      core.matrix(View(matrix, {classes, classes}));
    }
    if (means != nullptr) {
      const ConfusionSummary found = core.summary();
      *means = {found.miou, found.mean_dice, found.mean_accuracy, found.pixel_accuracy,
                found.fwiou};
    }
  });
}
