// The one-to-one assignment of rows to columns with the largest total weight.
#pragma once

#include <maskgauge/view.hpp>

#include <span>
#include <vector>

namespace maskgauge {

/// An entry of a sparse matrix. Entries that are not listed weigh zero.
struct Candidate {
  Index row = 0;
  Index column = 0;
  double weight = 0; ///< finite, and not negative
};

/// The places in `candidates` of the chosen pairs that weigh more than zero, ascending. Candidates
/// come in any order, and name each pair once at most.
///
/// The method is the shortest augmenting path of Crouse, "On implementing 2D rectangular assignment
/// algorithms" (2016). Of several best assignments it gives the one that SciPy's
/// `linear_sum_assignment(-weights)` gives for the dense `rows` by `columns` matrix, so empty rows
/// and columns matter to ties. Memory follows rows + columns + candidates, and a row's search
/// visits only the candidates that compete with it.
std::vector<std::size_t> best_assignment(Index rows, Index columns,
                                         std::span<const Candidate> candidates);

} // namespace maskgauge
