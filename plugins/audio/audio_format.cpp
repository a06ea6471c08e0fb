#include "audio/audio_format.h"

#include <gst/audio/audio.h>

#include <algorithm>
#include <array>

namespace spectral::gst {
namespace {

struct Known {
  const char* name;
  SampleFormat format;
};

// Upstream prefers the first.
constexpr Known kFormats[] = {
    {"F32LE", SampleFormat::f32},       {"F64LE", SampleFormat::f64}, {"S32LE", SampleFormat::s32},
    {"S24_32LE", SampleFormat::s24_32}, {"S24LE", SampleFormat::s24}, {"S16LE", SampleFormat::s16},
    {"S8", SampleFormat::s8},           {"U8", SampleFormat::u8},     {"F32BE", SampleFormat::f32},
    {"F64BE", SampleFormat::f64},       {"S32BE", SampleFormat::s32}, {"S24_32BE", SampleFormat::s24_32},
    {"S24BE", SampleFormat::s24},       {"S16BE", SampleFormat::s16}};

template <int Bytes>
void copy_samples(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride,
                  std::int64_t count, bool swap) {
  for (; count > 0; --count, from += from_stride, to += to_stride) {
    if (swap) {
      std::reverse_copy(from, from + Bytes, to);
    } else {
      std::copy_n(from, Bytes, to);
    }
  }
}

decltype(&copy_samples<1>) copier(int bytes) {
  return std::array{copy_samples<1>, copy_samples<2>, copy_samples<3>, copy_samples<4>, copy_samples<8>}.at(
      std::min(bytes, 5) - 1);
}

}  // namespace

std::string audio_caps() {
  std::string names;
  for (const Known& known : kFormats) names += text(names.empty() ? "" : ", ", known.name);
  return "audio/x-raw, format={ " + names +
         " }, layout={ interleaved, non-interleaved }, rate=(int)[ 1, max ], channels=(int)[ 1, max ]";
}

AudioFormat::AudioFormat(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const char* name = gst_structure_get_string(fields, "format");
  const auto* known =
      std::ranges::find_if(kFormats, [&](const Known& each) { return g_strcmp0(each.name, name) == 0; });
  require_stream(known != std::end(kFormats) && gst_structure_get_int(fields, "rate", &signal_.rate) != FALSE &&
                     gst_structure_get_int(fields, "channels", &signal_.channels) != FALSE,
                 "the input's caps need a format, a rate and a number of channels");
  const GstAudioFormatInfo* info = gst_audio_format_get_info(gst_audio_format_from_string(name));
  name_ = info->format;
  signal_.format = known->format;
  sample_bytes_ = info->width / 8;
  big_endian_ = info->endianness == G_BIG_ENDIAN;
  planar_ = g_strcmp0(gst_structure_get_string(fields, "layout"), "non-interleaved") == 0;
}

std::int64_t AudioFormat::size_of(GstBuffer* buffer) const {
  const gsize size = gst_buffer_get_size(buffer);
  const GstAudioMeta* meta = planar_ ? gst_buffer_get_audio_meta(buffer) : nullptr;
  if (meta == nullptr) {
    require_stream(is_native() || size % stride() == 0, "a buffer of ", size, " bytes ends inside a sample of ",
                   stride(), " bytes: put rawaudioparse before cudaframer");
    return static_cast<std::int64_t>(size);
  }
  require_stream(
      meta->info.channels == signal_.channels && meta->offsets != nullptr && meta->samples <= size / sample_bytes_ &&
          *std::max_element(meta->offsets, meta->offsets + signal_.channels) <= size - meta->samples * sample_bytes_,
      "a buffer's audio meta does not fit its caps or its ", size, " bytes");
  return static_cast<std::int64_t>(meta->samples) * stride();
}

void AudioFormat::convert(GstBuffer* buffer, const std::byte* data, std::int64_t first, std::span<std::byte> to) const {
  if (is_native()) return static_cast<void>(std::copy_n(data + first, to.size(), to.begin()));
  first /= stride();
  const GstAudioMeta* meta = planar_ ? gst_buffer_get_audio_meta(buffer) : nullptr;
  const std::int64_t from_stride = planar_ ? sample_bytes_ : stride();
  const gsize next_channel = planar_ ? gst_buffer_get_size(buffer) / signal_.channels : sample_bytes_;
  const auto copy = copier(sample_bytes_);
  for (std::int64_t channel = 0; channel < signal_.channels; ++channel) {
    const std::byte* from =
        data + (meta != nullptr ? meta->offsets[channel] : channel * next_channel) + first * from_stride;
    copy(from, from_stride, to.data() + channel * sample_bytes_, stride(), std::ssize(to) / stride(), big_endian_);
  }
}

Buffer AudioFormat::restore(Buffer native) const {
  if (is_native()) return native;
  const Mapping from(native.get());
  const std::int64_t count = std::ssize(from.bytes()) / stride();
  Buffer buffer(gst_buffer_new_allocate(nullptr, from.bytes().size(), nullptr));
  if (planar_) {
    GstAudioInfo info{};
    gst_audio_info_set_format(&info, name_, signal_.rate, signal_.channels, nullptr);
    info.layout = GST_AUDIO_LAYOUT_NON_INTERLEAVED;
    gst_buffer_add_audio_meta(buffer.get(), &info, count, nullptr);
  }
  const Mapping to(buffer.get(), GST_MAP_WRITE);
  for (std::int64_t channel = 0; channel < signal_.channels; ++channel) {
    copier(sample_bytes_)(&from.bytes()[channel * sample_bytes_], stride(),
                          to.writable() + channel * sample_bytes_ * (planar_ ? count : 1),
                          planar_ ? sample_bytes_ : stride(), count, big_endian_);
  }
  return buffer;
}

}  // namespace spectral::gst
