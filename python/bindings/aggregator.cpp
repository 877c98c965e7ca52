#include "columns.hpp"
#include "gauge.hpp"

#include <maskgauge/aggregator.hpp>

namespace maskgauge::python {
namespace {

using Kinds = std::vector<std::pair<bool, std::string>>;

template <class T> const T* column_data(const Numbers<T>& column, py::ssize_t rows) {
  if (column.ndim() != 1 || column.size() != rows) {
    throw py::value_error("the columns differ in length");
  }
  return column.data();
}

/// Scores that are stored by column, and read by row.
struct ScoreColumns {
  ScoreColumns(const Kinds& kinds, const std::vector<Numbers<double>>& values, py::ssize_t rows) {
    for (const auto& [higher, name] : kinds) {
      const auto unit = std::ranges::find(unit_names, name) - unit_names.begin();
      if (unit == std::ssize(unit_names)) {
        throw py::value_error("there is no unit " + name);
      }
      data.push_back(column_data(values.at(data.size()), rows));
      columns.push_back({"", higher ? Better::higher : Better::lower, static_cast<Unit>(unit)});
    }
  }
  void append_row(py::ssize_t row, std::vector<double>& out) const {
    for (const double* column : data) {
      out.push_back(column[row]);
    }
  }
  [[nodiscard]] py::list split(const std::vector<double>& rows) const {
    py::list out;
    for (std::size_t column = 0; column < data.size(); ++column) {
      out.append(column_of<double>(rows, column, data.size()));
    }
    return out;
  }

  std::vector<Column> columns;
  std::vector<const double*> data;
};

py::tuple object_means(const Kinds& kinds, const std::vector<Numbers<double>>& values,
                       const Numbers<Index>& sequence, const Numbers<Label>& label,
                       const Numbers<std::uint8_t>& counted, const Numbers<std::uint8_t>& spurious,
                       const Numbers<double>& diagonal) {
  constexpr py::ssize_t rows_at_once = 1024;
  const py::ssize_t size = sequence.size();
  const ScoreColumns scores(kinds, values, size);
  const Index* owners = column_data(sequence, size);
  ObjectMeans means(scores.columns);
  Table rows;
  Table objects;
  std::vector<Index> sequences;
  for (py::ssize_t first = 0, end = 0; first < size; first = end) {
    rows.values.clear();
    for (; end < std::min(size, first + rows_at_once) && owners[end] == owners[first]; ++end) {
      scores.append_row(end, rows.values);
    }
    const auto copy = [&](const auto& from, auto& to) {
      const auto* data = column_data(from, size);
      to.assign(data + first, data + end);
    };
    copy(label, rows.labels);
    copy(counted, rows.counted);
    copy(spurious, rows.spurious);
    copy(diagonal, rows.diagonals);
    means.add(rows);
    if (end < size && owners[end] == owners[first]) {
      continue;
    }
    for (const auto& [own_label, object] : means.state()) {
      sequences.push_back(owners[first]);
      objects.labels.push_back(own_label);
      objects.frames.push_back(object.frames);
      objects.spurious.push_back(object.spurious && object.frames > 0 ? 1 : 0);
      for (std::size_t column = 0; column < object.sums.size(); ++column) {
        objects.values.push_back(object.mean(column));
      }
    }
    means.clear();
  }
  return py::make_tuple(column_of<Index>(sequences), column_of<Label>(objects.labels),
                        column_of<Index>(objects.frames), column_of<bool>(objects.spurious),
                        scores.split(objects.values));
}

/// Replaces each part with the merger of all the others.
void leave_each_out(std::vector<Aggregator>& parts, const Aggregator& nothing) {
  std::vector<Aggregator> after(parts.size(), nothing);
  for (std::size_t index = parts.size(); index-- > 1;) {
    after[index - 1] = parts[index];
    after[index - 1].merge(after[index]);
  }
  Aggregator before = nothing;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    after[index].merge(before);
    before.merge(parts[index]);
  }
  parts = std::move(after);
}

py::list aggregate(const Kinds& kinds, const std::vector<Numbers<double>>& values,
                   const Numbers<double>& presence, const Numbers<std::uint8_t>& spurious,
                   const Numbers<Index>& group, const Numbers<Index>& sequences,
                   const std::vector<double>& absent, bool leave_out) {
  const py::ssize_t size = group.size();
  const ScoreColumns scores(kinds, values, size);
  const double* presences = column_data(presence, size);
  const std::uint8_t* flags = column_data(spurious, size);
  const Index* groups = column_data(group, size);
  const Aggregator nothing(scores.columns);
  std::vector<Aggregator> parts(static_cast<std::size_t>(sequences.size()), nothing);
  const Index* counts = sequences.data();
  for (Aggregator& part : parts) {
    part.add_sequences(*counts++);
  }
  std::vector<double> row;
  for (py::ssize_t index = 0; index < size; ++index) {
    if (groups[index] >= 0 && presences[index] > 0) {
      row.clear();
      scores.append_row(index, row);
      parts.at(static_cast<std::size_t>(groups[index]))
          .add_object(row, presences[index], flags[index] != 0);
    }
  }
  if (leave_out) {
    leave_each_out(parts, nothing);
  }
  std::vector<double> means;
  for (const Aggregator& part : parts) {
    std::ranges::copy(part.means(absent), std::back_inserter(means));
  }
  return scores.split(means);
}

py::tuple add_up(const std::vector<Numbers<Label>>& keys, const Numbers<double>& values) {
  Pool::Key key{};
  if (values.ndim() != 2 || keys.size() > key.size()) {
    throw py::value_error("a pool takes rows of values, under at most four keys");
  }
  const py::ssize_t size = values.shape(0);
  const auto width = static_cast<std::size_t>(values.shape(1));
  std::vector<const Label*> parts;
  parts.reserve(keys.size());
  for (const Numbers<Label>& column : keys) {
    parts.push_back(column_data(column, size));
  }
  Pool pool(Pool::Kind::counts, width);
  const double* row = values.data();
  for (py::ssize_t index = 0; index < size; ++index, row += width) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
      key.at(part) = parts[part][index];
    }
    pool.add(key, {row, width});
  }
  std::vector<Label> distinct;
  py::array_t<double> sums({pool.state().size(), width});
  double* out = sums.mutable_data();
  for (const auto& [own_key, sum] : pool.state()) {
    distinct.insert(distinct.end(), own_key.begin(), own_key.end());
    out = std::ranges::copy(sum, out).out;
  }
  py::list columns;
  for (std::size_t part = 0; part < keys.size(); ++part) {
    columns.append(column_of<Label>(distinct, part, key.size()));
  }
  return py::make_tuple(columns, sums);
}

const Topic aggregator_topic([](py::module_& module) {
  module.def("object_means", object_means);
  module.def("aggregate", aggregate);
  module.def("add_up", add_up);
});

} // namespace
} // namespace maskgauge::python
