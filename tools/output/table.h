#pragma once

#include "output/output.h"
#include "steps/peaks/table.h"

namespace spectral::tool {

// CSV or JSON Lines as peakenc writes them, cell by cell.
class Table {
 public:
  Table(Output& output, Names columns);

  void add(Column::Kind kind, double value);
  void add_number(std::string_view digits);
  // A word that needs no escapes in either format.
  void add_word(const std::string& word) { add_number(is_csv_ ? word : '"' + word + '"'); }
  void flush();

 private:
  Output& output_;
  bool is_csv_;
  Names columns_;
  std::size_t column_ = 0;
  std::string lines_;
};

}  // namespace spectral::tool
