package filetype

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"time"
)

var little, big = binary.LittleEndian, binary.BigEndian

// signature is a format that some bytes at a fixed place give away.
type signature struct {
	offset            int
	magic             string
	description, mime string
	// details, if there are any, are read from the first 128 bytes, padded with zeros.
	details func(head []byte) string
}

var signatures = []signature{
	{257, "ustar  \x00", "POSIX tar archive (GNU)", "application/x-tar", nil},
	{257, "ustar\x0000", "POSIX tar archive", "application/x-tar", nil},
	{0, "\x1f\x8b", "gzip compressed data", "application/gzip", gzipDetails},
	{0, "BZh", "bzip2 compressed data", "application/x-bzip2", func(b []byte) string { return fmt.Sprintf(", block size = %c00k", b[3]) }},
	{0, "\xfd7zXZ\x00", "XZ compressed data", "application/x-xz", func(b []byte) string {
		return ", checksum " + map[byte]string{0: "NONE", 1: "CRC32", 4: "CRC64", 10: "SHA-256"}[b[7]]
	}},
	{0, "\x28\xb5\x2f\xfd", "Zstandard compressed data (v0.8+), Dictionary ID: None", "application/zstd", nil},
	{0, "PK\x03\x04", "Zip archive data", "application/zip", func(b []byte) string {
		method := map[byte]string{0: "store", 8: "deflate", 12: "bzip2", 14: "lzma", 93: "Zstd"}[b[8]]
		return fmt.Sprintf(", at least v%d.%d to extract, compression method=%s", b[4]/10, b[4]%10, method)
	}},
	{0, "PK\x05\x06", "Zip archive data (empty)", "application/zip", nil},
	{0, "7z\xbc\xaf\x27\x1c", "7-zip archive data", "application/x-7z-compressed", func(b []byte) string { return fmt.Sprintf(", version %d.%d", b[6], b[7]) }},
	{0, "SQLite format 3\x00", "SQLite 3.x database", "application/vnd.sqlite3", sqliteDetails},
	{0, "%PDF-", "PDF document", "application/pdf", func(b []byte) string { return fmt.Sprintf(", version %c.%c", b[5], b[7]) }},
	{0, "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "PNG image data", "image/png", pngDetails},
	{0, "GIF8", "GIF image data", "image/gif", func(b []byte) string {
		return fmt.Sprintf(", version 8%s, %d x %d", b[4:6], little.Uint16(b[6:]), little.Uint16(b[8:]))
	}},
	{0, "\xff\xd8\xff", "JPEG image data", "image/jpeg", jpegDetails},
	{8, "WEBPVP8", "RIFF (little-endian) data, Web/P image", "image/webp", nil},
	{8, "WAVEfmt ", "RIFF (little-endian) data, WAVE audio", "audio/x-wav", nil},
	{4, "ftypisom", "ISO Media, MP4 Base Media v1 [ISO 14496-12:2003]", "video/mp4", nil},
	{0, "PAR1", "Apache Parquet", "application/octet-stream", nil},
	{0, "\x00asm\x01\x00\x00\x00", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm", nil},
	{0, "\x7fELF", "ELF", "application/x-executable", elfDetails},
}

func binaryKind(data []byte, whole bool) (description, mime string) {
	description, mime = officeKind(data)
	if description != "" {
		return description, mime
	}
	for _, s := range signatures {
		if len(data) < s.offset || !bytes.HasPrefix(data[s.offset:], []byte(s.magic)) {
			continue
		}
		description = s.description
		if s.details != nil {
			var head [128]byte
			copy(head[:], data)
			description += s.details(head[:])
		}
		if s.mime == "application/gzip" && whole && len(data) >= 18 {
			description += fmt.Sprintf(", original size modulo 2^32 %d", little.Uint32(data[len(data)-4:]))
		}
		return description, s.mime
	}
	return "", ""
}

func gzipDetails(b []byte) (text string) {
	if name, _, _ := strings.Cut(string(b[10:]), "\x00"); b[3]&0xc == 8 {
		text += `, was "` + name + `"`
	}
	if seconds := little.Uint32(b[4:]); seconds != 0 {
		text += ", last modified: " + time.Unix(int64(seconds), 0).UTC().Format(time.ANSIC)
	}
	text += map[byte]string{2: ", max compression", 4: ", max speed"}[b[8]]
	return text + map[byte]string{0: ", from FAT filesystem (MS-DOS, OS/2, NT)", 3: ", from Unix", 11: ", from NTFS filesystem (NT)"}[b[9]]
}

func sqliteDetails(b []byte) string {
	return fmt.Sprintf(", last written using SQLite version %d, file counter %d, database pages %d, cookie %#x, schema %d, %s, version-valid-for %d",
		big.Uint32(b[96:]), big.Uint32(b[24:]), big.Uint32(b[28:]), big.Uint32(b[40:]), big.Uint32(b[44:]),
		[...]string{"unknown 0 encoding", "UTF-8", "UTF-16 little endian", "UTF-16 big endian"}[b[59]&3], big.Uint32(b[92:]))
}

func pngDetails(b []byte) string {
	colors := map[byte]string{0: " grayscale", 2: "/color RGB", 3: " colormap", 4: " gray+alpha", 6: "/color RGBA"}[b[25]]
	interlacing := "non-interlaced"
	if b[28] == 1 {
		interlacing = "interlaced"
	}
	return fmt.Sprintf(", %d x %d, %d-bit%s, %s", big.Uint32(b[16:]), big.Uint32(b[20:]), b[24], colors, interlacing)
}

func jpegDetails(b []byte) string {
	if string(b[6:10]) != "JFIF" {
		return ""
	}
	unit := [...]string{"aspect ratio", "resolution (DPI)", "resolution (DPCM)"}[min(b[13], 2)]
	return fmt.Sprintf(", JFIF standard %d.%02d, %s, density %dx%d, segment length %d", b[11], b[12], unit, big.Uint16(b[14:]), big.Uint16(b[16:]), big.Uint16(b[4:]))
}

func elfDetails(b []byte) string {
	order, orderName := binary.ByteOrder(little), "LSB"
	if b[5] == 2 {
		order, orderName = big, "MSB"
	}
	role := map[uint16]string{1: " relocatable", 2: " executable", 3: " shared object", 4: " core file"}[order.Uint16(b[16:])]
	machine := map[uint16]string{3: ", Intel 80386", 40: ", ARM", 62: ", x86-64", 183: ", ARM aarch64"}[order.Uint16(b[18:])]
	return fmt.Sprintf(" %d-bit %s%s%s, version %d (SYSV)", 32*int(b[4]), orderName, role, machine, b[6])
}
