#include "families/laplace/tile_model.hpp"

#include "base/buffer.hpp"
#include "base/kernels/dispatch.hpp"
#include "families/laplace/kernels/laplace.hpp"

namespace maskgauge::detail::laplace {
namespace {

constexpr std::size_t influence_width = (inside_nodes + 31) / 32 * 32;

// The nodes of a smooth side that stay unknowns: the nearest to Chebyshev's points of degree 8.
constexpr std::array<std::size_t, 9> knots{0, 1, 3, 5, 8, 11, 13, 15, 16};
static_assert(knots.back() == side_nodes);

/// For each node of a side, the weight of each knot in Lagrange's formula.
constexpr auto interpolation = [] {
  std::array<std::array<double, knots.size()>, side_nodes> weights{};
  for (std::size_t node = 0; node < side_nodes; ++node) {
    for (std::size_t knot = 0; knot < knots.size(); ++knot) {
      double numerator = 1;
      double denominator = 1;
      for (const std::size_t other : knots) {
        if (other != knots[knot]) {
          numerator *= static_cast<double>(node) - static_cast<double>(other);
          denominator *= static_cast<double>(knots[knot]) - static_cast<double>(other);
        }
      }
      weights[node][knot] = numerator / denominator;
    }
  }
  return weights;
}();

/// Calls visit(unknown, weight) for each unknown that a node of the ring is interpolated from.
template <class Visit> void for_each_knot(std::size_t node, Visit visit) {
  const std::size_t along = node % side_nodes;
  for (std::size_t knot = 0; knot < knots.size(); ++knot) {
    visit((node - along + knots[knot]) % ring_nodes, interpolation[along][knot]);
  }
}

/// The inside comes first in the matrix, since it is eliminated.
Index row_of(std::size_t node) { return static_cast<Index>((node + inside_nodes) % tile_nodes); }

void join_cells(const PerFace<double>& conductance, const Conductances& matrix) {
  const double total = 2 * (conductance[west] + conductance[north]);
  for (std::size_t i = 0; i < side_nodes; ++i) {
    for (std::size_t j = 0; j < side_nodes; ++j) {
      const PerFace<Index> rows{row_of(tile_node(i, j)), row_of(tile_node(i + 1, j + 1)),
                                row_of(tile_node(i, j + 1)), row_of(tile_node(i + 1, j))};
      for (std::size_t from = 0; from < face_count; ++from) {
        for (std::size_t to = 0; to < face_count; ++to) {
          matrix.column(rows[from])[rows[to]] += conductance[from] * conductance[to] / total;
        }
      }
    }
  }
}

/// Back-substitution, for a unit value at each node of the ring in turn.
std::vector<double> influence_from(const Conductances& matrix, const std::vector<double>& weights) {
  std::vector<std::array<double, ring_nodes>> values(inside_nodes);
  std::vector<double> influence(ring_nodes * influence_width);
  for (std::size_t pivot = inside_nodes; pivot-- > 0;) {
    const double* weight = weights.data() + matrix.weights(static_cast<Index>(pivot));
    std::array<double, ring_nodes> sum{};
    std::copy_n(weight + inside_nodes - pivot - 1, ring_nodes, sum.begin());
    // In row-major order, a node is joined to no inside node more than a row ahead.
    for (std::size_t row = pivot + 1; row < std::min(pivot + side_nodes + 1, inside_nodes); ++row) {
      for (std::size_t node = 0; node < ring_nodes; ++node) {
        sum[node] += weight[row - pivot - 1] * values[row][node];
      }
    }
    values[pivot] = sum;
    for (std::size_t node = 0; node < ring_nodes; ++node) {
      influence[node * influence_width + pivot] = sum[node];
    }
  }
  return influence;
}

} // namespace

void TileModel::prepare(const PerFace<double>& conductance) {
  if (conductance == conductance_) {
    return;
  }
  conductance_ = {};
  couplings_ = {};
  Buffer<double> memory;
  Conductances matrix{nullptr, tile_nodes};
  matrix.values = memory.reserve(matrix.size() + Conductances::row_block);
  std::fill_n(matrix.values, matrix.size() + Conductances::row_block, 0.0);
  join_cells(conductance, matrix);
  std::vector<double> weights(
      static_cast<std::size_t>(matrix.weights(inside_nodes) + Conductances::row_block));
  kernels<LaplaceKernels>().eliminate(matrix, inside_nodes, weights.data());
  influence_ = influence_from(matrix, weights);

  ring_matrix_.assign(ring_nodes * ring_nodes, 0);
  for (std::size_t from = 0; from < ring_nodes; ++from) {
    for (std::size_t to = from + 1; to < ring_nodes; ++to) {
      const double joined = matrix.column(row_of(from))[row_of(to)];
      ring_matrix_[from * ring_nodes + to] = ring_matrix_[to * ring_nodes + from] = joined;
      ring_matrix_[from * ring_nodes + from] -= joined;
      ring_matrix_[to * ring_nodes + to] -= joined;
    }
  }
  conductance_ = conductance;
}

bool TileModel::is_unknown(std::size_t node, SmoothSides smooth) {
  return node < ring_nodes &&
         ((smooth >> (node / side_nodes) & 1) == 0 ||
          std::find(knots.begin(), knots.end(), node % side_nodes) != knots.end());
}

const TileModel::Coupling& TileModel::coupling(SmoothSides smooth) {
  if (!couplings_[smooth].unknowns.empty()) {
    return couplings_[smooth];
  }
  // Galerkin's method: each interpolated node hands its row and its column to the knots.
  Coupling made;
  std::vector<double> matrix = ring_matrix_;
  for (std::size_t node = 0; node < ring_nodes; ++node) {
    if (is_unknown(node, smooth)) {
      made.unknowns.push_back(static_cast<std::uint8_t>(node));
      continue;
    }
    for_each_knot(node, [&](std::size_t knot, double weight) {
      for (std::size_t other = 0; other < ring_nodes; ++other) {
        matrix[knot * ring_nodes + other] += weight * matrix[node * ring_nodes + other];
      }
      for (std::size_t other = 0; other < ring_nodes; ++other) {
        matrix[other * ring_nodes + knot] += weight * matrix[other * ring_nodes + node];
      }
    });
  }
  for (std::size_t from = 0; from < made.unknowns.size(); ++from) {
    for (std::size_t to = 0; to < from; ++to) {
      made.conductances.push_back(matrix[made.unknowns[from] * ring_nodes + made.unknowns[to]]);
    }
  }
  return couplings_[smooth] = std::move(made);
}

void TileModel::fill(std::span<const Id, tile_nodes> ids, SmoothSides smooth,
                     Shares* shares) const {
  std::array<double, 2 * ring_nodes> ring;
  for (std::size_t node = 0; node < ring_nodes; ++node) {
    if (!is_unknown(node, smooth)) {
      Shares sum;
      for_each_knot(node, [&](std::size_t knot, double part) { sum.add(part, shares[ids[knot]]); });
      shares[ids[node]] = sum;
    }
    ring[2 * node] = shares[ids[node]].u;
    ring[2 * node + 1] = shares[ids[node]].rest;
  }
  std::array<double, 2 * influence_width> inside;
  kernels<LaplaceKernels>().blend(influence_.data(), ring_nodes, influence_width, ring.data(),
                                  inside.data());
  for (std::size_t node = 0; node < inside_nodes; ++node) {
    shares[ids[ring_nodes + node]] = {inside[node], inside[influence_width + node]};
  }
}

} // namespace maskgauge::detail::laplace
