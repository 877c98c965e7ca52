// The Bayesian segmenter: likelihoods, smoothed posteriors, then the larger of the two.
#pragma once

#include <maskgauge/simulation.hpp>

namespace maskgauge {

struct BayesianOptions {
  /// The two classes without noise. The noise is estimated from each image, and added to both.
  Scene scene{};
  /// The deviation of the Gaussian that smooths the posterior, in pixels, from 0 to 100.
  double smoothing = 2;
  /// Whether lines and cracks that stand out from the noise are spared the smoothing.
  bool keep_thin = true;
};

/// Throws std::invalid_argument for options that no image could be segmented with.
void check_options(const BayesianOptions& options);

/// Writes the smoothed posterior of the object, under equal priors, for a grey 2D image.
void bayesian_posterior(const AnyView& image, const View<float>& out,
                        const BayesianOptions& options = {});

/// Writes where that posterior is above a half.
void bayesian_mask(const AnyView& image, const View<bool>& out,
                   const BayesianOptions& options = {});

} // namespace maskgauge
