package patch

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Binary is one direction of git's binary patch.
type Binary struct {
	// IsDelta is set if the data is a pack delta against the other side, not the whole content.
	IsDelta  bool
	size     int64
	deflated []byte
}

const (
	base85       = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	lineLengths  = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	bytesPerWord = 4
	digitsInWord = 5
)

// Data returns the content or the delta.
func (b *Binary) Data() ([]byte, error) {
	reader, err := zlib.NewReader(bytes.NewReader(b.deflated))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, b.size+1))
	if err == nil && int64(len(data)) != b.size {
		err = errors.New("binary patch has the wrong size")
	}
	return data, err
}

// AppendLiteral appends the part of a binary patch that produces content.
func AppendLiteral(to, content []byte) []byte {
	var deflated bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&deflated, zlib.BestSpeed) // the level is valid
	_, _ = writer.Write(content)                                // a buffer takes everything
	_ = writer.Close()
	to = append(to, "literal "+strconv.Itoa(len(content))+"\n"...)
	for line := range slices.Chunk(deflated.Bytes(), len(lineLengths)) {
		to = append(to, lineLengths[len(line)-1])
		for word := range slices.Chunk(line, bytesPerWord) {
			var padded [bytesPerWord]byte
			var digits [digitsInWord]byte
			copy(padded[:], word)
			for i, value := digitsInWord-1, binary.BigEndian.Uint32(padded[:]); i >= 0; i, value = i-1, value/85 {
				digits[i] = base85[value%85]
			}
			to = append(to, digits[:]...)
		}
		to = append(to, '\n')
	}
	return append(to, '\n')
}

func (r *Reader) readBinary() error {
	r.at++
	for _, side := range []*Side{&r.file.New, &r.file.Old} {
		method, sizeText, _ := strings.Cut(r.text(), " ")
		size, err := strconv.ParseUint(sizeText, 10, 40)
		if err != nil || method != "literal" && method != "delta" {
			break
		}
		side.Binary = &Binary{IsDelta: method == "delta", size: int64(size)}
		for r.at++; r.text() != ""; r.at++ {
			if !side.Binary.addLine(r.text()) {
				return r.fault(Malformed)
			}
		}
		r.at = min(r.at+1, len(r.lines))
	}
	return nil
}

func (b *Binary) addLine(text string) bool {
	length := strings.IndexByte(lineLengths, text[0]) + 1
	if length == 0 || len(text)-1 != (length+bytesPerWord-1)/bytesPerWord*digitsInWord {
		return false
	}
	end := len(b.deflated) + length
	for word := range slices.Chunk([]byte(text[1:]), digitsInWord) {
		var value uint32
		for _, c := range word {
			digit := strings.IndexByte(base85, c)
			if digit < 0 {
				return false
			}
			value = value*85 + uint32(digit)
		}
		b.deflated = binary.BigEndian.AppendUint32(b.deflated, value)
	}
	b.deflated = b.deflated[:end]
	return true
}
