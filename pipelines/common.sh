# shellcheck shell=bash
# What the recipes share. Each takes an INPUT: a file, `live` for the microphone or camera, or nothing for a test source.

# So that decodebin also opens BMP and TIFF.
export GST_PLUGIN_FEATURE_RANK=gdkpixbufdec:marginal${GST_PLUGIN_FEATURE_RANK:+,$GST_PLUGIN_FEATURE_RANK}

# Sets `input` to the start of a pipeline. Usage: open_input audio|video INPUT TEST_SOURCE...
# shellcheck disable=SC2034
open_input() {
  local kind=$1 name=$2
  shift 2
  case $name in
    '') input=("$@") ;;
    live) input=("auto${kind}src") ;;
    *) input=(filesrc "$(quoted location "$name")" ! decodebin) ;;
  esac
}

# Sets `output` to the end of a pipeline: a WAV, PNG or Matroska file, or with no name the speakers or a window.
# shellcheck disable=SC2034
open_output() {
  case $1:$2 in
    audio:) output=(audioconvert ! autoaudiosink) ;;
    video:) output=(videoconvert ! autovideosink) ;;
    audio:*) output=(audioconvert ! wavenc ! filesink "$(quoted location "$2")") ;;
    video:*.png) output=(videoconvert ! pngenc ! multifilesink "$(quoted location "${2//%/%%}")") ;;
    video:*) output=(videoconvert ! jpegenc quality=95 ! matroskamux ! filesink "$(quoted location "$2")") ;;
  esac
}

# A property as gst-launch-1.0 reads it, whatever characters its value has.
quoted() {
  local value=${2//\\/\\\\}
  printf '%s="%s"' "$1" "${value//\"/\\\"}"
}

# Runs a pipeline. Errors and the back end of each run go to standard error, and `fdsink fd=3` to standard output.
launch() {
  {
    gst-launch-1.0 --eos-on-shutdown --messages "$@" |
      sed -nE 's/.*spectral-plan, backend=\(string\)(\w+), route=\(string\)(\w+), steps=\(string\)"?([^";]*).*/\3 ran on \1, route \2/; T; s/\\//g; p' >&2
  } 3>&1
}
