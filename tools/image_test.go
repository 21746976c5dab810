package tools_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color/palette"
	"image/gif"
	"image/png"
	"math/rand/v2"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/image/bmp"
)

func encodePNG(picture image.Image) []byte {
	var encoded bytes.Buffer
	must(0, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, picture))
	return encoded.Bytes()
}

func TestOnlyAnImageThatAModelTakesGoesOut(t *testing.T) {
	small := image.NewGray(image.Rect(0, 0, 9, 9))
	noise := image.NewNRGBA(image.Rect(0, 0, 1000, 1000))
	must(rand.NewChaCha8([32]byte{}).Read(noise.Pix))
	var asGIF, moving, asBMP bytes.Buffer
	must(0, gif.Encode(&asGIF, small, nil))
	frame := image.NewPaletted(small.Bounds(), palette.Plan9)
	must(0, gif.EncodeAll(&moving, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{1, 1}}))
	must(0, bmp.Encode(&asBMP, small))
	vast := bytes.Clone(asGIF.Bytes())
	copy(vast[len("GIF89a"):], "\xff\xff\xff\xff")
	c := connect(t, "")
	for _, test := range []struct {
		content      []byte
		answer, sent string
	}{
		{encodePNG(small), "f: image/png, 9×9 pixels, … bytes", "png (9,9)"},
		{encodePNG(image.NewGray(image.Rect(0, 0, 10, 9000))), "…scaled down to 1×2000…", "png (1,2000)"},
		{encodePNG(noise), "…re-encoded, as image/jpeg…", "jpeg (1000,1000)"},
		{asGIF.Bytes(), "f: image/gif…bytes", "gif (9,9)"},
		{moving.Bytes(), "…first frame…", "png (9,9)"},
		{asBMP.Bytes(), "f: image/bmp…", "png (9,9)"},
		{encodePNG(small)[:60], "[f is an image…cannot be decoded…", ""},
		{vast, "[f is an image (gif) of 65535×65535…limit…", ""},
		{[]byte("GIF89a starts each GIF.\n"), "GIF89a starts each GIF.\n", ""},
	} {
		must(0, c.workspace.FS().WriteFile("f", test.content, 0o644))
		c.want("read", `{"path": "f"}`, test.answer)
		sent := ""
		if result := c.call("read", `{"path": "f"}`); len(result.Content) > 1 {
			content := result.Content[1].(*mcp.ImageContent)
			picture, format, err := image.Decode(bytes.NewReader(content.Data))
			if err != nil || content.MIMEType != "image/"+format || base64.StdEncoding.EncodedLen(len(content.Data)) > 5_000_000 {
				t.Fatalf("%s: %d bytes of %s: %v", test.answer, len(content.Data), content.MIMEType, err)
			}
			sent = format + " " + picture.Bounds().Size().String()
		}
		if sent != test.sent {
			t.Errorf("%s: sent %q, want %q", test.answer, sent, test.sent)
		}
	}
}
