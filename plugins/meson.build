gst_dep = dependency('gstreamer-1.0', version: '>= 1.22', include_type: 'system')
gst_audio_dep = dependency('gstreamer-audio-1.0', include_type: 'system')
gst_video_dep = dependency('gstreamer-video-1.0', include_type: 'system')
plugin_deps = [spectral_dep, gst_dep, gst_audio_dep, gst_video_dep, dependency('cairo', include_type: 'system'),
  dl_dep, dependency('threads')]
plugin_args = ['-DVERSION="@0@"'.format(meson.project_version()), '-DPACKAGE="@0@"'.format(meson.project_name())]

plugin_include = include_directories('.')

have_gst_cuda = false
if have_cuda
  gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.22', include_type: 'system', required: get_option('cuda-memory'))
  have_gst_cuda = gst_cuda_dep.found()
endif
if have_gst_cuda
  plugin_deps += [gst_cuda_dep, cuda_headers]
  plugin_args += '-DSPECTRAL_GST_CUDA'
endif

# The command reads caps and times, and draws, with the same code.
plugin_parts = static_library('gstcudaspectral-parts',
  'drawing/canvas.cpp', 'drawing/level_range.cpp', 'drawing/palette.cpp', 'drawing/scale.cpp',
  'negotiation/layout_caps.cpp', 'timing/frame_times.cpp', 'timing/segments.cpp',
  include_directories: private_include,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: plain_options,
  pic: true)

# A library rather than a module, as applications link to it for the functions of spectral.h.
plugin = shared_library('gstcudaspectral',
  'cudaaverage.cpp', 'cudabands.cpp', 'cudaconvolve.cpp', 'cudacorrelate.cpp', 'cudadenoise.cpp', 'cudafft.cpp',
  'cudafftfilter.cpp', 'cudaframer.cpp', 'cudaifft.cpp', 'cudamel.cpp', 'cudaoverlapadd.cpp', 'cudapeak.cpp',
  'cudapitch.cpp', 'cudapiv.cpp', 'cudaregister.cpp', 'cudaspectrogram.cpp', 'cudaspectrum.cpp', 'cudatile2d.cpp',
  'npyenc.cpp', 'peakenc.cpp', 'peakoverlay.cpp', 'plugin.cpp',
  'access/dlpack.cpp', 'access/map.cpp',
  'audio/audio_format.cpp', 'audio/signal_element.cpp', 'audio/spectrum_means.cpp',
  'common/debug.cpp', 'common/errors.cpp', 'common/message_budget.cpp',
  'drawing/chart.cpp', 'drawing/strips.cpp', 'drawing/vector_plot.cpp',
  'element/control.cpp', 'element/element.cpp', 'element/element_settings.cpp', 'element/element_stream.cpp',
  'element/observer.cpp', 'element/param_specs.cpp', 'element/registration.cpp', 'element/settings.cpp',
  'element/source_element.cpp', 'element/step_element.cpp', 'element/worker.cpp',
  'memory/memory.cpp', 'memory/pinned.cpp',
  'negotiation/placement_query.cpp', 'negotiation/proposal.cpp',
  'npy/sinks.cpp', 'npy/spool.cpp',
  'peaks/peak_messages.cpp', 'peaks/peak_poster.cpp',
  'source/receiver.cpp', 'source/source_event.cpp',
  'timing/drift.cpp', 'timing/lateness.cpp', 'timing/timeline.cpp',
  'video/buffer_pixels.cpp', 'video/colour_coding.cpp', 'video/cuda_memory.cpp', 'video/description.cpp',
  'video/picture_element.cpp', 'video/routine_element.cpp', 'video/video_format.cpp',
  include_directories: ['include', private_include],
  cpp_args: plugin_args,
  dependencies: plugin_deps,
  link_with: plugin_parts,
  link_args: exports,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: plain_options,
  install: true,
  install_rpath: '$ORIGIN/..',
  install_dir: get_option('libdir') / 'gstreamer-1.0')

plugin_dep = declare_dependency(link_with: plugin, include_directories: 'include', dependencies: gst_dep)
meson.override_dependency('gstreamer-cudaspectral-1.0', plugin_dep)
install_subdir('include/gst', install_dir: get_option('includedir'))
pkgconfig.generate(name: 'gstreamer-cudaspectral-1.0', description: 'Access to the buffers of the cudaspectral plugin',
  requires: 'gstreamer-1.0',
  libraries: ['-L${pluginsdir}', '-Wl,-rpath,${pluginsdir}', '-lgstcudaspectral'],
  extra_cflags: '-I${headerdir}',
  variables: {'pluginsdir': '${libdir}/gstreamer-1.0', 'headerdir': '${includedir}'},
  uninstalled_variables: {'pluginsdir': meson.current_build_dir(), 'headerdir': meson.current_source_dir() / 'include'})

plugin_folder = get_option('prefix') / get_option('libdir') / 'gstreamer-1.0'
if plugin_folder != gst_dep.get_variable('pluginsdir', default_value: '')
  meson.add_install_script('echo', 'GStreamer finds the plugin with: export GST_PLUGIN_PATH=' + plugin_folder)
endif
