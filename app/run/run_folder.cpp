#include "app/run/run_folder.hpp"

#include "app/run/result_files.hpp"
#include "app/run/room.hpp"
#include "io/output/folder.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

const fs::path& created(const fs::path& folder) {
  create_output_folder(folder);
  return folder;
}

/// The names under which a run that resumes at `step` may keep its former tables.
std::vector<std::string> backup_names(const Problem& problem, i64 step) {
  std::vector<std::string> names{TableFile::backup_path(kHistoryFile, step)};
  for (const std::string& name : ResultFiles::planned(problem)) {
    if (name.ends_with(".csv")) names.push_back(TableFile::backup_path(name, step));
  }
  return names;
}

}  // namespace

RunFolder::RunFolder(const RunOptions& options)
    : options_(options), path_(created(options.output)), lock_(path_) {}

void RunFolder::claim(Deck& deck, const Resumption& from) {
  if (from.checkpoint) resumed_ = from.step;
  const Results results = resumed_                                ? Results::keep
                          : options_.overwrite || options_.resume ? Results::remove
                                                                  : Results::refuse;
  copies_ = claim_folder(path_, ResultFiles::planned(deck.problem), results, deck.files);
  if (lock_.warning()) deck.warnings.push_back(*lock_.warning());
  add_size_warnings(deck, path_);
}

void RunFolder::open(const Deck& deck, RunRecord& record) {
  if (resumed_) {
    record.files = recorded_files(path_ / kRecordFile);
    backups_ = backup_names(deck.problem, *resumed_);
  }
  for (const NamedFile* file : copies_) record.add_file(file->copy);
  for (const std::string& name : ResultFiles::planned(deck.problem)) {
    if (name.starts_with(kTrackFolder) || name.starts_with(kImpactFolder) || name == kCycleFile)
      record.add_file(name);
  }
  close(record, "running");
}

void RunFolder::store(const Deck& deck) {
  reserved_space_.emplace(path_);
  if (resumed_) drop_checkpoints(path_, *resumed_);
  for (const NamedFile* file : copies_) write_file(path_ / file->copy, file->text, true);
  write_file(path_ / kDeckFile, deck.resolved, true);
}

void RunFolder::close(RunRecord& record, const char* status) {
  reserved_space_.reset();
  record.status = status;
  for (const std::string& backup : backups_) {
    if (fs::exists(path_ / backup)) record.add_file(backup);
  }
  write_run_record(path_ / kRecordFile, record);
}

void RunFolder::record_failure(RunRecord& record) {
  reserved_space_.reset();
  fs::create_directories(path_);
  if (!lock_.is_replaced() || fs::is_empty(path_)) close(record, "failed");
}

}  // namespace tonks
