package server

import (
	"encoding/json"
	"strings"

	"github.com/computerfs/computerfs"
)

const eventsType = "application/x-ndjson"

// wantsEvents reports whether a job's reader asked for its two streams apart, as a streamed exec has them.
func (c *call) wantsEvents() bool {
	return strings.Contains(c.request.Header.Get("Accept"), eventsType)
}

func (c *call) sendChunk(chunk computerfs.OutputChunk) error {
	if !c.wantsEvents() {
		_, err := c.Write(chunk.Data)
		return err
	}
	if chunk.Stderr {
		return json.NewEncoder(c.response).Encode(event{Stderr: chunk.Data})
	}
	return json.NewEncoder(c.response).Encode(event{Stdout: chunk.Data})
}
