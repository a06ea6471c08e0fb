#pragma once

#include <sndfile.h>

#include <array>

namespace spectral::tool {

// libsndfile's name for each bit of a WAV file's channel mask.
constexpr std::array<int, 18> kMaskChannels{SF_CHANNEL_MAP_LEFT,
                                            SF_CHANNEL_MAP_RIGHT,
                                            SF_CHANNEL_MAP_CENTER,
                                            SF_CHANNEL_MAP_LFE,
                                            SF_CHANNEL_MAP_REAR_LEFT,
                                            SF_CHANNEL_MAP_REAR_RIGHT,
                                            SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER,
                                            SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER,
                                            SF_CHANNEL_MAP_REAR_CENTER,
                                            SF_CHANNEL_MAP_SIDE_LEFT,
                                            SF_CHANNEL_MAP_SIDE_RIGHT,
                                            SF_CHANNEL_MAP_TOP_CENTER,
                                            SF_CHANNEL_MAP_TOP_FRONT_LEFT,
                                            SF_CHANNEL_MAP_TOP_FRONT_CENTER,
                                            SF_CHANNEL_MAP_TOP_FRONT_RIGHT,
                                            SF_CHANNEL_MAP_TOP_REAR_LEFT,
                                            SF_CHANNEL_MAP_TOP_REAR_CENTER,
                                            SF_CHANNEL_MAP_TOP_REAR_RIGHT};

}  // namespace spectral::tool
