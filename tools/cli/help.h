// All that the command says of itself, from the jobs' and the elements' descriptions.
#pragma once

#include "jobs/job.h"

namespace spectral::tool {

std::string general_help();
std::string job_help(const Job& job);
std::string man_page();
// For bash, and for zsh after bashcompinit.
std::string completion_script();

}  // namespace spectral::tool
