# The C++ core for Cython. Everything here works without the GIL, and raises ValueError for bad
# input. The headers document each name, and docs/cpp.md says how to build.

from libc.stdint cimport int64_t, uint8_t
from libcpp cimport bool
from libcpp.map cimport map
from libcpp.optional cimport optional
from libcpp.string cimport string
from libcpp.vector cimport vector


cdef extern from * namespace "maskgauge::cython" nogil:
    """
    #include <maskgauge/maskgauge.hpp>

    // Cython has no braced lists, and default-constructs every variable.
    namespace maskgauge::cython {
    template <class... T> Dims dims(T... values) { return {static_cast<Index>(values)...}; }
    template <class... T> Spacing spacing(T... values) { return {static_cast<double>(values)...}; }

    struct Input : AnyView {
      Input() : Input(View<const bool>(nullptr, {})) {}
      explicit Input(const AnyView& view) : AnyView(view) {}
    };
    template <class T> struct Output : View<T> {
      Output() : View<T>(nullptr, {}) {}
      using View<T>::View;
    };

    template <class T> Input view(const T* data, const Dims& shape, const Dims& byte_strides) {
      return Input({data, ElementType::of<T>(), shape, byte_strides});
    }
    template <class T> Output<T> output(T* data, const Dims& shape, Dims byte_strides) {
      for (std::size_t axis = 0; axis < byte_strides.size(); ++axis) {
        byte_strides[axis] /= static_cast<Index>(sizeof(T));
      }
      return {data, shape, byte_strides};
    }
    } // namespace maskgauge::cython
    """
    cppclass Dims "maskgauge::Dims":
        size_t size()
        int64_t& operator[](size_t)

    cppclass Spacing "maskgauge::Spacing":
        pass

    cppclass Input:
        pass

    cppclass Output[T]:
        pass

    Dims dims(int64_t)
    Dims dims(int64_t, int64_t)
    Dims dims(int64_t, int64_t, int64_t)
    Spacing spacing(double)
    Spacing spacing(double, double)
    Spacing spacing(double, double, double)

    # Strides are in bytes, as a memoryview gives them.
    Input view[T](const T* data, Dims shape, Dims strides)
    Output[T] output[T](T* data, Dims shape, Dims strides)


