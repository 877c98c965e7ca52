# cython: language_level=3, boundscheck=False, wraparound=False
"""Calls the core in loops that do not hold the GIL."""

from libc.stdint cimport uint8_t
from libcpp.memory cimport unique_ptr
from libcpp.vector cimport vector

cimport maskgauge as mg

ctypedef const uint8_t[:, :, :] Frames


cdef mg.Input frame(Frames frames, Py_ssize_t t) noexcept nogil:
    return mg.view(&frames[t, 0, 0], mg.dims(frames.shape[1], frames.shape[2]),
                   mg.dims(frames.strides[1], frames.strides[2]))


cdef mg.Output[float] plane(float[:, :, :] maps, Py_ssize_t t) noexcept nogil:
    return mg.output(&maps[t, 0, 0], mg.dims(maps.shape[1], maps.shape[2]),
                     mg.dims(maps.strides[1], maps.strides[2]))


def qualities(Frames references, Frames predictions):
    assert references.shape[0] == predictions.shape[0]
    cdef mg.Scorer scorer
    cdef mg.Scores scores
    cdef vector[double] found
    cdef Py_ssize_t t
    with nogil:
        for t in range(references.shape[0]):
            scores = scorer.update(frame(references, t), frame(predictions, t))
            found.push_back(scores.perceptual.value().quality)
    return found


def label_summary(Frames references, Frames predictions, Frames valid):
    cdef mg.Perceptual perceptual
    perceptual.normalization = mg.Normalization.paper
    cdef mg.Metrics metrics
    metrics.perceptual = perceptual
    metrics.surface.emplace()
    cdef mg.Options options
    options.spacing = mg.spacing(1, 2.5)
    cdef mg.LabelScorer scorer = mg.LabelScorer(metrics, options)
    cdef mg.FrameOptions each
    cdef Py_ssize_t t
    with nogil:
        for t in range(references.shape[0]):
            each.valid = frame(valid, t)
            scorer.update(frame(references, t), frame(predictions, t), each)
    cdef mg.Summary summary = scorer.summary()
    return {
        scorer.gauge().columns()[t].name.decode(): mean for t, mean in enumerate(summary.means)
    }


def distances(Frames masks, float[:, :, :] out):
    cdef Py_ssize_t t
    with nogil:
        for t in range(masks.shape[0]):
            mg.edt(frame(masks, t), plane(out, t))


def filtered(Frames masks, Frames images, float[:, :, :] out):
    """Writes the probabilities, and returns each image's contrast over its mask."""
    cdef unique_ptr[mg.ShapeFilter] shapes
    shapes.reset(new mg.ShapeFilter(0.4))
    cdef mg.FilterInputs inputs
    cdef vector[double] contrasts
    cdef Py_ssize_t t
    with nogil:
        for t in range(masks.shape[0]):
            inputs.image = frame(images, t)
            shapes.get().update(frame(masks, t), inputs).write_probability(plane(out, t))
            contrasts.push_back(mg.bhattacharyya(frame(images, t), frame(masks, t)))
    return contrasts


def followed(Frames masks, Frames images, const float[:, :, :] flow, float[:, :, :] out):
    """Writes the default filter's probabilities, a frame ahead, and returns both monitors' risks."""
    cdef mg.ShapeFilter shapes
    cdef mg.Monitor monitor
    cdef mg.LabelMonitor labels
    cdef mg.FilterInputs inputs
    cdef mg.FilterStep last, step
    cdef vector[double] risks
    cdef Py_ssize_t t
    with nogil:
        inputs.flow = mg.view(&flow[0, 0, 0], mg.dims(flow.shape[0], flow.shape[1], 2),
                              mg.dims(flow.strides[0], flow.strides[1], flow.strides[2]))
        for t in range(masks.shape[0]):
            inputs.image = frame(images, t)
            step = shapes.update(frame(masks, t), inputs)
            if t > 0:
                last.revised(step).write_probability(plane(out, t - 1))
            last = step
            risks.push_back(monitor.update(frame(masks, t), inputs).risk)
            risks.push_back(labels.update(frame(masks, t), inputs)[1].risk)
        last.write_probability(plane(out, masks.shape[0] - 1))
    return risks
