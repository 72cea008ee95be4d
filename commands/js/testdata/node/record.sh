#!/bin/bash
# Writes what node prints for each program here. The files were recorded with Node 20.20.
cd "$(dirname "$0")" || exit
for program in *.js; do
  dir=$(mktemp -d) && cp "$program" "$dir/main.js" &&
    (cd "$dir" && TZ=America/New_York LANG=en_US.UTF-8 node main.js) >"${program%.js}.out"
  rm -r "$dir"
done