cdef extern from * namespace "maskgauge" nogil:
    # Distance transforms

    cppclass EdtOptions:
        Spacing spacing
        bool squared
        int threads

    cppclass SignedDistanceOptions:
        Spacing spacing
        int threads

    void edt(Input mask, Output[float] out) except +
    void edt(Input mask, Output[float] out, EdtOptions) except +
    void signed_distance(Input mask, Output[float] out) except +
    void signed_distance(Input mask, Output[float] out, SignedDistanceOptions) except +

    # Score families

    cppclass Overlap:
        pass

    cppclass OverlapScores:
        int64_t tp, fp, fn, tn
        double iou, dice, precision, recall

    enum class Normalization(uint8_t):
        object
        paper

    cppclass Perceptual:
        double alpha_p, alpha_n, alpha_t
        Normalization normalization
        double reach

    cppclass PerceptualScores:
        double weighted_error, accuracy, weighted_accuracy, zeta, weighted_zeta
        double quality, frame_quality, flicker

    cppclass Sobolev:
        double alpha
        optional[double] band

    cppclass SobolevScores:
        double sobolev

    cppclass Laplace:
        pass

    cppclass LaplaceScores:
        double laplace_mean, laplace_max
        int64_t laplace_unmatched

    cppclass Boundary:
        double tolerance

    cppclass BoundaryScores:
        double boundary_f

    cppclass BoundaryIou:
        double width

    cppclass BoundaryIouScores:
        double boundary_iou

    cppclass Surface:
        double tolerance
        bool pooled, weighted, balanced
        map[int64_t, double] tolerances

    cppclass SurfaceScores:
        double hausdorff, hd95, assd, nsd

    cppclass Volume:
        pass

    cppclass VolumeScores:
        double reference_volume, prediction_volume, volume_difference, volume_similarity

    cppclass Matte:
        pass

    cppclass MatteScores:
        double sad, mad, mse, dtssd, grad, conn

    cppclass MatteDifference:
        pass

    cppclass MatteDifferenceScores:
        double sad, mad, mse, dtssd

    cppclass Saliency:
        bool rescale

    cppclass SaliencyScores:
        double mae, s_measure, weighted_f, max_f, mean_f, adaptive_f, max_e, mean_e, adaptive_e

    cppclass Metrics:
        optional[Overlap] overlap
        optional[Perceptual] perceptual
        optional[Sobolev] sobolev
        optional[Laplace] laplace
        optional[Boundary] boundary
        optional[BoundaryIou] boundary_iou
        optional[Surface] surface
        optional[Volume] volume
        optional[Matte] matte
        optional[MatteDifference] matte_difference
        optional[Saliency] saliency

    cppclass Scores:
        optional[OverlapScores] overlap
        optional[PerceptualScores] perceptual
        optional[SobolevScores] sobolev
        optional[LaplaceScores] laplace
        optional[BoundaryScores] boundary
        optional[BoundaryIouScores] boundary_iou
        optional[SurfaceScores] surface
        optional[VolumeScores] volume
        optional[MatteScores] matte
        optional[MatteDifferenceScores] matte_difference
        optional[SaliencyScores] saliency

    # Scoring

    cppclass Options:
        Spacing spacing
        vector[int64_t] ignore
        int threads

    cppclass FrameOptions:
        optional[Input] valid
        optional[int64_t] frame

    cppclass Column:
        string name

    cppclass Gauge:
        const vector[Column]& columns()

    cppclass Summary:
        vector[double] means
        vector[int64_t] infinite
        int64_t objects, frames

    cppclass Ledger:
        Gauge& gauge()
        void end_sequence() except +
        void reset() except +
        void merge(Ledger& other) except +
        Summary summary() except +

    cppclass Scorer(Ledger):
        Scorer() except +
        Scorer(Metrics) except +
        Scorer(Metrics, Options) except +
        Scores update(Input reference, Input prediction) except +
        Scores update(Input reference, Input prediction, FrameOptions) except +

    cppclass LabelScores:
        int64_t label
        Scores scores

    cppclass LabelScorer(Ledger):
        LabelScorer() except +
        LabelScorer(Metrics) except +
        LabelScorer(Metrics, Options) except +
        vector[LabelScores] update(Input reference, Input prediction) except +
        vector[LabelScores] update(Input reference, Input prediction, FrameOptions) except +

    Scores score(Input reference, Input prediction) except +
    Scores score(Input reference, Input prediction, Metrics) except +
    Scores score(Input reference, Input prediction, Metrics, Options) except +

    # Contrast

    cppclass ContrastOptions:
        optional[double] margin
        optional[int64_t] bins
        int threads

    double bhattacharyya(Input image, Input mask) except +
    double bhattacharyya(Input image, Input mask, ContrastOptions) except +

    # The shape filter. Without a gain it is the default filter, which needs an image and a flow.

    cppclass GainSchedule:
        GainSchedule(double gain) except +
        GainSchedule(vector[double] contrasts, vector[double] gains) except +
        GainSchedule(vector[double] contrasts, vector[double] gains, ContrastOptions) except +

    cppclass FilterOptions:
        double k21, k22
        int64_t patience

    cppclass FilterInputs:
        optional[Input] image
        optional[Input] flow

    cppclass Vector2:
        double x, y

    cppclass FilterStep:
        double gain, contrast
        Vector2 position, velocity
        void write_mask(Output[uint8_t] out) except +
        void write_probability(Output[float] out) except +
        void write_deformation(Output[float] out) except +
        FilterStep revised(FilterStep& next) except +

    cppclass ShapeFilter:
        ShapeFilter() except +
        ShapeFilter(double gain) except +
        ShapeFilter(double gain, FilterOptions) except +
        ShapeFilter(GainSchedule& gain) except +
        ShapeFilter(GainSchedule& gain, FilterOptions) except +
        FilterStep update(Input measurement) except +
        FilterStep update(Input measurement, FilterInputs) except +
        FilterStep coast() except +
        FilterStep coast(FilterInputs) except +
        void reset() except +

    # The monitor, which takes the default filter's inputs

    cppclass Risk:
        double risk, unsteadiness, beta, drift, fragmentation
        bool vanished

    cppclass Monitor:
        Monitor() except +
        Risk update(Input mask, FilterInputs) except +
        void reset() except +

    cppclass LabelMonitor:
        LabelMonitor() except +
        map[int64_t, Risk] update(Input labels, FilterInputs) except +
        void reset() except +
