#pragma once

#include <boost/program_options/options_description.hpp>
#include <string>
#include <vector>

namespace tonks {

using Arguments = std::vector<std::string>;

/// The options and operands of one command. Provides --help, and error messages that show the correct usage.
class CommandLine {
 public:
  explicit CommandLine(std::string synopsis);

  boost::program_options::options_description_easy_init options() { return options_.add_options(); }

  /// Returns false after it has printed the help for --help. Throws a UsageError.
  bool parse(const Arguments& arguments, std::size_t fewest_operands, std::size_t most_operands);

  [[nodiscard]] const Arguments& operands() const { return operands_; }

 private:
  std::string synopsis_;
  boost::program_options::options_description options_{"Options", 100};
  Arguments operands_;
};

}  // namespace tonks
