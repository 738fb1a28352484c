#pragma once

#include <boost/program_options/options_description.hpp>
#include <string>
#include <vector>

namespace tonks {

using Arguments = std::vector<std::string>;

/// One command's options and operands, with --help and errors that say what to type.
class CommandLine {
 public:
  explicit CommandLine(std::string synopsis);

  boost::program_options::options_description_easy_init options() { return options_.add_options(); }

  /// Returns false if help was asked for, and has been printed. Throws a UsageError.
  bool parse(const Arguments& arguments, std::size_t fewest_operands, std::size_t most_operands);

  [[nodiscard]] const Arguments& operands() const { return operands_; }

 private:
  std::string synopsis_;
  boost::program_options::options_description options_{"Options", 100};
  Arguments operands_;
};

}  // namespace tonks
