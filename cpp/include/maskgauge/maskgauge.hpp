// The whole public API.
#pragma once

#include <maskgauge/assignment.hpp>
#include <maskgauge/brats2023.hpp>
#include <maskgauge/cityscapes.hpp>
#include <maskgauge/contrast.hpp>
#include <maskgauge/crop.hpp>
#include <maskgauge/cut.hpp>
#include <maskgauge/detection_scorer.hpp>
#include <maskgauge/distance.hpp>
#include <maskgauge/error_weights.hpp>
#include <maskgauge/file_limits.hpp>
#include <maskgauge/levels.hpp>
#include <maskgauge/matching.hpp>
#include <maskgauge/monitor.hpp>
#include <maskgauge/outlines.hpp>
#include <maskgauge/overlap_table.hpp>
#include <maskgauge/packed_tools.hpp>
#include <maskgauge/png.hpp>
#include <maskgauge/resize.hpp>
#include <maskgauge/rle.hpp>
#include <maskgauge/runtime.hpp>
#include <maskgauge/scorer.hpp>
#include <maskgauge/segmenters.hpp>
#include <maskgauge/shape_filter.hpp>
#include <maskgauge/simulation.hpp>
#include <maskgauge/tracks.hpp>
