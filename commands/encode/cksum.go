package encode

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var cksumSpec = &tool.Spec{
	Name: "cksum", Summary: "Print or verify checksums; by default the POSIX CRC and the size.", Usage: filesUsage,
	Options: coreutilsOptions([]tool.Option{
		{Spec: "-a, --algorithm=TYPE", Help: "bsd, sysv, crc, md5, sha1, sha224, sha256, sha384, sha512 or blake2b"},
		{Spec: "--untagged", Help: "print lines as md5sum does"},
		lengthOption, binaryOption, textOption,
		{Spec: "--debug", Help: tool.Unsupported},
	}...),
	Notes: "Not supported: the algorithm sm3.",
	Run:   runCksum,
}

var sumSpec = &tool.Spec{
	Name: "sum", Summary: "Print a 16-bit checksum and the number of blocks.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-r", Help: "BSD's algorithm, with blocks of 1 KiB; the default"},
		{Spec: "-s, --sysv", Help: "System V's algorithm, with blocks of 512 bytes"},
	},
	Run: func(c *tool.Call) int {
		if c.Last("r", "s") == "s" {
			return printChecksums(c, sysvSum, '\n')
		}
		return printChecksums(c, bsdSum, '\n')
	},
}

func runCksum(c *tool.Call) int {
	name := c.Choose("--algorithm", c.Value("a", "crc"), "bsd", "sysv", "crc", "md5", "sha1", "sha224", "sha256", "sha384", "sha512", "blake2b", "sm3")
	a := algorithmNamed(name)
	switch {
	case name == "sm3":
		return c.Errorf("the algorithm sm3 is not supported")
	case name == "blake2b":
		a = blake2bOfLength(c)
	case c.Value("l", "0") != "0":
		return c.Errorf("--length is only supported with --algorithm=blake2b")
	case a.size == 0 && c.Has("c") && c.Has("a"):
		return c.Errorf("--check is not supported with --algorithm={bsd,sysv,crc}")
	}
	if a.size > 0 || c.Has("c") {
		return runDigest(c, a, c.Last("tag", "untagged") != "untagged")
	}
	if problem := digestMisuse(c, false); problem != "" {
		return c.UsageError("%s", problem)
	}
	end := byte('\n')
	if c.Has("z") {
		end = 0
	}
	return printChecksums(c, map[string]checksum{"bsd": bsdSum, "sysv": sysvSum, "crc": crcSum}[name], end)
}

// checksum is one of the old algorithms, whose state fits in a word.
type checksum struct {
	update func(state uint32, data []byte) uint32
	format func(state uint32, size int64) string
}

func printChecksums(c *tool.Call, sum checksum, end byte) int {
	status := 0
	for _, name := range c.Inputs() {
		var state uint32
		var size int64
		err := readChunks(c, name, func(chunk []byte) { state, size = sum.update(state, chunk), size+int64(len(chunk)) })
		if err != nil {
			status = c.FileError(name, err)
			continue
		}
		c.Out.String(sum.format(state, size))
		if len(c.Operands) > 0 {
			c.Out.String(" " + name)
		}
		c.Out.Byte(end)
	}
	return status
}

var bsdSum = checksum{
	update: func(state uint32, data []byte) uint32 {
		sum := uint16(state)
		for _, b := range data {
			sum = bits.RotateLeft16(sum, -1) + uint16(b)
		}
		return uint32(sum)
	},
	format: func(state uint32, size int64) string { return fmt.Sprintf("%05d %5d", state, (size+1023)/1024) },
}

var sysvSum = checksum{
	update: func(state uint32, data []byte) uint32 {
		for _, b := range data {
			state += uint32(b)
		}
		return state
	},
	format: func(state uint32, size int64) string {
		state = state&0xffff + state>>16
		return fmt.Sprintf("%d %d", state&0xffff+state>>16, (size+511)/512)
	},
}

var crcSum = checksum{
	update: updateCRC,
	format: func(state uint32, size int64) string {
		for n := size; n > 0; n >>= 8 {
			state = updateCRC(state, []byte{byte(n)})
		}
		return fmt.Sprintf("%d %d", ^bits.Reverse32(state), size)
	},
}

// updateCRC keeps POSIX's CRC in mirror image: with the bits of each byte
// reversed it is the IEEE one, which the processor computes.
func updateCRC(state uint32, data []byte) uint32 {
	var block [4096]byte
	for len(data) > 0 {
		n := copy(block[:], data)
		for i := 0; i < n; i += 8 {
			binary.BigEndian.PutUint64(block[i:], bits.Reverse64(binary.LittleEndian.Uint64(block[i:])))
		}
		state, data = ^crc32.Update(^state, crc32.IEEETable, block[:n]), data[n:]
	}
	return state
}
