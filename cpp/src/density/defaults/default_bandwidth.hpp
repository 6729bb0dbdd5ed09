#pragma once

#include "density/defaults/survey.hpp"

namespace rkpd {

/// The Gaussian bandwidth that smooths most while the cloud's gaps stay open. See docs/defaults.md.
double default_bandwidth(const Survey& survey);

}  // namespace rkpd
