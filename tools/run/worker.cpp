#include "run/worker.h"

#include <filesystem>
#include <set>

#include "run/gpus.h"

namespace spectral::tool {
namespace {

// For the few rates and channel counts of a corpus.
constexpr std::size_t kKeptPipelines = 4;

struct Abandoned : std::runtime_error {
  Abandoned() : std::runtime_error("stopped") {}
};

// An output has its name only once it is whole.
bool is_done(const Task& task) {
  return std::ranges::all_of(task.targets, [&](const Target& target) {
    std::error_code missing;
    const auto written = std::filesystem::last_write_time(target.name, missing);
    return !missing && std::filesystem::file_size(target.name, missing) > 0 && !missing &&
           std::ranges::all_of(task.inputs, [&](const std::string& input) {
             return std::filesystem::last_write_time(input, missing) <= written;
           });
  });
}

std::string why_nothing(const InputInfo& input, bool has_data) {
  if (!has_data) return input.is_sound ? "it holds no samples" : "it holds no picture";
  return input.is_sound ? "it is too short for a result: use a smaller --frame-size, or --tail pad"
                        : "it has one picture, and this job compares two or more";
}

}  // namespace

// Each is shown once. Those of a file wait for its end, so that a failure is one line.
class Worker::Warnings {
 public:
  Warnings(Console& console, std::string name) : console_(console), name_(std::move(name)) {}

  void add(const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    if (all_.size() >= kMost || std::ranges::count(all_, warning) > 0) return;
    all_.push_back(warning);
    if (is_shown_) show(warning);
  }

  void release() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(is_shown_, true)) return;
    for (const std::string& warning : all_) show(warning);
  }

 private:
  static constexpr std::size_t kMost = 20;

  void show(const std::string& warning) const { console_.complain(name_ + ": warning: " + warning); }

  Console& console_;
  std::string name_;
  std::mutex mutex_;
  Names all_;
  bool is_shown_ = false;
};

Reading Worker::reading_for(const Task& task) const {
  const Job& job = *arguments_.job;
  const double start = arguments_.number("start", 0);
  // What such a job writes is what it has to read.
  const bool needs_sound = job.restores_input && std::ranges::any_of(task.targets, &Target::is_sound);
  const bool needs_pictures = job.restores_input && std::ranges::any_of(task.targets, [](const Target& target) {
                                return target.is_still() || target.is_video();
                              });
  require_usage(!needs_sound || !needs_pictures,
                "the outputs are of both sound and pictures: write one kind at a time");
  Reading reading{.takes_sound = job.takes_sound && !needs_pictures,
                  .takes_pictures = job.takes_pictures && !needs_sound,
                  .prefers_pictures = job.restores_input ? job.takes_pictures && !needs_sound
                                                         : !job.takes_sound || arguments_.has("pictures") ||
                                                               arguments_.sets("cudatile2d"),
                  .start = start,
                  .end = start + arguments_.number("duration", HUGE_VAL),
                  .iq_format = arguments_.value("from"),
                  .is_iq = arguments_.setting("cudaframer", "iq") == "true",
                  .rate = arguments_.number("rate", -1),
                  .new_rate = static_cast<int>(arguments_.number("resample", 0)),
                  .as_floats = job.restores_input,
                  .fills_range = job.spans_pictures,
                  .videos = std::ranges::count_if(task.targets, &Target::is_video),
                  .threads = share_.threads,
                  .is_stopped = &console_.is_stopped()};
  if (job.adjust_reading != nullptr) job.adjust_reading(arguments_, reading);
  return reading;
}

Pipeline& Worker::pipeline_for(const std::vector<Branch>& branches, const InputInfo& input) {
  const auto kept = std::ranges::find_if(pipelines_, [&](const Pipeline& each) { return each.suits(branches, input); });
  if (kept != pipelines_.end()) {
    pipelines_.splice(pipelines_.begin(), pipelines_, kept);
    return pipelines_.front();
  }
  if (pipelines_.size() == kKeptPipelines) pipelines_.pop_back();
  return pipelines_.emplace_front(branches, [&console = console_] { return console.share_done(); });
}

