#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "rkpd/diagram.hpp"
#include "topology/persistence.hpp"
#include "topology/terrain.hpp"

namespace rkpd {

enum class End { birth, death };

/// What a diagram's origins refer to. Diagrams on different threads may share it.
class DiagramSource {
 public:
  virtual ~DiagramSource() = default;

  /// The coordinates in a location.
  virtual std::size_t dim() const = 0;
  /// One row for each origin of a bar of dimension k.
  virtual std::vector<double> locations(std::size_t k, std::span<const Origin> origins, End end) const = 0;

 protected:
  /// The rows that locate(origin, row) writes.
  std::vector<double> rows_of(std::span<const Origin> origins,
                              const std::function<void(Origin, double*)>& locate) const;
};

namespace topology {

class Representatives;

/// A source that keeps the critical cells. Values are many times larger, so it gets them again when needed.
class LatticeSource : public DiagramSource {
 public:
  /// Takes the cells from `persistence`, and leaves its bars.
  explicit LatticeSource(Persistence& persistence);
  ~LatticeSource() override;

  /// The node at which a cell enters. A bar that no cell kills is given its birth node for both ends.
  Cell node(std::size_t k, Origin origin, End end) const;
  std::vector<double> locations(std::size_t k, std::span<const Origin> origins, End end) const override;

  const Lattice& lattice() const { return *lattice_; }
  /// Writes a node's `dim()` coordinates.
  virtual void place(Cell node, double* location) const = 0;

  /// The sole use of what a source computes on demand. A mutex would not do: the wait must be interruptible,
  /// and a progress callback can call back in on the holder's own thread, which is refused.
  class Turn {
   public:
    explicit Turn(const LatticeSource& source);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { holder_ = std::thread::id(); }

   private:
    std::atomic<std::thread::id>& holder_;
  };

  /// These two need a turn.
  const Terrain& terrain() const;
  /// The k-cells of a cycle that is born and dies with the bar. A loop's edges come in order.
  std::vector<Cell> cycle(std::size_t k, Origin origin) const;

 private:
  virtual Field field() const = 0;

  std::shared_ptr<const Lattice> lattice_;
  PerDimension<CriticalCell> cells_;
  std::size_t max_dim_;
  mutable std::atomic<std::thread::id> holder_;
  mutable std::unique_ptr<const Terrain> terrain_;
  mutable std::unique_ptr<Representatives> representatives_;
};

}  // namespace topology
}  // namespace rkpd
