package archive

import (
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

func compressorSpecs() []*tool.Spec {
	return slices.Concat(
		family(gzipCodec, "gzip 1.12", "gunzip", "zcat", []tool.Option{
			{Spec: "-l, --list", Help: "show the sizes of compressed files"},
			{Spec: "-n, --no-name", Help: "do not save the name and time"},
			{Spec: "-N, --name", Help: "restore the saved name and time"},
			{Spec: "-r, --recursive", Help: "do the files in directories"},
			{Spec: "-S, --suffix=SUF", Help: "use SUF, not .gz"},
			{Spec: "--rsyncable", Help: tool.Unsupported},
			{Spec: "--synchronous", Help: "no effect"},
		}),
		family(bzip2Codec, "bzip2 1.0.8", "bunzip2", "bzcat", []tool.Option{compressOption, {Spec: "-s, --small", Help: "no effect"}}),
		family(xzCodec, "xz (XZ Utils) 5.4.1", "unxz", "xzcat", []tool.Option{
			compressOption, threadsOption,
			{Spec: "-e, --extreme", Help: "no effect"},
			{Spec: "-S, --suffix=SUF", Help: "use SUF, not .xz"},
			{Spec: "-l, --list", Help: "show the sizes of compressed files"},
			{Spec: "--robot", Help: "with -l, separate the fields with tabs"},
			{Spec: "-F, --format=FORMAT", Help: tool.Unsupported},
			{Spec: "-C, --check=CHECK", Help: tool.Unsupported},
		}),
		family(zstdCodec, "zstd 1.5.4", "unzstd", "zstdcat", []tool.Option{
			compressOption, threadsOption,
			{Spec: "-o FILE", Help: "write to FILE"},
			{Spec: "--rm", Help: "remove each input"},
			{Spec: "-r", Help: "do the files in directories"},
			{Spec: "-l, --list", Help: tool.Unsupported},
			{Spec: "-D DICT", Help: tool.Unsupported},
		}),
	)
}

var (
	compressOption = tool.Option{Spec: "-z, --compress", Help: "compress"}
	threadsOption  = tool.Option{Spec: "-T, --threads=N", Help: "no effect"}
)

// family returns a compressor under its three names.
func family(k *codec, version, unpack, cat string, own []tool.Option) []*tool.Spec {
	options := append([]tool.Option{
		{Spec: "-c, --stdout, --to-stdout", Help: "write to standard output, and keep the input"},
		{Spec: "-d, --decompress, --uncompress", Help: "decompress"},
		{Spec: "-f, --force", Help: "overwrite files and follow links; with -dc, pass other data through"},
		{Spec: "-k, --keep", Help: "keep the input"},
		{Spec: "-q, --quiet", Help: "print no warnings"},
		{Spec: "-t, --test", Help: "check compressed files"},
		{Spec: "-v, --verbose", Help: "report on each file"},
		{Spec: "-NUM", Help: "the level, from 1 (fast) to 9 (small)"},
		{Spec: "--fast", Help: "as -1"},
		{Spec: "--best", Help: "as -9"},
		{Spec: "-h, --help", Help: "show this help and exit"},
		{Spec: "-V, --version", Help: "show the version and exit"},
	}, own...)
	spec := func(name, summary string, preset compressor) *tool.Spec {
		s := &tool.Spec{
			Name: name, Summary: summary, Usage: "[OPTION]... [FILE]...", Version: version, Options: options,
			Notes: "The compressed bytes, and so their size, differ a little from those of the real " + k.name + ".",
			Run: func(c *tool.Call) int {
				z := preset
				z.c, z.codec, c.Name = c, k, k.name
				if k == xzCodec && c.Has("l") {
					return listXZ(c)
				}
				z.parse()
				return z.run()
			},
		}
		if k == gzipCodec {
			s.BadUsage = func(c *tool.Call, err error) int {
				c.Eprintf("gzip: %s\nTry `gzip --help' for more information.\n", err)
				return 1
			}
		}
		return s
	}
	return []*tool.Spec{
		spec(k.name, "Compress or decompress "+k.suffix+" files.", compressor{}),
		spec(unpack, "Decompress "+k.suffix+" files.", compressor{unpack: true}),
		spec(cat, "Print "+k.suffix+" files decompressed.", compressor{unpack: true, toStdout: true}),
	}
}

func (z *compressor) parse() {
	c := z.c
	z.level, z.suffix, z.keep, z.saveName = z.codec.defaultLevel, z.codec.suffix, z.codec == zstdCodec, true
	z.force, z.quiet, z.verbose = c.Has("f"), c.Last("q", "v") == "q", c.Last("q", "v") == "v"
	for _, f := range c.Flags {
		switch f.Name {
		case "c":
			z.toStdout = true
		case "d", "z":
			z.unpack = f.Name == "d"
		case "t", "l":
			z.unpack, z.test, z.list = true, true, z.list || f.Name == "l"
		case "k", "rm":
			z.keep = f.Name == "k"
		case "n", "N":
			z.saveName, z.restoreName = f.Name == "N", f.Name == "N"
		case "r":
			z.recursive = true
		case "o":
			z.output = f.Value
		case "S":
			z.suffix = f.Value
			if z.suffix == "" || len(z.suffix) > 30 {
				c.Fatalf(1, "invalid suffix '%s'", z.suffix)
			}
		case "fast":
			z.level = 1
		case "best":
			z.level = 9
		case "NUM":
			z.setLevel(f.Value)
		}
	}
}

func (z *compressor) setLevel(digits string) {
	if z.codec != zstdCodec {
		digits = digits[len(digits)-1:]
	}
	z.level, _ = strconv.Atoi(digits)
	if z.level == 0 && (z.codec == gzipCodec || z.codec == bzip2Codec) {
		z.c.Errorf("invalid option -- '0'")
		z.c.Eprintf("Try `%s --help' for more information.\n", z.codec.name)
		z.c.Exit(1)
	}
}
