// Every source and step. New ones go at the end of their variant, so that no index changes.
// The build reads the folders from the includes.
#pragma once

#include <variant>

#include "average/settings.h"
#include "bands/settings.h"
#include "convolve/settings.h"
#include "correlate/settings.h"
#include "denoise/settings.h"
#include "fft/settings.h"
#include "filter/settings.h"
#include "frames/settings.h"
#include "inverse/settings.h"
#include "max_pool/settings.h"
#include "mel/settings.h"
#include "overlap_add/settings.h"
#include "peaks/settings.h"
#include "pitch/settings.h"
#include "piv/settings.h"
#include "register/settings.h"
#include "rows/settings.h"
#include "tiles/settings.h"

namespace spectral {

using Source = std::variant<Frames, Tiles, Rows>;
using Step = std::variant<Fft, Peaks, Filter, Ifft, Mel, MaxPool, Correlate, Average, OverlapAdd, Bands, Pitch,
                          Convolve, Denoise, Register, Piv>;

}  // namespace spectral
