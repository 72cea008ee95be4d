# The header.
---
name: shop   # aligned
version: 1.10
quoted: 'it''s'
double: "a\tb \u00e9"
nothing:
tagged: !Ref other

# About defaults.
defaults: &defaults
  retries: 3
  hosts: [a, "b", c] # inline
  # timeout: 5

# A section.

# About production.
production:
  <<: *defaults
  retries: 5
  same: *defaults
script: |  # run it
  echo one

  echo two
folded: >-
  one
  two
long: a plain text
  on two lines
matrix: [
  linux, # first
  # the second
  {os: mac, arm: true},
]
steps:
- name: build # compile
  env:
    A: "1"

# Tests come second.
- name: test
  needs:
    - build
    - - nested
      - list
- &last
  name: ship
? explicit
: value
empty: {}
# The end.
