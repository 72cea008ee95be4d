package vfs

const noBlock = 0
