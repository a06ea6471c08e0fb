// The correlation step. Its cross spectra are the source of a program, which transforms them back.
#pragma once

#include "core/definition.h"
#include "steps/correlate/cross.h"

namespace spectral::cpu {

std::unique_ptr<Loader> make_loader(const CrossShape& shape);

}
