// Spectra back to signals and pictures, with silence or black in place of their source.
#include "core/allocation.h"
#include "native/lane.h"
#include "steps/overlap_add/overlap_add.h"
#include "stream/pictures.h"

namespace spectral::python {
namespace {

class ArrayInverse final : public Runner {
 public:
  ArrayInverse(const StreamedRecipe& recipe, const Place& place, double least_share)
      : Runner(place),
        lane_({Rows{recipe.layouts.back()}, {Ifft{}}}, place),
        most_frames_(frames_per_piece(recipe.layouts, place)) {
    if (const auto* frames = std::get_if<Frames>(&recipe.recipe.source)) {
      OverlapAddAccess::drop_source(signal_.emplace(*frames, lane_.plan().layout(), false, place.gpu), least_share);
      return;
    }
    const auto& tiles = std::get<Tiles>(recipe.recipe.source);
    picture_.emplace(tiles, lane_.plan().layout(), place.gpu);
    black_ = copy_to(place.gpu, std::vector<std::byte>(dense_arrangement(tiles.picture).bytes));
    black_view_ = packed_view(tiles.picture, black_.get());
  }

 private:
  void run_items(const Array& in, const Array& out, const Call& call) override {
    if (out.length == 0) return;
    for (const Piece& piece : cut_into_pieces(in.items, in.length, most_frames_)) {
      call.pause();
      const CallerStream entered = lane_.enter(call);
      const Int64 frame_bytes = lane_.plan().layout().frame_bytes();
      const Computed rows = lane_.workspace().room_for_result(piece.items * piece.frames * frame_bytes);
      lane_.compute(in, piece, rows.writable());
      if (signal_) {
        add_frames(rows.writable(), piece, piece.first + piece.frames == in.length, out);
      } else {
        add_tiles(rows.writable(), piece, out);
      }
    }
  }

  void add_frames(const std::byte* rows, const Piece& piece, bool ended, const Array& out) {
    const SignalView view{
        .length = out.length, .first_frame = piece.first, .frames = piece.frames, .signals = piece.items};
    const SampleRange samples = signal_->next_samples(view, ended);
    lane_.deliver(out.at(piece.item, samples.begin), piece.items * (samples.end - samples.begin) * out.unit_bytes,
                  [&](std::byte* to) { signal_->add(rows, view, ended, to, lane_.workspace().stream()); });
  }

  void add_tiles(const std::byte* rows, const Piece& piece, const Array& out) {
    const Int64 pictures = piece.items * piece.frames;
    lane_.deliver(out.at(piece.item, piece.first), pictures * out.unit_bytes, [&](std::byte* to) {
      for (Int64 index = 0; index < pictures; ++index) {
        picture_->add(rows + index * lane_.plan().layout().frame_bytes(), black_view_,
                      to + index * out.unit_bytes - black_.get(), lane_.workspace().stream());
      }
    });
  }

  Lane lane_;
  Int64 most_frames_;
  std::optional<SignalOverlapAdd> signal_;
  std::optional<PictureOverlapAdd> picture_;
  std::shared_ptr<std::byte> black_;
  PictureView black_view_;
};

}  // namespace

std::unique_ptr<Runner> make_array_inverse(const StreamedRecipe& recipe, const Place& place, double least_share) {
  return std::make_unique<ArrayInverse>(recipe, place, least_share);
}

}  // namespace spectral::python
