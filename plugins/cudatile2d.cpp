#include "core/steps.h"
#include "element/registration.h"
#include "negotiation/layout_caps.h"
#include "negotiation/queries.h"
#include "timing/lateness.h"
#include "video/picture_element.h"

namespace spectral::gst {
namespace {

struct TilerSettings {
  bool qos = true;
};

class Tiler final : public PictureElement {
  Recipe recipe_for(const Picture& picture, TableFile& /*file*/) const override {
    Tiles tiles = std::get<Tiles>(settings().source);
    tiles.picture = picture;
    return {resolved(tiles), {}};
  }

  bool drops(GstBuffer* picture) override {
    return own<TilerSettings>().qos && lateness_.is_late(element(), segment(), picture->pts, picture->duration);
  }

  void take_picture(Buffer picture, const Arrival& arrival) override {
    Batch tiles = cut(picture.get(), arrival);
    picture.reset();
    push_rows(std::move(tiles), [&](GstBuffer* output) { arrival.stamp(output, arrival.number); });
  }

  Batch cut(GstBuffer* picture, const Arrival& arrival) {
    if (!sends_source()) {
      push_components(picture);
      return stream().take().value();
    }
    SourceData source = push_whole(picture, arrival);
    Batch tiles = stream().take().value();
    source.copy = std::move(tiles.source);
    send_source(std::move(source));
    return tiles;
  }

  bool source_event(Event event) override {
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_QOS) return Element::source_event(std::move(event));
    // It may be from another branch of a tee. Decoders and converters upstream would drop pictures too.
    const bool keeps_all = any_peer_answers(source_pad(), kEveryPictureQuery);
    keeps_all ? lateness_.reset() : lateness_.observe(event.get());
    return keeps_all || Element::source_event(std::move(event));
  }

  bool query(GstPad* pad, GstQuery* query) override {
    if (is_custom_query(query, kMayDropQuery)) return std::any_cast<TilerSettings>(published_settings()->own).qos;
    return PictureElement::query(pad, query);
  }

  void reset(Reset reason) override {
    PictureElement::reset(reason);
    if (reason != Reset::gap) lateness_.reset();
  }

  Lateness lateness_;
};

const Registration kTiler([] {
  return ElementClass{"cudatile2d",
                      "Tiler",
                      "Filter/Analyzer/Video",
                      video_caps(),
                      kFramesCaps,
                      create<Tiler>,
                      Tiles{},
                      {},
                      own_settings<TilerSettings>(
                          {bound(&TilerSettings::qos, {"qos", "Drop pictures that the sink reports as too late"})})};
});

}  // namespace
}  // namespace spectral::gst
