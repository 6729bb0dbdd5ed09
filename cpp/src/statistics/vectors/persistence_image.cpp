#include <array>
#include <atomic>

#include "rkpd/vectors.hpp"
#include "simd/image.hpp"
#include "statistics/vectors/normal_tail.hpp"
#include "statistics/vectors/window.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

using simd::ImageKernels;

constexpr std::size_t kMaxPixels = 4096;
constexpr double kMinSigma = 1e-300;  // Its inverse is finite.
constexpr double kMaxSigma = 1e300;
// Just over a pixel at the default resolution. With half of that, classifiers generalised worse.
constexpr double kSigmasPerExtent = 10;
constexpr double kMarginInSigmas = 3;
// Bars whose pixel masses stay in the first-level cache at the usual resolutions.
constexpr std::size_t kBlock = 32;
// Multiplications that are worth a thread's while.
constexpr double kWorkPerTask = 4e6;

double birth_of(Pair bar, const Batch& batch) { return batch.superlevel ? bar.high : bar.low; }

void check_options(const ImageOptions& options) {
  for (const std::size_t pixels : {options.birth_pixels, options.persistence_pixels}) {
    require(pixels >= 1 && pixels <= kMaxPixels, "resolution is ", pixels, "; it must be from 1 to ",
            kMaxPixels);
  }
  const double sigma = options.sigma.value_or(1);
  require(sigma >= kMinSigma && sigma <= kMaxSigma, "sigma is ", sigma, "; it must be from ", kMinSigma,
          " to ", kMaxSigma, ", or left to follow the diagrams");
  check_range(options.birth_range, "birth_range");
  check_range(options.persistence_range, "persistence_range");
  if (const auto& range = options.persistence_range) {
    require(range->upper > 0, "persistence_range ends at ", range->upper, "; it must reach above 0");
  }
}

/// The window and smoothing, without values.
Images choose_window(const DiagramViews& diagrams, const Batch& batch, const ImageOptions& options) {
  Extent births, persistences;
  persistences.add(0);
  for (const DiagramView& diagram : diagrams) {
    for (const Pair bar : diagram[batch.dims[0]]) {
      if (bar.low == bar.high) continue;
      births.add(birth_of(bar, batch));
      persistences.add(bar.persistence());
    }
  }
  const Range birth = options.birth_range.value_or(births.range());
  const Range persistence = options.persistence_range.value_or(persistences.range());
  const double extent = std::max(birth.upper - birth.lower, persistence.upper - persistence.lower);
  const double sigma = options.sigma.value_or(
      std::clamp((extent > 0 ? extent : births.magnitude()) / kSigmasPerExtent, kMinSigma, kMaxSigma));
  const double margin = kMarginInSigmas * sigma;
  // A margin below the rounding of the births would leave the window empty.
  const double birth_margin =
      std::max(margin, std::abs(birth.upper) * std::numeric_limits<double>::epsilon());
  return {{},
          sigma,
          options.birth_range.value_or(Range{birth.lower - birth_margin, birth.upper + birth_margin}),
          options.persistence_range.value_or(Range{0, persistence.upper + margin})};
}

std::size_t round_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// Draws one image after another in its own scratch space.
class Painter {
 public:
  Painter(const Images& window, const Batch& batch, const ImageOptions& options)
      : window_(window),
        batch_(batch),
        options_(options),
        x_(axis(window.birth_range, options.birth_pixels)),
        y_(axis(window.persistence_range, options.persistence_pixels)),
        x_masses_(kBlock * x_.stride + ImageKernels::kPadding),
        y_masses_(kBlock * y_.stride + ImageKernels::kPadding) {}

  void paint(BarSpan bars, double* image) {
    canvas_.assign(x_.stride * y_.stride, 0);
    for (std::size_t begin = 0; begin < bars.size(); begin += kBlock) {
      checkpoint();
      add(bars.subspan(begin, std::min(kBlock, bars.size() - begin)));
    }
    for (std::size_t row = 0; row < options_.birth_pixels; ++row) {
      image = std::copy_n(&canvas_[row * y_.stride], options_.persistence_pixels, image);
    }
  }

 private:
  ImageKernels::Axis axis(Range range, std::size_t pixels) const {
    return {range.lower, (range.upper - range.lower) / pixels, window_.sigma,
            round_up(pixels + 1, ImageKernels::kPadding)};
  }

  void add(BarSpan bars) {
    static const TailPolynomial tail = fit_normal_tail();
    std::array<double, kBlock> births{}, persistences{}, weights{}, ones;
    ones.fill(1);
    for (std::size_t i = 0; i < bars.size(); ++i) {
      if (bars[i].low == bars[i].high) continue;
      births[i] = cut_at_edge(birth_of(bars[i], batch_), window_.birth_range);
      persistences[i] = cut_at_edge(bars[i].persistence(), window_.persistence_range);
      weights[i] = options_.weight == ImageWeight::uniform
                       ? 1
                       : std::min(1.0, persistences[i] / window_.persistence_range.upper);
    }
    const std::size_t count = round_up(bars.size(), ImageKernels::kRowGroup);
    kernels_.integrate(births.data(), weights.data(), count, x_, tail.data(), x_masses_.data());
    kernels_.integrate(persistences.data(), ones.data(), count, y_, tail.data(), y_masses_.data());
    kernels_.add_products(x_masses_.data(), x_.stride, y_masses_.data(), y_.stride, bars.size(),
                          options_.birth_pixels, canvas_.data());
  }

  const ImageKernels& kernels_ = simd::kernels<ImageKernels>();
  const Images& window_;
  const Batch& batch_;
  const ImageOptions& options_;
  ImageKernels::Axis x_, y_;
  std::vector<double> x_masses_, y_masses_, canvas_;
};

}  // namespace

Images persistence_images(const DiagramViews& diagrams, Dimension dim, const ImageOptions& options,
                          const Execution& execution) {
  const ExecutionScope scope(execution);
  check_options(options);
  const Batch batch = check_one_dimension(diagrams, dim);
  Images images = choose_window(diagrams, batch, options);
  if (diagrams.empty()) return images;

  const std::size_t pixels = options.birth_pixels * options.persistence_pixels;
  const double canvases = std::min(diagrams.size(), worker_count());
  require_memory((diagrams.size() + canvases) * pixels * sizeof(double), "the persistence images",
                 "lower the resolution, or pass fewer diagrams");
  images.values = large_vector<double>(diagrams.size() * pixels);

  double work = 0;
  for (const DiagramView& diagram : diagrams) work += (diagram[batch.dims[0]].size() + 1.0) * pixels;
  const std::size_t grain = 1 + kWorkPerTask * diagrams.size() / work;
  const Stage stage("persistence images");
  std::atomic<std::size_t> done = 0;
  parallel_for(diagrams.size(), grain, [&](std::size_t begin, std::size_t end) {
    Painter painter(images, batch, options);
    for (std::size_t index = begin; index < end; ++index) {
      painter.paint(diagrams[index][batch.dims[0]], &images.values[index * pixels]);
    }
    stage.advance(static_cast<double>(done += end - begin) / diagrams.size());
  });
  return images;
}

}  // namespace rkpd
