package tools

import (
	"fmt"
	"strings"
)

// Image is a picture for the model to look at.
type Image struct {
	MediaType string // image/png, image/jpeg, image/gif or image/webp
	Data      []byte
}

// maxImage is the most that fits, as base64, in the 5 MB that models' APIs take.
const maxImage = 3_750_000

// imageType returns the media type of a picture that models can read, or "".
func imageType(data []byte) string {
	switch start := string(data[:min(len(data), 12)]); {
	case strings.HasPrefix(start, "\x89PNG\r\n\x1a\n"):
		return "image/png"
	case strings.HasPrefix(start, "\xff\xd8\xff"):
		return "image/jpeg"
	case strings.HasPrefix(start, "GIF87a"), strings.HasPrefix(start, "GIF89a"):
		return "image/gif"
	case strings.HasPrefix(start, "RIFF") && strings.HasSuffix(start, "WEBP"):
		return "image/webp"
	}
	return ""
}

func imageResult(name, mediaType string, data []byte) (Result, error) {
	if len(data) > maxImage {
		return Result{}, fmt.Errorf("%s is an image of %s, and at most %d can be shown", name, count(len(data), "byte"), maxImage)
	}
	return Result{Text: fmt.Sprintf("[%s, %s]", mediaType, count(len(data), "byte")), Image: &Image{mediaType, data}}, nil
}
