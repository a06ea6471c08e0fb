// FFmpeg gives black for a TIFF of tiles or of JPEG, and passes over its orientation and its further pages.
#include <tiffio.h>

#include <optional>

#include "formats/picture_carrier.h"
#include "input/readers.h"

namespace spectral::tool {
namespace {

constexpr const char* kDamagedTiff = "it is damaged or cut short";

// The page that a file is at.
class Page {
 public:
  explicit Page(TIFF* file) : file_(file) {}

  Orientation orientation() const {
    const int corner = (orientation_ - 1) % 4;
    return {orientation_ > ORIENTATION_BOTLEFT, corner == 1 || corner == 2, corner >= 2};
  }

  Frame read() const {
    const int kind = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    require_stream((kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_VOID) && bits_ <= 16,
                   "its pixels are floats, signed or of 32 bits: save it with unsigned 16-bit integers");
    require_stream(width_ <= 65535 && height_ <= 65535, "it is ", width_, " x ", height_,
                   ", and the limit is 65535 a side");
    const int colours = is_gray_ ? 1 : 3;
    const bool is_plain = (is_gray_ || photometric_ == PHOTOMETRIC_RGB) && bits_ >= 8;
    require_stream(!is_plain || samples_ == colours || samples_ == colours + 1, "it has ", samples_,
                   " channels: save each as a page");
    Frame picture = is_plain ? read_samples() : read_as_rgba();
    std::uint32_t size = 0;
    const void* profile = nullptr;
    if (TIFFGetField(file_, TIFFTAG_ICCPROFILE, &size, &profile) != 0 && photometric_ != PHOTOMETRIC_SEPARATED)
      std::memcpy(av_frame_new_side_data(picture.get(), AV_FRAME_DATA_ICC_PROFILE, size)->data, profile, size);
    return picture;
  }

 private:
  template <class T>
  T field(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(file_, tag, &value);
    return value;
  }

  // Its lines have no padding.
  Frame new_picture(AVPixelFormat format) const {
    Frame picture(av_frame_alloc());
    picture->format = format;
    picture->width = static_cast<int>(width_);
    picture->height = static_cast<int>(height_);
    checked(av_frame_get_buffer(picture.get(), 1), "a picture is too large");
    return picture;
  }

  // Palettes, YCbCr, CMYK and less than 8 bits.
  Frame read_as_rgba() const {
    Frame rgba = new_picture(AV_PIX_FMT_RGBA);
    require_stream(TIFFReadRGBAImageOriented(file_, width_, height_, reinterpret_cast<std::uint32_t*>(rgba->data[0]),
                                             orientation_, 1) != 0,
                   "its kind of TIFF cannot be read, or ", kDamagedTiff);
    return converted(std::move(rgba), is_gray_ ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24);
  }

  // Other depths than 8 and 16 are packed from the top bit down, and keep their values.
  unsigned sample_at(const std::uint8_t* line, std::size_t index) const {
    const unsigned full = (1U << bits_) - 1;
    const unsigned value =
        bits_ == 8    ? line[index]
        : bits_ == 16 ? reinterpret_cast<const std::uint16_t*>(line)[index]
                      : GST_READ_UINT32_BE(line + index * bits_ / 8) >> (32 - bits_ - index * bits_ % 8) & full;
    return photometric_ == PHOTOMETRIC_MINISWHITE && index % samples_ == 0 ? full - value : value;
  }

