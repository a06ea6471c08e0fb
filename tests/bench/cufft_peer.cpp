#include "bench/cufft_peer.h"

#include <cufftXt.h>
#include <nvrtc.h>

#include "bench/report.h"
#include "cuda/compiler.h"
#include "spectral/require.h"

namespace spectral::bench {
namespace {

constexpr std::size_t kFlushBytes = 256 << 20;

void check_status(int status, const char* library) {
  if (status != 0) throw std::runtime_error(text(library, " gave error ", status));
}

// Machine code, or intermediate code for cuFFT to link.
std::string compile_peers(const Cut& cut, bool for_linking) {
  const std::string source =
      text("constexpr unsigned kWidth = ", cut.width, ", kFftWidth = ", cut.fft_width, ", kStep = ", cut.step,
           ", kColumns = ", cut.columns, ", kRows = ", cut.rows, ", kStride = ", cut.stride, ", kBytes = ", cut.bytes,
           ", kFloats = ", cut.floats(), ", kBins = ", cut.bins(), ";\n", cuda::embedded_headers()[0].text);
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  const std::string target = text(for_linking ? "-arch=compute_" : "-arch=sm_", card.major, card.minor);
  const char* const options[] = {target.c_str(), "-dlto", "-rdc=true"};
  nvrtcProgram program = nullptr;
  check_status(nvrtcCreateProgram(&program, source.c_str(), "peers.cu", 0, nullptr, nullptr), "NVRTC");
  check_status(nvrtcCompileProgram(program, for_linking ? 3 : 1, options), "NVRTC");
  std::size_t size = 0;
  check_status((for_linking ? nvrtcGetLTOIRSize : nvrtcGetCUBINSize)(program, &size), "NVRTC");
  std::string image(size, '\0');
  check_status((for_linking ? nvrtcGetLTOIR : nvrtcGetCUBIN)(program, image.data()), "NVRTC");
  nvrtcDestroyProgram(&program);
  return image;
}

}  // namespace

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

CufftPeer::CufftPeer(const Workload& workload, Gpu& gpu)
    : workload_(workload),
      input_(gpu.allocate(workload.input.size())),
      window_(gpu.allocate(4 * workload.window.size())),
      staged_(gpu.allocate(std::size_t{4} * workload.cut.floats() * workload.cut.rows + 16)),
      spectra_(gpu.allocate(spectra_bytes())),
      bins_(gpu.allocate(std::size_t{4} * workload.cut.rows)),
      zeros_(gpu.allocate(kFlushBytes)) {
  check(cudaMemcpy(input_.get(), workload.input.data(), workload.input.size(), cudaMemcpyDefault));
  check(cudaMemcpy(window_.get(), workload.window.data(), 4 * workload.window.size(), cudaMemcpyDefault));
  check(cudaMemset(zeros_.get(), 0, kFlushBytes));
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, compile_peers(workload.cut, false).data(), nullptr, nullptr, 0, nullptr, nullptr,
                            0));
  kernels_.reset(library, cudaLibraryUnload);
  staged_plan_ = make_plan(false);
}

CufftPeer::FftPlan CufftPeer::make_plan(bool with_callback, bool is_inverse) const {
  const Cut& cut = workload_.cut;
  FftPlan plan(new cufftHandle, [](const cufftHandle* owned) {
    cufftDestroy(*owned);
    delete owned;
  });
  check_status(cufftCreate(plan.get()), "cuFFT");
  const std::string callback = with_callback ? compile_peers(cut, true) : "";
  void* window = window_.get();
  if (with_callback) {
    check_status(cufftXtSetJITCallback(*plan, cut.iq ? "load_complex" : "load_real", callback.data(), callback.size(),
                                       cut.iq ? CUFFT_CB_LD_COMPLEX : CUFFT_CB_LD_REAL, &window),
                 "cuFFT");
  }
  std::vector<int> shape = cut.shape();
  std::size_t work_bytes = 0;
  check_status(cufftMakePlanMany(*plan, static_cast<int>(shape.size()), shape.data(), nullptr, 1, 0, nullptr, 1, 0,
                                 cut.iq       ? CUFFT_C2C
                                 : is_inverse ? CUFFT_C2R
                                              : CUFFT_R2C,
                                 cut.rows, &work_bytes),
               "cuFFT");
  return plan;
}

void CufftPeer::transform(const FftPlan& plan, void* from) const {
  check_status(cufftXtExec(*plan, from, spectra(), CUFFT_FORWARD), "cuFFT");
}

