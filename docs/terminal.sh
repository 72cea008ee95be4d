#!/usr/bin/env bash
# Draws terminal.svg, the README's picture, from what vbash really prints.
# It runs the program that VBASH_BIN names, or else builds one.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
picture=$PWD/terminal.svg work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ -z ${VBASH_BIN:-} ]]; then
  VBASH_BIN=$work/vbash
  go build -o "$VBASH_BIN" ../cmd/vbash
fi
vbash() { "$VBASH_BIN" "$@"; }

# show prints a command as if it were typed, and runs it.
show() {
  echo "\$ $1"
  eval "$1" 2>&1
}

demonstrate() {
  mkdir app
  printf 'name: shop\nport: 3000\n' >app/config.yaml
  show "vbash --root app --state s -c 'yq -i \".port = 8080\" config.yaml; grep port *.yaml'"
  show 'grep port app/config.yaml    # the real file is as it was'
  show 'vbash --root app --state s --pending'
  show 'vbash --root app --state s --apply'
  show 'grep port app/config.yaml'
}

draw() {
  sed -e 's/&/\&amp;/g' -e 's/</\&lt;/g' -e 's/>/\&gt;/g' | awk '
    function colour(line) {
      if (line ~ /^\$ /) return "#e6edf3"
      if (line ~ /^\+[^+]/) return "#56d364"
      if (line ~ /^-[^-]/) return "#ff7b72"
      return "#9198a1"
    }
    { body = body sprintf("<text x=\"16\" y=\"%d\" fill=\"%s\" xml:space=\"preserve\">%s</text>\n", 10 + 18 * NR, colour($0), $0) }
    END {
      printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%d\"", 26 + 18 * NR
      print " font-family=\"ui-monospace, Menlo, Consolas, monospace\" font-size=\"13\">"
      print "<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#0d1117\"/>"
      print body "</svg>"
    }'
}

cd "$work"
demonstrate >transcript
draw <transcript >"$picture"
