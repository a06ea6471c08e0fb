# shellcheck shell=bash
# What the recipes share. Each takes an INPUT: a file, `live` for the microphone or camera, or nothing for a test source.

# The command comes from the build that GST_PLUGIN_PATH names, from this checkout's, or else from an installation.
plugins=${GST_PLUGIN_PATH:-/dev/null}
PATH=${plugins%%:*}/../tools:$(dirname "${BASH_SOURCE[0]}")/../build/tools:$PATH

fail() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# A pattern that matches too many files would make an output of the second or third. Usage: at_most COUNT "$@"
at_most() {
  if [[ ${2-} == --help || ${2-} == -h ]]; then exec sed -n '2,/^[^#]/s/^# \?//p' "$0"; fi
  (($# - 1 <= $1)) || fail "there are $(($# - 1)) arguments, and it takes at most $1"
}

# Sets `input` to what the command calls it. Usage: open_input mic|camera INPUT TEST_SOURCE
# shellcheck disable=SC2034
open_input() {
  case $2 in
    '') input=gst:$3 ;;
    live) input=$1 ;;
    -* | mic | camera | gst:*) input=./$2 ;;
    *) input=$2 ;;
  esac
}

# Sets `output` to the options for a file, or with no name for the speakers or a window. Usage: open_output NAME
# shellcheck disable=SC2034
open_output() {
  case ${1,,} in
    '') output=(--play) ;;
    *.mkv) output=(--codec mjpeg --literal -o "$1") ;;
    *) output=(--literal -o "$1") ;;
  esac
}
