#pragma once

#include <memory>

#include "stream/accumulator.h"

namespace spectral {

// For a step that reads whole pictures. It keeps their copies, and gives each result a task whose input is its own
// picture and then its neighbours. Where the step `pads`, those that the stream lacks are left out.
std::unique_ptr<Accumulator> make_picture_queue();

}  // namespace spectral
