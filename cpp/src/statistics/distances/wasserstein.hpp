#pragma once

#include "statistics/distances/bottleneck.hpp"

namespace rkpd {

/// A matching of finite bars whose p-norm is within a factor 1 + tol of the least possible.
Partners wasserstein_partners(Bars a, Bars b, double p, double tol);

}  // namespace rkpd
