#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace rkpd {

/// The two ends of a bar: (birth, death) in a sublevel diagram, (death, birth) in a superlevel one.
struct Pair {
  double low;
  double high;

  double persistence() const { return high - low; }
  bool operator==(const Pair&) const = default;
};

/// What a diagram was computed from. The functions of rkpd/features.hpp read it.
class DiagramSource;

class Diagram {
 public:
  /// `pairs[k]` holds dimension k, in any order. Bars of length zero are dropped.
  Diagram(std::vector<std::vector<Pair>> pairs, bool superlevel);

  /// Most persistent first.
  std::span<const Pair> operator[](std::size_t dim) const;
  /// The dimensions held are 0 to dims() - 1.
  std::size_t dims() const { return pairs_.size(); }
  bool superlevel() const { return superlevel_; }
  std::vector<double> births(std::size_t dim) const;
  std::vector<double> deaths(std::size_t dim) const;

  /// The bars for which keep(dim, bar) holds. They can still be located.
  Diagram select(const std::function<bool(std::size_t, Pair)>& keep) const;

  /// Compares the direction and the bars.
  bool operator==(const Diagram& other) const {
    return superlevel_ == other.superlevel_ && pairs_ == other.pairs_;
  }

  // The rest is for the library's own use.

  /// A bar's two critical cells, as its source numbers them.
  struct Origin {
    std::uint32_t birth;
    std::uint32_t death;
  };

  Diagram(std::vector<std::vector<Pair>> pairs, bool superlevel, std::vector<std::vector<Origin>> origins,
          std::shared_ptr<const DiagramSource> source);
  std::span<const Origin> origins(std::size_t dim) const { return origins_.at(dim); }
  const std::shared_ptr<const DiagramSource>& source() const { return source_; }
  bool is_selection() const { return is_selection_; }

 private:
  std::vector<double> ends(std::size_t dim, double Pair::* end) const;

  std::vector<std::vector<Pair>> pairs_;
  bool superlevel_;
  std::vector<std::vector<Origin>> origins_;
  std::shared_ptr<const DiagramSource> source_;
  bool is_selection_ = false;
};

}  // namespace rkpd
