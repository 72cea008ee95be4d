#!/bin/bash
# Records modes.txt from GNU chmod. Run it in this folder.
# Each row is the file's type, its mode, the change, and the result under umask 022.
umask 022
dir=$(mktemp -d) && touch "$dir/f" && mkdir "$dir/d"
for change in 644 0755 00755 4755 7777 17777 8 +x -w +w =r = + a= u+x,go-w ug=rw,o= a+X =X g=u o+g u-o go=u-w u+s g-s +t o+t u+t \
  a=rwxst +111 -022 =640 u+1 +1+x u u+z u+x, ,u+x u=gx u+r-w+x; do
  for start in f:640 f:4751 d:2755; do
    file=$dir/${start%:*}
    chmod "=${start#*:}" "$file"
    if chmod -- "$change" "$file" 2>&1 | grep -q invalid; then got=invalid; else got=$(stat -c %A "$file"); fi
    echo "${start/:/ } $change $got"
  done
done >modes.txt
rm -rf "$dir"
