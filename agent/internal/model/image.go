package model

import (
	"bytes"
	"encoding/base64"
	"fmt"
)

// Image is a picture that a tool gave.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

const imageResultStart = `{"type":"tool_result","content":[{"type":"image",`

// ImageResult makes an answer to a call that is a picture.
func ImageResult(id string, image Image) Block {
	return fmt.Appendf(nil, imageResultStart+`"source":{"type":"base64","media_type":%s,"data":"%s"}}],"tool_use_id":%s}`,
		mustJSON(image.MediaType), base64.StdEncoding.EncodeToString(image.Data), mustJSON(id))
}

// Weight is how many bytes of text take as much of the model's window as a block.
// The API scales a picture down to a few thousand tokens. A large one counts for more,
// since the size of a request is bounded too.
func Weight(block Block) int {
	if bytes.HasPrefix(block, []byte(imageResultStart)) {
		return max(8<<10, len(block)/32)
	}
	return len(block)
}