void CufftPeer::launch(const char* kernel, std::int64_t threads, std::vector<void*> pointers) const {
  std::vector<void*> arguments(pointers.size());
  std::ranges::transform(pointers, arguments.begin(), [](void*& pointer) { return &pointer; });
  cudaKernel_t function = nullptr;
  check(cudaLibraryGetKernel(&function, kernels_.get(), kernel));
  check(cudaLaunchKernel(function, static_cast<unsigned>((threads + 255) / 256), 256, arguments.data(), 0, nullptr));
}

double CufftPeer::microseconds(const std::function<void()>& work) const {
  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) check(cudaEventCreate(&event));
  check(cudaMemset(spectra(), 0xff, spectra_bytes()));
  std::vector<double> times;
  for (int run = -3; run < 31; ++run) {
    launch("read_zeros", kFlushBytes / 16, {zeros_.get()});
    check(cudaEventRecord(events[0]));
    work();
    check(cudaEventRecord(events[1]));
    check(cudaEventSynchronize(events[1]));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
    if (run >= 0) times.push_back(1000.0 * milliseconds);
  }
  for (cudaEvent_t event : events) check(cudaEventDestroy(event));
  return quantile(times);
}

RowReader CufftPeer::reader(const void* result) {
  return [result](std::int64_t row, std::span<float> floats) {
    check(cudaMemcpy(floats.data(), static_cast<const float*>(result) + row * floats.size(), floats.size_bytes(),
                     cudaMemcpyDefault));
  };
}

void CufftPeer::run_staged() const {
  launch("stage", (std::int64_t{workload_.cut.floats()} * workload_.cut.rows + 3) / 4,
         {input(), window_.get(), staged_.get()});
  transform(staged_plan_, staged_.get());
}

double CufftPeer::time_spectra(const std::function<void()>& work) const {
  const double time = microseconds(work);
  workload_.check_spectra("cuFFT", reader(spectra()));
  return time;
}

double CufftPeer::time_strongest_bin(const std::function<void()>& work) const {
  check(cudaMemset(bins_.get(), 0, std::size_t{4} * workload_.cut.rows));
  const double time = microseconds([&] {
    work();
    launch("strongest_bin", std::int64_t{32} * workload_.cut.rows, {spectra(), bins_.get()});
  });
  workload_.check_strongest_bins(reader(bins_.get()));
  return time;
}

double CufftPeer::time_staged() const {
  return time_spectra([&] { run_staged(); });
}

double CufftPeer::time_staged_strongest_bin() const {
  return time_strongest_bin([&] { run_staged(); });
}

double CufftPeer::time_callback() const {
  if (!callback_plan_) callback_plan_ = make_plan(true);
  return time_spectra([&] { transform(callback_plan_, input()); });
}

double CufftPeer::time_callback_strongest_bin() const {
  if (!callback_plan_) callback_plan_ = make_plan(true);
  return time_strongest_bin([&] { transform(callback_plan_, input()); });
}

double CufftPeer::time_loop(void* output) const {
  const FftPlan inverse = make_plan(false, true);
  const Cut& cut = workload_.cut;
  return microseconds([&] {
    run_staged();
    launch("multiply", std::int64_t{cut.rows} * cut.bins(), {spectra(), zeros_.get()});
    check_status(cufftXtExec(*inverse, spectra(), staged_.get(), CUFFT_INVERSE), "cuFFT");
    launch("overlap_add", std::ssize(workload_.input) / (cut.bytes ? 1 : 4), {staged_.get(), window_.get(), output});
  });
}

double CufftPeer::time_welch(void* sums) const {
  const Cut& cut = workload_.cut;
  return microseconds([&] {
    check(cudaMemsetAsync(sums, 0, std::size_t{4} * cut.bins()));
    run_staged();
    launch("mean_power", std::int64_t{(cut.rows + 63) / 64} * cut.bins(), {spectra(), sums});
  });
}

double CufftPeer::time_correlation(void* reference, void* products, void* positions) const {
  const FftPlan inverse = make_plan(false, true);
  const std::int64_t rows = workload_.cut.rows;
  return microseconds([&] {
    run_staged();
    launch("cross", rows * workload_.cut.bins(), {spectra(), reference, products});
    check_status(cufftXtExec(*inverse, products, staged_.get(), CUFFT_INVERSE), "cuFFT");
    launch("highest_value", 32 * rows, {staged_.get(), positions});
  });
}

double CufftPeer::time_floor() const {
  const double copy = microseconds([&] {
    check(cudaMemcpyAsync(zeros_.get(), zeros_.get() + kFlushBytes / 2, kFlushBytes / 2, cudaMemcpyDefault));
  });
  return copy * static_cast<double>(workload_.input.size()) / kFlushBytes +
         microseconds([&] { check(cudaMemsetAsync(spectra(), 1, spectra_bytes())); });
}

}  // namespace spectral::bench
