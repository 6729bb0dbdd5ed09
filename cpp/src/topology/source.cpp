#include "topology/source.hpp"

#include <chrono>
#include <stdexcept>

#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/loops.hpp"
#include "topology/representatives.hpp"

namespace rkpd {

std::vector<double> DiagramSource::rows_of(std::span<const Origin> origins,
                                           const std::function<void(Origin, double*)>& locate) const {
  std::vector<double> rows = large_vector<double>(origins.size() * dim());
  parallel_for(origins.size(), kCheapGrain / 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) locate(origins[i], &rows[i * dim()]);
  });
  return rows;
}

namespace topology {

LatticeSource::LatticeSource(Persistence& persistence)
    : lattice_(persistence.lattice),
      cells_(std::move(persistence.cells)),
      max_dim_(persistence.bars.size() - 1) {}

LatticeSource::~LatticeSource() = default;

Cell LatticeSource::node(std::size_t k, Origin origin, End end) const {
  const bool dies = end == End::death && origin.death != kNoCell;
  const CriticalCell critical = dies ? cells_[k + 1][origin.death] : cells_[k][origin.birth];
  return lattice().vertex(critical.cell, critical.corner);
}

std::vector<double> LatticeSource::locations(std::size_t k, std::span<const Origin> origins, End end) const {
  return rows_of(origins, [&](Origin origin, double* row) { place(node(k, origin, end), row); });
}

LatticeSource::Turn::Turn(const LatticeSource& source) : holder_(source.holder_) {
  const std::thread::id self = std::this_thread::get_id();
  for (std::thread::id other; !holder_.compare_exchange_strong(other, self); other = {}) {
    require(other != self,
            "this diagram is busy with the call that is reporting progress; ask again after it returns");
    checkpoint();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

const Terrain& LatticeSource::terrain() const {
  if (!terrain_) {
    auto terrain = std::make_unique<const Terrain>(field(), max_dim_);
    if (terrain->gradient.cells != cells_) throw std::logic_error("the function's values did not repeat");
    terrain_ = std::move(terrain);
  }
  return *terrain_;
}

std::vector<Cell> LatticeSource::cycle(std::size_t k, Origin origin) const {
  if (k == 0) return {node(0, origin, End::birth)};
  if (!representatives_) representatives_ = std::make_unique<Representatives>(terrain());
  return k == 1 ? ridge_loop(terrain(), *representatives_, origin) : representatives_->cycle(k, origin);
}

}  // namespace topology
}  // namespace rkpd
