// What the jobs share that put pictures through cudafftfilter.
#pragma once

#include "jobs/plan.h"

namespace spectral::tool {

// For cudatile2d: all but alpha.
std::string colours_of(const PicturesInfo& pictures);

// With the tiles that suit the filter's mode. It has the job's defaults, and over them `values`.
void plan_picture_filter(Plan& plan, Output& output, const Values& values);

}  // namespace spectral::tool
