#include "simd/kernels/vector.hpp"