  // A strip is a tile as wide as the picture.
  Frame read_samples() const {
    constexpr AVPixelFormat kFormats[2][4] = {
        {AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8, AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
        {AV_PIX_FMT_GRAY16, AV_PIX_FMT_YA16, AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64}};
    Frame picture = new_picture(kFormats[bits_ > 8 ? 1 : 0][samples_ - 1]);
    const bool is_tiled = TIFFIsTiled(file_) != 0;
    const std::size_t across = is_tiled ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width_;
    const std::size_t down = field<std::uint32_t>(is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    const std::size_t stride = is_tiled ? TIFFTileRowSize(file_) : TIFFScanlineSize(file_);
    const int planes = field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? samples_ : 1;
    require_stream(across > 0 && down > 0 && stride * std::min<std::size_t>(down, 65536) <= std::size_t{1} << 32,
                   kDamagedTiff);
    std::vector<std::uint8_t> tile((is_tiled ? TIFFTileSize(file_) : TIFFStripSize(file_)) + 4);
    for (int plane = 0, number = 0; plane < planes; ++plane) {
      for (std::size_t top = 0; top < height_; top += down) {
        for (std::size_t left = 0; left < width_; left += across) {
          const std::size_t lines = std::min(down, height_ - top);
          const tmsize_t size =
              (is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file_, number++, tile.data(), -1);
          require_stream(std::cmp_greater_equal(size, lines * stride), kDamagedTiff);
          for (std::size_t y = 0; y < lines; ++y) {
            std::uint8_t* const to = picture->data[0] + (top + y) * picture->linesize[0];
            for (std::size_t index = 0; index < std::min(across, width_ - left) * samples_ / planes; ++index) {
              const std::size_t place = left * samples_ + index * planes + plane;
              const unsigned value = sample_at(&tile[y * stride], index);
              bits_ == 8 ? to[place] = value : reinterpret_cast<std::uint16_t*>(to)[place] = value;
            }
          }
        }
      }
    }
    return picture;
  }

  TIFF* file_;
  std::uint32_t width_ = field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  std::uint32_t height_ = field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  int bits_ = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  int samples_ = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  int photometric_ = field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  int orientation_ = field<std::uint16_t>(TIFFTAG_ORIENTATION);
  bool is_gray_ = photometric_ <= PHOTOMETRIC_MINISBLACK;
};

class TiffFile final : public Reader {
 public:
  TiffFile(Owned<TIFF, TIFFClose> file, const Reading& reading) : file_(std::move(file)) {
    info_ = {.is_sound = false, .pictures = {.is_still = true, .origin = std::make_shared<Origin>()}};
    const Page first(file_.get());
    const AVRational rate = av_d2q(reading.rate_or(kSequenceRate), 1 << 20);
    carrier_.emplace(first.read(), first.orientation(), rate, reading, info_.pictures);
    has_page_ = find_next_page();
    info_.pictures.is_still = !has_page_;
  }

  Buffer read() override {
    if (carrier_->has_first()) return carrier_->take_first(0);
    if (!has_page_) return nullptr;
    Buffer picture = carrier_->carry(Page(file_.get()).read(), static_cast<double>(++page_) * carrier_->period());
    has_page_ = find_next_page();
    return picture;
  }

 private:
  // A thumbnail is none.
  bool find_next_page() const {
    std::uint32_t kind = FILETYPE_REDUCEDIMAGE;
    while ((kind & FILETYPE_REDUCEDIMAGE) != 0) {
      if (TIFFLastDirectory(file_.get()) != 0) return false;
      require_stream(TIFFReadDirectory(file_.get()) != 0, kDamagedTiff);
      TIFFGetFieldDefaulted(file_.get(), TIFFTAG_SUBFILETYPE, &kind);
    }
    return true;
  }

  Owned<TIFF, TIFFClose> file_;
  std::optional<PictureCarrier> carrier_;
  std::int64_t page_ = 0;
  bool has_page_ = false;
};

}  // namespace

std::unique_ptr<Reader> open_tiff(const std::string& name, const Reading& reading) {
  // Unmapped, so that memory does not grow with the pages.
  Owned<TIFF, TIFFClose> file(TIFFOpen(name.c_str(), "rm"));
  return file ? std::make_unique<TiffFile>(std::move(file), reading) : nullptr;
}

}  // namespace spectral::tool
