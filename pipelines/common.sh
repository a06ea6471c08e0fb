# shellcheck shell=bash
# What the recipes share. Each takes an INPUT: a file, `live` for the microphone or camera, or nothing for a test source.

# So that decodebin also opens BMP and TIFF.
export GST_PLUGIN_FEATURE_RANK=gdkpixbufdec:marginal${GST_PLUGIN_FEATURE_RANK:+,$GST_PLUGIN_FEATURE_RANK}

read_files=()

fail() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# Sets `input` to the start of a pipeline. Usage: open_input audio|video INPUT TEST_SOURCE...
# shellcheck disable=SC2034
open_input() {
  local kind=$1 name=$2
  shift 2
  case $name in
    '') input=("$@") ;;
    live) input=("auto${kind}src") ;;
    *)
      read_files+=("$name")
      # For pushfilesrc and async-handling, see "Troubleshooting" in docs/faults.md.
      local reader=filesrc
      if [[ ${name,,} == *.wav ]]; then reader=pushfilesrc; fi
      input=("$reader" "$(quoted location "$name")" ! decodebin async-handling=true)
      ;;
  esac
}

# Sets `output` to the end of a pipeline: a file, or with no name the speakers or a window.
# Usage: open_output audio|video|array NAME
# shellcheck disable=SC2034
open_output() {
  local kind=$1 name=$2 file
  for file in "${read_files[@]}"; do
    if [[ $name -ef $file ]]; then fail "$name is an input: give the output another name"; fi
  done
  case $kind:${name,,} in
    audio:) output=(audioconvert ! autoaudiosink) ;;
    audio:*.wav) output=(audioconvert ! wavenc ! filesink "$(quoted location "$name")") ;;
    audio:*) fail "$name would be a WAV file: end its name in .wav" ;;
    video:) output=(videoconvert ! autovideosink) ;;
    video:*.png) output=(videoconvert ! pngenc ! multifilesink "$(quoted location "${name//%/%%}")") ;;
    video:*.mkv) output=(videoconvert ! jpegenc quality=95 ! matroskamux ! filesink "$(quoted location "$name")") ;;
    video:*) fail "$name would be a PNG or a Matroska file: end its name in .png or .mkv" ;;
    array:*) output=(npyenc ! filesink "$(quoted location "$name")") ;;
  esac
}

# A property as gst-launch-1.0 reads it, whatever characters its value has.
quoted() {
  local value=${2//\\/\\\\}
  printf '%s="%s"' "$1" "${value//\"/\\\"}"
}

# Runs a pipeline. Errors, warnings and the back end of each run go to standard error, and `fdsink fd=3` to standard
# output. Ctrl-C ends the input, and the output is finished.
launch() {
  # Given a file, fdsink would write over what is in it already. Both readers outlast Ctrl-C, or it would die unfinished.
  {
    (echo "$BASHPID" && exec gst-launch-1.0 --eos-on-shutdown --messages "$@") | (trap '' INT && report >&2)
  } 3>&1 | (trap '' INT && cat)
}

# Reads the process id of gst-launch-1.0, and then what it prints.
report() {
  local process
  read -r process
  sed -unE '
    /: GstMessageError, gerror=/q1
    /: GstMessageWarning, gerror=/{n;p}
    s/.*spectral-plan, backend=\(string\)(\w+), route=\(string\)(\w+), steps=\(string\)"?([^";]*).*/\3 ran on \1, route \2/
    T; s/\\//g; p' && return
  # After an error that comes while it starts, it can wait for ever.
  timeout 3 cat >/dev/null || kill "$process"
  return 1
}
