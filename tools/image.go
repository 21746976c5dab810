package tools

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // read takes these formats
	"image/jpeg"
	"image/png"
	"io"
	"strings"

	_ "golang.org/x/image/bmp" // and these
	"golang.org/x/image/draw"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"
)

// A model's API that refuses an image refuses every later turn of the conversation too. These are the
// strictest limits among them: 5 MB in base64, and the side that is allowed once there are many images.
const (
	maxImageBytes = 5_000_000 / 4 * 3
	maxImageSide  = 2000
)

// Past these, an image is not even decoded.
const (
	maxImageFile   = 64 << 20
	maxImagePixels = 50_000_000
)

// decoding is held while an image is in memory, which may take hundreds of megabytes.
var decoding = make(chan struct{}, 1)

// binaryFile is a file that is not text.
type binaryFile struct {
	path, kind string
	size       int64
	content    io.Reader
}

func (s toolSet) readBinary(ctx context.Context, file binaryFile) (answer, error) {
	described := answer{fields: fields{"mimeType": file.kind, "size": file.size}}
	var start bytes.Buffer
	config, format, err := image.DecodeConfig(io.TeeReader(io.LimitReader(file.content, maxImageFile), &start))
	if err != nil && !strings.HasPrefix(file.kind, "image/") {
		described.note(fmt.Sprintf("%s is a binary file (%s) of %d bytes, or text in an unknown encoding, "+
			"such as UTF-16 with no BOM.", file.path, file.kind, file.size))
		if !s.options.ReadOnly {
			described.note("In bash, try file, xxd, strings or iconv.")
		}
		return described, nil
	}
	if err == nil && (file.size > maxImageFile || int64(config.Width)*int64(config.Height) > maxImagePixels) {
		described.note(fmt.Sprintf("%s is an image (%s) of %d×%d pixels and %d bytes. It is not shown, as it exceeds "+
			"the limit of 50 megapixels or 64 MiB.", file.path, format, config.Width, config.Height, file.size))
		return described, nil
	}
	if err == nil {
		var result answer
		file.content = io.MultiReader(&start, io.LimitReader(file.content, maxImageFile))
		if result, err = showImage(ctx, file); err == nil || ctx.Err() != nil {
			return result, err
		}
	}
	described.note(fmt.Sprintf("%s is an image (%s) of %d bytes. It is not shown, as it cannot be decoded: %v.",
		file.path, file.kind, file.size, err))
	return described, nil
}

// showImage decodes all of an image, to be sure that a model's API can.
func showImage(ctx context.Context, file binaryFile) (answer, error) {
	select {
	case decoding <- struct{}{}:
		defer func() { <-decoding }()
	case <-ctx.Done():
		return answer{}, context.Cause(ctx)
	}
	data, err := io.ReadAll(file.content)
	if err != nil {
		return answer{}, err
	}
	reader := bufio.NewReader(bytes.NewReader(data))
	picture, format, err := image.Decode(reader)
	if err != nil {
		return answer{}, err
	}
	size := picture.Bounds().Size()
	if size.X == 0 || size.Y == 0 {
		return answer{}, errors.New("it has no pixels")
	}
	result := answer{image: data, mimeType: "image/" + format}
	result.body = fmt.Sprintf("%s: %s, %d×%d pixels, %d bytes", file.path, result.mimeType, size.X, size.Y, len(data))
	// Some APIs refuse a GIF that moves. One that is still ends after its first frame.
	const gifTrailer = 0x3b
	next, _ := reader.ReadByte()
	mayMove := format == "gif" && next != gifTrailer
	isTaken := format != "bmp" && format != "tiff" && !mayMove
	if isTaken && len(data) <= maxImageBytes && max(size.X, size.Y) <= maxImageSide {
		return result, nil
	}
	for side := maxImageSide; ; side /= 2 {
		picture = scaledDown(picture, side)
		if result.image, result.mimeType, err = encodeImage(picture, format); err != nil {
			return answer{}, err
		}
		if len(result.image) <= maxImageBytes {
			break
		}
	}
	if scaled := picture.Bounds().Size(); scaled != size {
		result.note(fmt.Sprintf("It is scaled down to %d×%d, as %s.", scaled.X, scaled.Y, result.mimeType))
	} else {
		result.note("It is re-encoded, as " + result.mimeType + ", at its own size.")
	}
	if mayMove {
		result.note("If it is animated, this is its first frame.")
	}
	return result, nil
}

// scaledDown returns a picture with no side longer than the given one. It halves it at most in each
// step, so that every pixel counts, and small print stays legible.
func scaledDown(picture image.Image, side int) image.Image {
	for {
		size := picture.Bounds().Size()
		longest := max(size.X, size.Y)
		if longest <= side {
			return picture
		}
		next := max(side, longest/2)
		smaller := image.NewRGBA(image.Rect(0, 0, max(1, size.X*next/longest), max(1, size.Y*next/longest)))
		draw.ApproxBiLinear.Scale(smaller, smaller.Bounds(), picture, picture.Bounds(), draw.Src, nil)
		picture = smaller
	}
}

// encodeImage keeps every pixel if there is room, unless the picture was a JPEG.
func encodeImage(picture image.Image, format string) (data []byte, mimeType string, err error) {
	var encoded bytes.Buffer
	if format != "jpeg" {
		if err := png.Encode(&encoded, picture); err != nil || encoded.Len() <= maxImageBytes {
			return encoded.Bytes(), "image/png", err
		}
		encoded.Reset()
	}
	// A JPEG would show what is transparent as black.
	opaque := image.NewRGBA(picture.Bounds())
	draw.Draw(opaque, opaque.Bounds(), image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Bounds(), picture, picture.Bounds().Min, draw.Over)
	err = jpeg.Encode(&encoded, opaque, &jpeg.Options{Quality: 85})
	return encoded.Bytes(), "image/jpeg", err
}
