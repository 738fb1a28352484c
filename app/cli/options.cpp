#include "app/cli/options.hpp"

#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <iostream>

#include "core/base/error.hpp"
#include "io/text/strings.hpp"

namespace tonks {

namespace po = boost::program_options;

CommandLine::CommandLine(std::string synopsis) : synopsis_(std::move(synopsis)) {}

bool CommandLine::parse(const Arguments& arguments, std::size_t fewest_operands, std::size_t most_operands) {
  options()("help,h", "print this help");
  const auto refuse = [&](const std::string& cause) {
    return UsageError(fmt::format("{}\nUsage: {}", printable(cause), synopsis_));
  };
  try {
    // Abbreviations are not allowed, because a new option could make an abbreviation ambiguous.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed = po::command_line_parser(arguments).options(options_).style(style).run();
    operands_ = po::collect_unrecognized(parsed.options, po::include_positional);
    po::variables_map values;
    po::store(parsed, values);
    if (values.count("help") > 0) {
      std::cout << "Usage: " << synopsis_ << "\n\n" << options_;
      return false;
    }
    po::notify(values);
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const auto& option : options_.options()) known.push_back("--" + option->long_name());
    const std::string given = split(error.get_option_name(), '=').front();
    throw refuse(fmt::format("unknown option '{}'. {}", given,
                             is_typo(given, nearest(given, known))
                                 ? fmt::format("Did you mean '{}'?", nearest(given, known))
                                 : fmt::format("Use {}.", alternatives(known))));
  } catch (const po::error& error) {
    throw refuse(fmt::format("{}.", error.what()));
  }
  if (operands_.size() < fewest_operands) throw refuse("an argument is missing.");
  if (operands_.size() > most_operands) {
    throw refuse(fmt::format("unexpected argument '{}'. A value with spaces goes in quotes.",
                             operands_[most_operands]));
  }
  return true;
}

}  // namespace tonks
