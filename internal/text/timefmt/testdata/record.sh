#!/bin/bash
# Records format.tsv and parse.tsv from GNU date. Run it in this folder.
export LC_ALL=C.UTF-8
row() { printf '%s\t%s\t%s\t%s\n' "$1" "$2" "$3" "$(TZ=$1 date -d "@$2" "+$3")"; }
for flags in '' - _ 0 + ^ '#' 10 _10 -10 010 +10 ^12 1 3 E O; do
  for at in UTC/1709175845.012300000 Asia/Kolkata/1230814800.000000000; do
    row "${at%/*}" "${at##*/}" "$(printf "%%$flags%s|" a A b B c C d D e F g G h H I j k l m M p P q r R s S T u U V w W x X y Y z Z J)"
  done
done >format.tsv
for tz in America/New_York Europe/London Australia/Lord_Howe EST5EDT UTC+3 '<+0530>-5:30' CET-1CEST,M3.5.0,M10.5.0/3 \
  AAA3BBB :Asia/Tokyo Nowhere/Town GMT Etc/GMT+5 JST-9 PST; do
  for at in 1704067200 1720000000; do row "$tz" $at.000000000 '%F %T %Z %z %:z %::z %:::z %_z %-:z %10:z'; done
done >>format.tsv
for at in 0.000000000 1.120000000 -70000000000.000000000 300000000000.000000001; do
  row UTC $at '%F %Y %C %y %N %3N %6N %12N %_N %-3N %% %:Y %'
done >>format.tsv

# Each row is the zone, the clock, the text, and the result or "invalid".
for tz in UTC America/New_York; do
  while IFS= read -r text; do
    while now=$(date +%s); got=$(TZ=$tz date -d "$text" +%s 2>/dev/null || echo invalid); [ "$(date +%s)" != "$now" ]; do :; done
    printf '%s\t%s\t%s\t%s\n' $tz "$now" "$text" "$got"
  done <dates.txt
done >parse.tsv
