#include "run/tasks.h"

#include <filesystem>

#include "file_names.h"

namespace spectral::tool {
namespace {

bool is_folder(const std::string& name) {
  return is_path(name) && g_file_test(name.c_str(), G_FILE_TEST_IS_DIR) != FALSE;
}
bool is_picture(const std::string& name) { return is_path(name) && kind_of(name) == FileKind::picture; }

bool is_sound(const std::string& name) {
  return name == "mic" || (is_path(name) && kind_of(name) != FileKind::picture && kind_of(name) != FileKind::video &&
                           kind_of(name) != FileKind::unknown);
}

bool names_folder(const std::string& output) {
  if (output == "-" || output.ends_with('/') || is_folder(output)) return output != "-";
  return extension_of(output).empty() && access(output.c_str(), F_OK) != 0;
}

// As a pattern gives them, by their bytes or in the user's locale.
bool is_in_order_of_names(const Names& names) {
  const auto collates_before = [](const std::string& a, const std::string& b) {
    return std::strcoll(a.c_str(), b.c_str()) < 0;
  };
  return std::ranges::is_sorted(names) || std::ranges::is_sorted(names, collates_before);
}

std::string without_digits(const std::string& name) {
  const std::filesystem::path path = std::filesystem::absolute(name).lexically_normal();
  std::string rest = path;
  std::erase_if(rest, [](char each) { return g_ascii_isdigit(each); });
  return rest;
}

}  // namespace

Tasks::Tasks(const Arguments& arguments) : arguments_(arguments) {
  require_usage(!arguments.inputs.empty(), "name an input: `cudaspectral ", arguments.job->name,
                " --help` has examples");
  for (const Assignment& given : arguments.assignments) {
    if (!given.name.ends_with("location")) continue;
    require_system(access(given.value.c_str(), R_OK) == 0, given.value);
    guard_.add(given.value);
  }
  !arguments.has("literal") && std::ranges::any_of(arguments.outputs, names_folder) ? plan_batch() : plan_lone();
}

void Tasks::protect(const Task& task) {
  for (const std::string& input : task.inputs) {
    guard_.add(input);
    for (const char* const half : {"meta", "data"}) {
      if (extension_of(input).starts_with("sigmf-")) guard_.add(input.substr(0, input.size() - 4) + half);
    }
  }
}

// After `-o frames/*.png`, the output is the first of the frames.
void Tasks::check(const Task& task) const {
  for (const Target& target : task.targets) {
    guard_.check(target.name);
    if (!arguments_.job->spans_pictures || !is_path(target.name) || access(target.name.c_str(), F_OK) != 0) continue;
    for (const std::string& input : task.inputs) {
      require_usage(without_digits(input) != without_digits(target.name), target.name,
                    " looks like another of the input's pictures: give the output another name");
    }
  }
}

std::string Tasks::format_for(const std::string& input) const {
  const Job& job = *arguments_.job;
  if (arguments_.has("to")) return arguments_.value("to");
  if (!job.restores_input) return job.formats.front();
  if (std::ranges::count(job.formats, extension_of(input)) > 0) return extension_of(input);
  if (!job.takes_pictures || (job.takes_sound && is_sound(input))) return "wav";
  return is_picture(input) ? "png" : "mkv";
}

Target Tasks::target_named(const std::string& name) const {
  const Job& job = *arguments_.job;
  const std::string extension = extension_of(name);
  const bool is_known = std::ranges::count(job.formats, extension) > 0;
  Target target{name, arguments_.value("to", is_known ? extension : "")};
  if (target.format.empty() && (name == "-" || name.starts_with("/dev/")) && std::ranges::count(job.formats, "csv") > 0)
    target.format = "csv";
  require_usage(!target.format.empty(),
                name == "-" ? "give --to one of " : name + " is nothing that this job writes: end its name in .",
                joined(job.formats, name == "-" ? ", " : ", ."));
  require_usage(!is_known || extension == target.format, name, " would hold ", target.format, ": end its name in .",
                target.format);
  if (target.is_still() && !arguments_.has("literal")) target.numbering = Numbering::in(name);
  require_usage(name != "-" || target.is_table() || isatty(STDOUT_FILENO) == 0,
                "standard output is a terminal: name a file with -o");
  return target;
}

void Tasks::plan_lone() {
  const Job& job = *arguments_.job;
  Task& task =
      lone_.emplace(Task{arguments_.inputs[0] == "-" ? "standard input" : arguments_.inputs[0], arguments_.inputs});
  if (task.inputs.size() == 1 && is_folder(task.name)) {
    const std::vector<Folder> folders = find_files(arguments_, "");
    require_usage(folders.size() == 1, task.name, " holds other folders: name a folder for the results with -o");
    task.inputs.clear();
    for (const std::string& file : folders[0].files) task.inputs.push_back(folders[0].path + file);
  }
  if (task.inputs.size() > 1) {
    require_usage(std::ranges::all_of(task.inputs, is_picture), "there are ", task.inputs.size(),
                  " inputs, and not all are still pictures: name a folder for their results, as -o out/");
    // A shell puts frame10 before frame9.
    const auto is_alike = [&](const std::string& name) {
      return without_digits(name) == without_digits(task.inputs[0]);
    };
    if (task.inputs.size() > 2 && is_in_order_of_names(task.inputs) && std::ranges::all_of(task.inputs, is_alike))
      std::ranges::sort(task.inputs, is_naturally_before);
  }
  for (const std::string& name : arguments_.outputs) {
    require_usage(std::ranges::count(arguments_.outputs, name) == 1, name, " is named twice");
    task.targets.push_back(target_named(name));
  }
  if (arguments_.has("play")) task.targets.push_back({});
  if (arguments_.has("carriers")) task.targets.push_back({"-", "csv"});
  if (task.targets.empty()) {
    require_usage(job.prints_table, "name the output with -o, such as -o out.", format_for(task.inputs[0]));
    task.targets.push_back(target_named("-"));
  }
  size_ = 1;
  protect(task);
  guard_.seal();
  check(task);
}

Task Tasks::task_at(const Folder& folder, std::size_t& file) const {
  Task task{folder.path + folder.files[file], {}};
  std::string stem = std::filesystem::path(folder.files[file]).stem();
  const auto is_in_sequence = [&] {
    return arguments_.job->spans_pictures && file < folder.files.size() && is_picture(folder.path + folder.files[file]);
  };
  if (is_in_sequence()) stem = (std::filesystem::absolute(task.name).lexically_normal()).parent_path().filename();
  while (is_in_sequence()) task.inputs.push_back(folder.path + folder.files[file++]);
  if (task.inputs.empty()) task.inputs = {folder.path + folder.files[file++]};
  const std::string format = format_for(task.name);
  const std::string& root = arguments_.outputs[0];
  task.targets = {{.name = root + (root.ends_with('/') ? "" : "/") + folder.mirror + stem + "." + format,
                   .format = format,
                   .makes_folders = true}};
  return task;
}

void Tasks::plan_batch() {
  require_usage(arguments_.outputs.size() == 1 && !arguments_.has("play") && !arguments_.has("carriers"),
                "a folder of results is the only output");
  for (const std::string& input : arguments_.inputs)
    require_usage(is_path(input), input, " has no name for its result in a folder: name a file with -o");
  folders_ = find_files(arguments_, arguments_.outputs[0]);
  for (Folder& folder : folders_) {
    if (arguments_.job->spans_pictures)
      std::stable_partition(folder.files.begin(), folder.files.end(),
                            [&](const std::string& name) { return kind_of(name) == FileKind::picture; });
    for (std::size_t file = 0; file < folder.files.size(); ++size_) protect(task_at(folder, file));
  }
  guard_.seal();
  for (const Folder& folder : folders_) check_folder(folder);
}

// Only hashes are kept, as a folder may have millions of files.
void Tasks::check_folder(const Folder& folder) const {
  std::vector<std::pair<std::size_t, std::size_t>> outputs;
  for (std::size_t file = 0; file < folder.files.size();) {
    const std::size_t first = file;
    const Task task = task_at(folder, file);
    check(task);
    outputs.emplace_back(std::hash<std::string>{}(task.targets[0].name), first);
  }
  std::ranges::sort(outputs);
  for (std::size_t at = 1; at < outputs.size(); ++at) {
    if (outputs[at].first != outputs[at - 1].first) continue;
    const Task one = task_at(folder, outputs[at - 1].second);
    const Task other = task_at(folder, outputs[at].second);
    require_usage(one.targets[0].name != other.targets[0].name, one.name, " and ", other.name,
                  " would both be written to ", one.targets[0].name, ": rename one");
  }
}

std::optional<Task> Tasks::next() {
  const std::scoped_lock lock(mutex_);
  if (lone_) return file_++ == 0 ? lone_ : std::nullopt;
  for (; folder_ < folders_.size(); ++folder_, file_ = 0) {
    if (file_ < folders_[folder_].files.size()) return task_at(folders_[folder_], file_);
  }
  return std::nullopt;
}

}  // namespace spectral::tool
