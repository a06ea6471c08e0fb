#include "steps/overlap_add/crossfade.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "steps/overlap_add/sums.h"

namespace spectral {

namespace {

// A float does not hold the two widest formats exactly.
template <SampleFormat Format>
void blend_sample(Byte* own, const Byte* other, double share) {
  using Word = std::conditional_t<Format == SampleFormat::s32, std::int32_t, double>;
  if constexpr (Format == SampleFormat::s32 || Format == SampleFormat::f64) {
    const double mixed = std::lerp(double(load_as<Word>(own)), double(load_as<Word>(other)), share);
    write_as(own, static_cast<Word>(Format == SampleFormat::s32 ? std::round(mixed) : mixed));
  } else {
    set_sample<Format>(own,
                       static_cast<float>(std::lerp(double{sample_value<Format>(own, 1)},
                                                    double{sample_value<Format>(other, 1)}, share)),
                       1);
  }
}

// Moves each sample of `own` toward that of `other`, by the share that `weight` gives for its index.
template <class Weight>
void blend(const Signal& signal, std::span<std::byte> own, Bytes other, const Weight& weight) {
  using enum SampleFormat;
  constexpr std::array kBlenders{blend_sample<u8>,     blend_sample<s8>,  blend_sample<s16>, blend_sample<s24>,
                                 blend_sample<s24_32>, blend_sample<s32>, blend_sample<f32>, blend_sample<f64>};
  const int bytes = sample_bytes(signal.format);
  auto* to = reinterpret_cast<Byte*>(own.data());
  const auto* from = reinterpret_cast<const Byte*>(other.data());
  for (std::int64_t index = 0; index * sample_stride(signal) < std::ssize(own); ++index) {
    const double share = weight(index);
    for (int channel = 0; channel < signal.channels; ++channel, to += bytes, from += bytes) {
      if (share == 1) std::copy_n(from, bytes, to);
      if (share > 0 && !std::equal(from, from + bytes, to))
        kBlenders.at(static_cast<std::size_t>(signal.format))(to, from, share);
    }
  }
}

}  // namespace

// 20 ms are heard as no click and as no delay.
Crossfade::Crossfade(const Signal& signal, Continuation first, std::int64_t position)
    : signal_(signal),
      stride_(sample_stride(signal)),
      fade_length_(std::max(64, signal.rate / 50)),
      position_(position) {
  voices_.push_back({std::move(first), position - fade_length_});
}

void Crossfade::start_live(std::int64_t settled) {
  voices_.push_back({std::nullopt, std::max({settled, position_, voices_.back().fade_begin})});
}

bool Crossfade::wants_live() const { return voices_.size() <= 2 || voices_.back().fade_begin < position_; }

void Crossfade::end_live(std::optional<Continuation> continuation) {
  if (!continuation) return voices_.pop_back();
  voices_.back().continuation = std::move(continuation);
}

bool Crossfade::append(Voice& voice, const Samples& samples) const {
  if (samples.begin == samples.end) return true;
  if (std::exchange(voice.end, samples.end).value_or(samples.begin) != samples.begin) return false;
  const std::size_t bytes = (samples.end - samples.begin) * stride_;
  const Block block = download(samples.data, bytes);
  voice.bytes.insert(voice.bytes.end(), block.data.get(), block.data.get() + bytes);
  return true;
}

std::int64_t Crossfade::reach(bool ended) const {
  std::int64_t end = ended ? position_ : std::numeric_limits<std::int64_t>::max();
  for (auto voice = voices_.begin(); voice != voices_.end(); ++voice) {
    const std::int64_t own = std::max(voice->end.value_or(position_), position_);
    const bool has_enough = voice + 1 != voices_.end() && own >= (voice + 1)->fade_begin + fade_length_;
    if (!has_enough) end = ended ? std::max(end, own) : std::min(end, std::max(own, voice->fade_begin));
  }
  return end;
}

std::vector<std::byte> Crossfade::read(const Voice& voice, std::int64_t end) const {
  const std::int64_t stride = stride_;
  std::vector<std::byte> bytes((end - position_) * stride, silence(signal_.format));
  const std::int64_t held = voice.end.value_or(0) - std::ssize(voice.bytes) / stride;
  const std::int64_t from = std::max(held, position_);
  const std::int64_t count = std::min(end, voice.end.value_or(0)) - from;
  if (count > 0) std::copy_n(&voice.bytes[(from - held) * stride], count * stride, &bytes[(from - position_) * stride]);
  return bytes;
}

std::optional<Samples> Crossfade::add(const SignalCopy& source, const Samples& live, bool ended) {
  for (Voice& voice : voices_) {
    const auto parts = voice.continuation ? voice.continuation->add(source, ended) : std::vector{live};
    if (!parts || !std::ranges::all_of(*parts, [&](const Samples& part) { return append(voice, part); }))
      return std::nullopt;
  }
  const std::int64_t end = reach(ended);
  const auto mix = std::make_shared<std::vector<std::byte>>(read(voices_.front(), end));
  for (auto voice = voices_.begin() + 1; voice != voices_.end(); ++voice) {
    blend(signal_, *mix, read(*voice, end), [&](std::int64_t index) {
      const double share = (static_cast<double>(position_ + index - voice->fade_begin) + 0.5) / fade_length_;
      return share <= 0 ? 0 : share >= 1 ? 1 : 0.5 - 0.5 * std::cos(std::numbers::pi * share);
    });
  }
  const std::int64_t begin = std::exchange(position_, end);
  while (voices_.size() > 1 && voices_[1].fade_begin + fade_length_ <= end) voices_.pop_front();
  for (Voice& voice : voices_) {
    const std::int64_t kept = std::max<std::int64_t>(voice.end.value_or(0) - end, 0) * stride_;
    voice.bytes.erase(voice.bytes.begin(), voice.bytes.end() - std::min(kept, std::ssize(voice.bytes)));
  }
  return Samples{{{{mix, mix->data()}}}, begin, end};
}

}  // namespace spectral
