// Finds the loop of a ring that is buried in uniform clutter.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <random>
#include <vector>

#include <rkpd/density.hpp>

int main() {
  std::mt19937 random(0);
  std::uniform_real_distribution<double> angle(0, 2 * std::numbers::pi);
  std::normal_distribution<double> radius(1, 0.05);
  std::uniform_real_distribution<double> clutter(-2, 2);

  std::vector<double> coordinates;
  for (int i = 0; i < 1000; ++i) {
    const double t = angle(random);
    const double r = radius(random);
    coordinates.insert(coordinates.end(), {r * std::cos(t), r * std::sin(t)});
  }
  for (int i = 0; i < 400; ++i) coordinates.insert(coordinates.end(), {clutter(random), clutter(random)});

  const rkpd::Density density = rkpd::robust_kde(rkpd::Points{coordinates, 2});
  const rkpd::Diagram diagram = density.diagram();

  const double peak = diagram[0].front().high;
  const auto is_prominent = [&](rkpd::Pair bar) { return bar.persistence() > peak / 5; };
  std::cout << "bandwidth: " << density.bandwidth() << "\n"
            << "share rejected: " << density.rejected_share() << "\n"
            << "prominent loops: " << std::ranges::count_if(diagram[1], is_prominent) << "\n";
}
