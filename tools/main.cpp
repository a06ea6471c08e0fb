#include <algorithm>
#include <clocale>

#include "cli/help.h"
#include "input/readers.h"
#include "run/worker.h"

extern "C" {
GST_PLUGIN_STATIC_DECLARE(cudaspectral);
}

namespace spectral::tool {
namespace {

int print(const std::string& words) {
  write_all(STDOUT_FILENO, words, "standard output");
  return kDone;
}

const Job& job_named(const std::string& name) {
  Names names;
  for (const Job* job : jobs()) {
    if (job->name == name) return *job;
    names.emplace_back(job->name);
  }
  throw UsageError(name + " is no job: use one of " + joined(names));
}

int run_command(std::span<char*> words) {
  require_usage(!words.empty(), "name a job: `cudaspectral --help` lists them");
  const std::string first = words[0];
  if (first == "--version") return print(text("cudaspectral ", VERSION, "\n"));
  if (first == "--help" || first == "-h") return print(general_help());
  std::setlocale(LC_COLLATE, "");
  Console::hold_signals();
  gst_init(nullptr, nullptr);
  // The plugin that this was linked to, whichever others are installed.
  GST_PLUGIN_STATIC_REGISTER(cudaspectral);
  spectral::set_picture_reader(read_picture_table);
  if (first == "--man") return print(man_page());
  if (first == "--completion") return print(completion_script());
  if (first == "help") return print(words.size() > 1 ? job_help(job_named(words[1])) : general_help());
  const Job& job = job_named(first);
  const Arguments arguments = read_arguments(job, words);
  if (arguments.has("help")) return print(job_help(job));
  if (job.run == nullptr) return run_tasks(arguments);
  require_usage(arguments.inputs.empty(), job.name, " takes no input");
  return print(job.run());
}

}  // namespace
}  // namespace spectral::tool

int main(int count, char** words) {
  using namespace spectral::tool;
  try {
    return run_command({words + 1, words + count});
  } catch (const ReaderGone&) {
    return kSignalled + SIGPIPE;
  } catch (const std::exception& error) {
    print_error(error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? kBadUsage : kFailed;
  }
}
