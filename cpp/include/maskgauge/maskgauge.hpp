// The whole public API.
#pragma once

#include <maskgauge/distance.hpp>
#include <maskgauge/runtime.hpp>
#include <maskgauge/scorer.hpp>
