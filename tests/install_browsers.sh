#!/usr/bin/env bash
# The full suite also drives Firefox and WebKit. Install whichever part is missing.
set -euo pipefail

has() { command -v "$1" >/dev/null; }
missing=()
has firefox-esr || has firefox || missing+=(firefox-esr)
has WebKitWebDriver || missing+=(webkit2gtk-driver)
{ has xvfb-run && has xauth; } || missing+=(xvfb xauth)
[ ${#missing[@]} = 0 ] && exit

if [ "$(id -u)" = 0 ] && has apt-get; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
else
  echo "The tests in Firefox and WebKit will fail until you install: ${missing[*]}" >&2
fi
