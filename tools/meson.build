command = []
command_summary = 'no'
gst_app_dep = dependency('gstreamer-app-1.0', include_type: 'system',
  required: get_option('command').disable_auto_if(meson.is_subproject()))
if not gst_app_dep.found()
  subdir_done()
endif

tool_include = [include_directories('.'), plugin_include, private_include]
tool_deps = [spectral_dep, gst_dep, gst_audio_dep, gst_video_dep]
# The command finds its libraries from where it lies, so an installation can be moved.
libraries = run_command('realpath', '-sm', '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'), check: true).stdout().strip()
formats_name = 'spectral-formats-' + meson.project_version()

format_deps = []
have_formats = true
foreach name, header : {'libavformat': 'libavformat/avformat.h', 'libavcodec': 'libavcodec/avcodec.h',
    'libavutil': 'libavutil/avutil.h', 'libswresample': 'libswresample/swresample.h', 'libswscale': 'libswscale/swscale.h',
    'libjpeg': 'jpeglib.h', 'libtiff-4': 'tiffio.h', 'libzip': 'zip.h', 'vorbisfile': 'vorbis/vorbisfile.h',
    'nlohmann_json': 'nlohmann/json.hpp'}
  format_deps += dependency(name, version: name == 'libavcodec' ? '>= 59.37' : [], method: 'pkg-config',
    include_type: 'system', required: get_option('formats'))
  have_formats = (have_formats and format_deps[-1].found()
    and cpp.has_header(header, dependencies: format_deps[-1], required: get_option('formats')))
endforeach
command_summary = have_formats ? 'yes' : 'only for lossless sound and raw IQ: FFmpeg or another library is missing'
if have_formats
  command += shared_module(formats_name,
    'file_names.cpp', 'formats/decoder.cpp', 'formats/module.cpp', 'formats/picture_carrier.cpp', 'formats/picture_encoder.cpp',
    'formats/picture_reader.cpp', 'formats/pixels.cpp', 'formats/resampler.cpp', 'formats/sigmf.cpp',
    'formats/sound_reader.cpp', 'formats/soundtrack.cpp', 'formats/tiff_reader.cpp', 'formats/transcoder.cpp', 'formats/video_encoder.cpp', 'formats/vorbis_reader.cpp',
    include_directories: tool_include,
    dependencies: [gst_dep, gst_audio_dep, gst_video_dep, format_deps],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: plain_options,
    install: true,
    install_dir: get_option('libdir') / 'cudaspectral')
endif

cudaspectral = executable('cudaspectral',
  'cli/arguments.cpp', 'cli/help.cpp', 'cli/options.cpp', 'cli/values.cpp',
  'file_names.cpp', 'formats/load.cpp', 'main.cpp',
  'input/elements.cpp', 'input/open.cpp', 'input/picture_table.cpp', 'input/raw.cpp', 'input/sequence.cpp',
  'input/shaping.cpp', 'input/sound_file.cpp',
  'jobs/alarm.cpp', 'jobs/bursts.cpp', 'jobs/convolve.cpp', 'jobs/delay.cpp', 'jobs/denoise.cpp', 'jobs/dtmf.cpp',
  'jobs/features.cpp', 'jobs/filter.cpp', 'jobs/info.cpp', 'jobs/motion.cpp', 'jobs/peaks.cpp', 'jobs/pitch.cpp',
  'jobs/piv.cpp', 'jobs/register.cpp', 'jobs/spectrogram.cpp', 'jobs/spectrum.cpp', 'jobs/transfer.cpp',
  'jobs/endings.cpp', 'jobs/picture_filter.cpp', 'jobs/plan.cpp',
  'output/array.cpp', 'output/bursts.cpp', 'output/graph.cpp', 'output/output.cpp', 'output/pictures.cpp',
  'output/plot.cpp', 'output/sound.cpp', 'output/table.cpp', 'output/temporary.cpp', 'output/transfer.cpp',
  'run/batch.cpp', 'run/chain.cpp', 'run/console.cpp', 'run/folders.cpp', 'run/pipeline.cpp', 'run/tasks.cpp', 'run/worker.cpp',
  cpp_args: [plugin_args, simd_args, '-DSPECTRAL_LIBRARIES="@0@/cudaspectral"'.format(libraries),
    '-DSPECTRAL_FORMATS_MODULE="lib@0@.so"'.format(formats_name)],
  include_directories: tool_include,
  link_with: [plugin, plugin_parts],
  dependencies: [tool_deps, gst_app_dep, library_deps, dependency('cairo', include_type: 'system')],
  override_options: plain_options,
  install: true,
  install_rpath: '$ORIGIN/@0@:$ORIGIN/@0@/gstreamer-1.0'.format(libraries))
command += cudaspectral

if meson.can_run_host_binaries() and get_option('b_sanitize') == 'none'
  foreach file, how : {'cudaspectral.1': ['--man', get_option('mandir') / 'man1'],
      'cudaspectral.bash': ['--completion', get_option('datadir') / 'bash-completion/completions']}
    custom_target(file, output: file, command: [cudaspectral, how[0]], env: {'GST_REGISTRY_DISABLE': 'yes'},
      capture: true, install: true, install_dir: how[1])
  endforeach
endif