void Worker::hear(const GstStructure& message) {
  if (gst_structure_has_name(&message, "spectral-peaks") != FALSE)
    console_.remark(adopt(gst_structure_to_string(&message)));
  if (gst_structure_has_name(&message, "spectral-plan") == FALSE || !arguments_.has("verbose")) return;
  const auto field = [&](const char* name) { return gst_structure_get_string(&message, name); };
  console_.remark(text(field("steps"), " ran on ", field("backend"), ", route ", field("route")));
}

bool Worker::feed(Reader& reader, const std::vector<Branch>& branches, const Warn& warn) {
  const InputInfo& input = reader.info();
  Pipeline& pipeline = pipeline_for(branches, input);
  try {
    pipeline.start(branches, input, {warn, [this](const GstStructure& message) { hear(message); }});
    if (!tasks_.is_batch()) console_.set_total(input.end - input.start, false);
    bool has_data = false;
    for (Buffer buffer; !console_.is_stopped() && (buffer = reader.read()); has_data = true) {
      pipeline.push(std::move(buffer));
      if (!tasks_.is_batch()) console_.set_done(pipeline.seconds_done());
    }
    // Any signal is the end of a live input. Only Ctrl-C asks for a part of a file.
    const bool is_cut = console_.is_stopped() && (!input.is_live || tasks_.is_batch());
    if (is_cut && (tasks_.is_batch() || console_.signal() != SIGINT)) throw Abandoned();
    require_stream(has_data && pipeline.finish(), why_nothing(input, has_data));
    if (is_cut)
      warn(text("stopped after ", std::round(10 * pipeline.seconds_done()) / 10, " s, where the output ends"));
    return !is_cut;
  } catch (...) {
    pipelines_.pop_front();
    throw;
  }
}

int Worker::attempt(const Task& task, Warnings& warnings) {
  Reading reading = reading_for(task);
  reading.warn = [&](const std::string& warning) {
    // On a machine that has no GPU, the CPU is no news.
    if (!warning.starts_with("backend=auto") || gpu_driver() != nullptr) warnings.add(warning);
  };
  const std::unique_ptr<Reader> reader = open_input(task.inputs, reading);
  std::list<Output> outputs;
  Plan plan(arguments_, reader->info(), reading.warn, share_);
  for (const Target& target : task.targets) arguments_.job->plan(plan, outputs.emplace_back(target, tasks_.guard()));
  const std::vector<Branch> branches = plan.finish();
  if (arguments_.has("print-pipeline")) {
    write_all(STDOUT_FILENO, launch_line(task.inputs, reading, reader->info(), branches), "standard output");
    return kDone;
  }
  for (Output& output : outputs) output.open();
  if (reader->info().is_live) warnings.release();
  const bool is_whole = feed(*reader, branches, reading.warn);
  std::set<Writer*> finished{nullptr};
  for (const Branch& branch : branches) {
    if (finished.insert(branch.writer.get()).second) branch.writer->finish();
  }
  for (Output& output : outputs) output.commit();
  warnings.release();
  return is_whole ? kDone : kSignalled + console_.signal();
}

int Worker::run(const Task& task) {
  if (arguments_.has("resume") && is_done(task)) return kDone;
  Warnings warnings(console_, task.name);
  const auto fail = [&](const std::string& words, bool is_usage) {
    console_.complain(words);
    return is_usage && !tasks_.is_batch() ? kBadUsage : kFailed;
  };
  try {
    return attempt(task, warnings);
  } catch (const Abandoned&) {
    return kSignalled + console_.signal();
  } catch (const ReaderGone&) {
    return kSignalled + SIGPIPE;
  } catch (const FileError& error) {
    return fail(error.what(), false);
  } catch (const UsageError& error) {
    return fail(task.name + ": " + error.what(), true);
  } catch (const SettingsError& error) {
    const auto is_blamed = [&](const Assignment& given) {
      return std::strstr(error.what(), (given.name + "=").c_str()) != nullptr;
    };
    return fail(task.name + ": " + error.what(), std::ranges::any_of(arguments_.assignments, is_blamed));
  } catch (const std::bad_alloc&) {
    return fail(task.name + ": out of memory", false);
  } catch (const std::exception& error) {
    return fail(task.name + ": " + error.what(), false);
  }
}

}  // namespace spectral::tool
