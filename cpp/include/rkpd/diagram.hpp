#pragma once

#include <cstddef>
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

/// Immutable, and cheap to copy.
class Diagram {
 public:
  /// `pairs[k]` holds dimension k, in any order. Bars of length zero are dropped.
  Diagram(const std::vector<std::vector<Pair>>& pairs, bool superlevel);

  /// Most persistent first.
  std::span<const Pair> operator[](std::size_t dim) const;
  /// The dimensions held are 0 to dims() - 1.
  std::size_t dims() const;
  bool superlevel() const;
  std::vector<double> births(std::size_t dim) const;
  std::vector<double> deaths(std::size_t dim) const;

  /// The bars for which keep(dim, bar) holds. They can still be located.
  Diagram select(const std::function<bool(std::size_t, Pair)>& keep) const;

  /// Compares the direction and the bars.
  bool operator==(const Diagram& other) const;

  /// The bars and what they came from. The type is private to the library.
  struct Contents;
  explicit Diagram(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}
  const Contents& contents() const { return *contents_; }

 private:
  std::shared_ptr<const Contents> contents_;
};

}  // namespace rkpd
